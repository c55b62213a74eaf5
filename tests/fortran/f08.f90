! Each routine that takes a communicator takes the type of mpi_f08.
program f08
    use checks
    use mpi_f08
    use sion_f90_mpi
    implicit none

    type(mpi_comm) :: compute
    integer(i8) :: chunksize = 100
    integer :: rank, label, block = -1, run, sid, step, ierr
    character(20) :: file

    call mpi_init()
    call mpi_comm_rank(mpi_comm_world, rank)

    label = rank
    call fsion_paropen_mpi('f08.sion', 'bw', 0, mpi_comm_world, mpi_comm_self, chunksize, block, &
                           label, file, sid)
    call check(file == merge('f08.sion       ', 'f08.sion.000001', rank == 0), 'a file each')
    call fsion_parclose_mpi(sid, ierr)
    call fsion_paropen_any_mpi('f08.sion', 'br', mpi_comm_world, sid)
    call fsion_parclose(sid, ierr)
    call check(ierr == 1, 'the any-rank open succeeds')
    call fsion_wait_staged_mpi(mpi_comm_world, ierr)
    call check(ierr == 1, 'the wait succeeds')

    call fsion_servers_start_mpi(mpi_comm_world, 1, compute, ierr)
    call check(ierr == 1, 'a server starts')
    if (compute /= mpi_comm_null) then
        call fsion_series_open_mpi('f08', 'background', compute, run)
        call fsion_series_begin(run, 7, sid)
        call fsion_list_write(sid, 'rank', sion_type_int32, 1, rank, ierr)
        call fsion_series_end(run, sid, ierr)
        call fsion_series_close(run, ierr)
        call check(ierr == 1, 'a checkpoint is written')
        call fsion_servers_stop_mpi(compute, ierr)
        call check(compute == mpi_comm_null, 'the stop frees the communicator')
    end if

    call fsion_series_open_mpi('f08', '', mpi_comm_world, run)
    call fsion_series_restart(run, step, sid)
    call check(sid >= 0 .and. step == 7, 'a default integer gets the step')
    call fsion_series_end(run, sid, ierr)
    call fsion_series_close(run, ierr)
    call mpi_finalize()
end program
