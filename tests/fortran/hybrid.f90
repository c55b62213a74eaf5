! The hybrid module, in one scope with the three others. Needs 2 ranks.
program hybrid
    use checks
    use omp_lib
    use sion_f90
    use sion_f90_mpi
    use sion_f90_omp
    use sion_f90_ompi
    implicit none
    include 'mpif.h'

    integer :: rank, provided, status

    call mpi_init_thread(mpi_thread_funneled, provided, status)
    call mpi_comm_rank(mpi_comm_world, rank, status)
    !$omp parallel num_threads(2)
    call round_trip(2 * rank + omp_get_thread_num())
    !$omp end parallel
    call mpi_finalize(status)

contains

    subroutine round_trip(me)
        integer, intent(in) :: me
        character(20) :: newfname
        integer(i8) :: chunksize
        integer :: nfiles, task, sid, value, rc, ierr

        task = -1
        call fsion_paropen_ompi('ranks', 'bw', 1, mpi_comm_world, -1, 100_i8, 512, task, &
                                newfname, sid)
        call fsion_parclose_ompi(sid, ierr)
        call check(task == me .and. ierr == 1, 'a writer gets its global rank')

        task = -1
        call fsion_paropen_ompi('hybrid', 'bw', 0, mpi_comm_world, mpi_comm_self, &
                                100_i8, 512, 0, newfname, sid)
        call check(newfname == merge('hybrid       ', 'hybrid.000001', rank == 0), 'two files')
        call fsion_write(10 + me, 4, 1, sid, rc)
        call fsion_parclose_ompi(sid, ierr)
        call check(rc == 1 .and. ierr == 1, 'each thread writes')

        call fsion_paropen_ompi('hybrid', 'br', nfiles, mpi_comm_world, -1, chunksize, &
                                512, task, newfname, sid)
        call check(nfiles == 2 .and. chunksize == 512 .and. task == me, 'every thread gets outputs')
        call fsion_read(value, 4, 1, sid, rc)
        call fsion_parclose_ompi(sid, ierr)
        call check(value == 10 + me .and. ierr == 1, 'each thread reads its own stream')
    end subroutine
end program
