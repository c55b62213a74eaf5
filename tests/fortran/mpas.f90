! Like MPAS: the MPI module beside mpif.h, collective calls on first elements, and file positions
! that the program keeps.
program mpas
    use checks
    use sion_f90_mpi
    implicit none
    include 'mpif.h'

    integer :: rank, sid, fsblksize, ierr, i, field(2, 2, 2, 2, 2)
    integer(i8) :: start, chunksize, rc

    call mpi_init(ierr)
    call mpi_comm_rank(mpi_comm_world, rank, ierr)
    field = reshape([(100 * rank + i, i = 1, size(field))], shape(field))
    call write_and_read('wb')
    call write_and_read('wb,collective,collsize=2')
    call mpi_finalize(ierr)

contains

    subroutine open(mode)
        character(*), intent(in) :: mode
        character(64) :: newfname
        integer :: nfiles, local

        nfiles = 1
        fsblksize = -1
        call fsion_paropen_mpi('mpas.sion', mode, nfiles, mpi_comm_world, local, chunksize, &
                               fsblksize, rank, newfname, sid)
        call check(sid >= 0 .and. fsblksize > 0, 'opens, and tells the block size')
    end subroutine

    subroutine write_and_read(mode)
        character(*), intent(in) :: mode
        integer :: copy(2, 2, 2, 2, 2), host, file
        character(8) :: title

        chunksize = 1000
        call open(mode)
        call check(chunksize == 1000, 'a writer keeps its chunk size')
        start = fsion_get_position(sid)
        call fsion_coll_fwrite_mpi('pressure', 1_i8, 8_i8, sid, rc)
        call fsion_coll_fwrite_mpi(field, 4_i8, merge(-1_i8, 0_i8, rank == 1), sid, rc)
        call check(rc == 0, 'a negative count on one rank leaves nobody waiting')
        call fsion_coll_fwrite_mpi_integer(field(1, 1, 1, 1, 1), 4_i8, 32_i8, sid, rc)
        call check(rc == 32, 'writes collectively')
        call fsion_flush(sid, ierr)
        call check(ierr == 1, 'flushes')
        call fsion_parclose_mpi(sid, ierr)
        call check(ierr == 1, 'closes')

        call open('rb')
        call fsion_get_file_endianness(sid, file)
        call fsion_get_endianess(host)
        call check(file == host, 'the file has the byte order of its writer')
        call fsion_seek(sid, sion_current_rank, sion_current_blk, 8_i8, ierr)
        call check(fsion_get_position(sid) == start + 8, 'a position is the start plus the offset')
        call fsion_coll_fread_mpi(copy(1, 1, 1, 1, 1), 4_i8, 32_i8, sid, rc)
        call check(rc == 32 .and. all(copy == field), 'the field comes back')
        call fsion_seek(sid, sion_current_rank, sion_current_blk, 0_i8, ierr)
        call fsion_coll_fread_mpi(title, 1_i8, 8_i8, sid, rc)
        call check(title == 'pressure', 'and so does the string')
        call fsion_parclose_mpi(sid, ierr)
    end subroutine
end program
