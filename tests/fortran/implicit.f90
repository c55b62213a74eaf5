! Like PEPC, DL_MESO and other codes without modules, which count in 8 bytes. Needs 3 ranks.
program implicit
    use checks
    implicit none
    include 'mpif.h'

    integer, parameter :: garbage = 123456789, block = 2048
    character(30) :: name = 'implicit.sion', newfname
    integer :: rank, sid, ierr
    integer(i8) :: rc

    call mpi_init(ierr)
    call mpi_comm_rank(mpi_comm_world, rank, ierr)
    call constants_serve_a_writer()
    call a_reader_gets_every_output()
    call wrong_constants_are_left_alone()
    call a_writer_gets_its_rank('bw')
    call a_writer_gets_its_rank('ba')
    call a_local_communicator_divides_the_files()
    call a_header_written_past_the_library_survives()
    call an_open_fails_on_all_ranks()
    call mpi_finalize(ierr)

contains

    subroutine finish()
        call fsion_parclose_mpi(sid, ierr)
        call check(ierr == 1, 'closes')
    end subroutine

    subroutine constants_serve_a_writer()
        call fsion_paropen_mpi(name, 'bw', 2, mpi_comm_world, mpi_comm_world, 1_i8, block, 0, &
                               newfname, sid)
        call check(newfname == merge('implicit.sion       ', 'implicit.sion.000001', rank == 0), &
                   'newfname is the physical file, padded')
        call fsion_ensure_free_space(sid, int(block, i8), ierr)
        call check(ierr == 1, 'a chunk size of 1 gives a block')
        call fsion_ensure_free_space(sid, block + 1_i8, ierr)
        call check(ierr == 0, 'and no more')
        call fsion_write(rank, 4_i8, 1_i8, sid, rc)
        call fsion_write_double([0.5d0, 1.5d0], 8_i8, 2_i8, sid, rc)
        call check(rc == 2, 'the result counts items')
        call finish()
    end subroutine

    subroutine a_reader_gets_every_output()
        integer :: nfiles, globalrank, value
        integer(i8) :: chunksize
        double precision :: pair(2)

        nfiles = 0
        newfname = '........'
        call fsion_paropen_mpi(name, 'br', nfiles, mpi_comm_world, garbage, chunksize, block, &
                               globalrank, newfname(:4), sid)
        call check(nfiles == 2 .and. chunksize == block .and. globalrank == rank, 'outputs')
        call check(newfname == 'impl....', 'newfname is cut to its length')
        call fsion_read(value, 4_i8, 1_i8, sid, rc)
        call fsion_fread_double(pair, 8_i8, 2_i8, sid, rc)
        call check(value == rank .and. all(nint(2 * pair) == [1, 3]), 'the data comes back')
        call finish()
    end subroutine

    subroutine wrong_constants_are_left_alone()
        call fsion_paropen_mpi(name, 'br', 7, mpi_comm_world, garbage, 7_i8, 7, 7, 'none', sid)
        call check(sid >= 0, 'a reader passes constants that differ from the outputs')
        call finish()
        call fsion_paropen_mpi('constants', 'bw', 1, mpi_comm_world, garbage, 1_i8, -1, 7, ' ', sid)
        call check(sid >= 0, 'so does a writer')
        call finish()
    end subroutine

    subroutine a_writer_gets_its_rank(mode)
        character(*), intent(in) :: mode
        integer :: globalrank

        globalrank = garbage
        call fsion_paropen_mpi('ranks', mode, 1, mpi_comm_world, garbage, 1_i8, block, globalrank, &
                               newfname, sid)
        call check(globalrank == rank, 'the global rank comes back from ' // mode)
        call finish()
    end subroutine

    subroutine a_local_communicator_divides_the_files()
        integer :: parity

        call mpi_comm_split(mpi_comm_world, mod(rank, 2), rank, parity, ierr)
        call fsion_paropen_mpi('parts', 'w', 0, mpi_comm_world, parity, 1_i8, block, rank, &
                               newfname, sid)
        call check(newfname == merge('parts.000001', 'parts       ', rank == 1), 'a file per part')
        call finish()
        call mpi_comm_free(parity, ierr)
    end subroutine

    ! The program counts on the first chunk starting one block into the file.
    subroutine a_header_written_past_the_library_survives()
        character(6) :: header
        integer :: unit

        call fsion_paropen_mpi(name, 'bw', 1, mpi_comm_world, garbage, 1_i8, block, rank, &
                               newfname, sid)
        if (rank /= 0) call fsion_write(rank, 4_i8, 1_i8, sid, rc)
        if (rank == 0) then
            open (newunit=unit, file=name, access='stream', status='old')
            write (unit, pos=block + 1) 'header'
            flush (unit)
        end if
        call finish()
        if (rank == 0) then
            close (unit)
            open (newunit=unit, file=name, access='stream', status='old')
            read (unit, pos=block + 1) header
            close (unit)
            call check(header == 'header', 'the header is still there')
        end if
        call fsion_paropen_mpi(name, 'br', 1, mpi_comm_world, garbage, rc, block, rank, &
                               newfname, sid)
        call finish()
    end subroutine

    subroutine an_open_fails_on_all_ranks()
        call fsion_paropen_mpi(name, 'bw', 1, mpi_comm_world, garbage, 1_i8 - rank, block, rank, &
                               newfname, sid)
        call check(sid == -1, 'one negative chunk size fails the open everywhere')
        call fsion_parclose_mpi(sid, ierr)
        call check(ierr == 0, 'a bad handle does not close')
    end subroutine
end program
