! fpartest: every rank writes its share of a container through the Fortran interface, then reads
! it back and verifies it. A failure on any rank ends all of them, with status 1.
program fpartest
    use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
    use fpartest_options
    use sion_f90_mpi
    implicit none
    include 'mpif.h' ! MPI's modules fit only the compiler that built them

    type(options) :: opts
    character(:), allocatable :: letters, buffer ! strings, because they compare fast
    integer(int64) :: share
    integer :: rank, ierr
    real(real64) :: lap_start

    opts = parse_options()
    if (opts%help) then ! these two need no launcher
        call print_usage()
    else if (opts%version) then
        call print_version()
    else
        call mpi_init(ierr)
        call mpi_comm_rank(mpi_comm_world, rank, ierr)
        if (allocated(opts%problem)) call require(.false., opts%problem // '; try --help')
        call prepare()
        call write_phase()
        call read_phase()
        call mpi_finalize(ierr)
    end if

contains

    ! Collective.
    subroutine require(condition, complaint)
        logical, intent(in) :: condition
        character(*), intent(in) :: complaint
        logical :: everywhere

        call mpi_allreduce(condition, everywhere, 1, mpi_logical, mpi_land, mpi_comm_world, ierr)
        if (everywhere) return
        if (rank == 0) write (error_unit, '(2a)') 'fpartest: ERROR: ', complaint
        flush (error_unit) ! once another rank has stopped, this one may be killed
        call mpi_finalize(ierr)
        stop 1
    end subroutine

    subroutine prepare()
        real(real64), parameter :: golden_ratio = 1.618033988749895_real64
        real(real64) :: scatter
        integer(int64) :: i
        integer :: status

        ! Spread evenly over 0 to 1 for any number of ranks, and the same in every run.
        scatter = modulo((rank + 1) * golden_ratio, 1.0_real64)
        share = opts%share + int(opts%factor * scatter * real(opts%share, real64), int64)
        allocate (character(min(opts%bufsize, share)) :: letters, buffer, stat=status)
        call require(status == 0, 'no memory for the buffers')
        do i = 1, len(letters, int64)
            letters(i:i) = achar(iachar('a') + mod(rank, 26))
        end do
    end subroutine

    ! The seconds since the last call, once all ranks have arrived.
    real(real64) function lap()
        call mpi_barrier(mpi_comm_world, ierr)
        lap = mpi_wtime() - lap_start
        lap_start = lap_start + lap
    end function

    subroutine start_clock()
        call mpi_barrier(mpi_comm_world, ierr)
        lap_start = mpi_wtime()
    end subroutine

    integer function open_together(mode) result(sid)
        character(*), intent(in) :: mode
        character(1) :: physical_file
        integer(int64) :: chunksize
        integer :: nfiles, fsblksize, globalrank

        chunksize = merge(share, opts%chunksize, opts%chunksize < 0)
        nfiles = opts%nfiles
        fsblksize = opts%fsblksize
        globalrank = rank
        call fsion_paropen_mpi(opts%filename, mode, nfiles, mpi_comm_world, mpi_comm_null, &
                               chunksize, fsblksize, globalrank, physical_file, sid)
    end function

    subroutine write_phase()
        real(real64) :: opening, writing
        integer(int64) :: left, written
        integer :: sid, closed

        call start_clock()
        sid = open_together('bw')
        call require(sid >= 0, 'cannot create ' // opts%filename)
        opening = lap()

        left = share
        do while (left > 0)
            call fsion_write(letters, 1_int64, min(left, opts%bufsize), sid, written)
            if (written == 0) exit
            left = left - written
        end do
        writing = lap()

        call fsion_parclose_mpi(sid, closed)
        call require(left == 0 .and. closed == sion_success, 'cannot write ' // opts%filename)
        call report(opening, writing, lap(), 'wrote', 'write', 'bw', 'to')
    end subroutine

    subroutine read_phase()
        real(real64) :: opening, reading
        integer(int64) :: left, got, chunksize
        integer :: sid, fsblksize, closed

        call start_clock()
        if (opts%read_by_rank) then
            call fsion_open_rank(opts%filename, 'br', chunksize, fsblksize, rank, sid)
        else
            sid = open_together('br')
        end if
        call require(sid >= 0, 'cannot open ' // opts%filename)
        opening = lap()

        left = share
        do while (left > 0)
            buffer(:) = ''
            call fsion_read(buffer, 1_int64, min(left, opts%bufsize), sid, got)
            if (got == 0 .or. buffer(:got) /= letters(:got)) exit
            left = left - got
        end do
        reading = lap()

        if (opts%read_by_rank) then
            call fsion_close(sid, closed)
        else
            call fsion_parclose_mpi(sid, closed)
        end if
        call require(left == 0 .and. closed == sion_success, &
                     opts%filename // ' does not hold what was written')
        call report(opening, reading, lap(), 'read', 'read', 'br', 'from')
    end subroutine

    subroutine report(opening, moving, closing, did, phase, rate, preposition)
        real(real64), intent(in) :: opening, moving, closing
        character(*), intent(in) :: did, phase, rate, preposition
        real(real64) :: total

        call mpi_reduce(real(share, real64) / mib, total, 1, mpi_double_precision, mpi_sum, 0, &
                        mpi_comm_world, ierr)
        if (rank /= 0) return
        write (error_unit, '(2(a, f10.6), a, f11.4, a, f10.6, a, f11.4, a, i0, a)') &
            'TOTAL result: open=', opening, 's close=', closing, 's ' // did, total, &
            ' MB ' // phase // '=', moving, 's ' // rate // '=', total / max(moving, mpi_wtick()), &
            ' MB/s ' // preposition // ' ', opts%nfiles, ' files'
    end subroutine
end program
