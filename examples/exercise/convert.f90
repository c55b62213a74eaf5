! Prints a container of integers as text, without MPI.
program convert_container
    use, intrinsic :: iso_fortran_env, only: int64
    use sion_f90
    implicit none

    character(4096) :: name
    integer(int64) :: no_chunksizes
    integer :: no_globalranks, ntasks, nfiles, fsblksize, sid, swap, task, eof, value, got, ierr
    integer, parameter :: bytes = storage_size(value) / 8

    if (command_argument_count() /= 1) error stop 'usage: convert CONTAINER'
    call get_command_argument(1, name)
    call fsion_open(name, 'br', ntasks, nfiles, no_chunksizes, fsblksize, no_globalranks, sid)
    if (sid < 0) error stop 'cannot open the container'
    call fsion_endianness_swap_needed(sid, swap)

    do task = 0, ntasks - 1
        call fsion_seek(sid, task, 0, 0_int64, ierr)
        if (ierr /= sion_success) error stop 'cannot seek'
        do
            call fsion_feof(sid, eof)
            if (eof /= 0) exit
            call fsion_read(value, bytes, 1, sid, got)
            if (got /= 1) error stop 'cannot read'
            call fsion_swap(value, value, bytes, 1, swap, ierr)
            print '(i0, 1x, i0)', task, value
        end do
    end do

    call fsion_close(sid, ierr)
    if (ierr /= sion_success) error stop 'cannot close the container'
end program
