! The OpenMP module, without MPI.
program openmp
    use checks
    use omp_lib
    use sion_f90_omp
    implicit none

    !$omp parallel num_threads(3)
    call round_trip(omp_get_thread_num())
    !$omp end parallel

contains

    subroutine round_trip(thread)
        integer, intent(in) :: thread
        character(20) :: newfname
        integer(i8) :: chunksize
        integer :: fsblksize, task, sid, value, rc, ierr

        task = -1
        call fsion_paropen_omp('ranks.sion', 'bw', 100_i8, 512, task, newfname, sid)
        call fsion_parclose_omp(sid, ierr)
        call check(task == thread .and. ierr == 1, 'a writer gets its global rank')

        task = -1
        call fsion_paropen_omp('threads.sion ', 'bw', 100_i8, 512, 0, newfname, sid)
        call fsion_write(10 + thread, 4, 1, sid, rc)
        call fsion_parclose_omp(sid, ierr)
        call check(rc == 1 .and. ierr == 1 .and. newfname == 'threads.sion', 'each thread writes')

        call fsion_paropen_omp('threads.sion', 'br', chunksize, fsblksize, task, newfname, sid)
        call check(chunksize == 512 .and. fsblksize == 512 .and. task == thread, 'outputs')
        call fsion_read(value, 4, 1, sid, rc)
        call fsion_parclose_omp(sid=sid, ierr=ierr)
        call check(value == 10 + thread .and. ierr == 1, 'each thread reads its own stream')
    end subroutine
end program
