! Every rank writes a different number of integers into one container.
program write_container
    use, intrinsic :: iso_fortran_env, only: int64
    use sion_f90_mpi
    implicit none
    include 'mpif.h' ! MPI's modules fit only the compiler that built them

    character(4096) :: name, physical_file
    integer(int64) :: chunksize
    integer :: record(100), fsblksize, rank, sid, first, i, written, ierr

    if (command_argument_count() /= 1) error stop 'usage: write CONTAINER'
    call get_command_argument(1, name)
    call mpi_init(ierr)
    call mpi_comm_rank(mpi_comm_world, rank, ierr)

    chunksize = 8192 ! a rank that has more to write gets further chunks
    fsblksize = -1
    call fsion_paropen_mpi(name, 'bw', 1, mpi_comm_world, mpi_comm_null, chunksize, fsblksize, &
                           rank, physical_file, sid)
    if (sid < 0) error stop 'cannot create the container'

    do first = 0, 1000 * (rank + 1) - 1, size(record)
        record = [(rank + first + i, i = 0, size(record) - 1)]
        call fsion_write(record, storage_size(record) / 8, size(record), sid, written)
        if (written /= size(record)) error stop 'cannot write'
    end do

    call fsion_parclose_mpi(sid, ierr)
    if (ierr /= sion_success) error stop 'cannot finish the container'
    call mpi_finalize(ierr)
end program
