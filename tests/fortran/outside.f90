! Before MPI_Init and after MPI_Finalize, calls fail and the program goes on.
program outside
    use checks
    use sion_f90_mpi
    implicit none
    include 'mpif.h'

    integer :: compute, ierr

    call every_call_fails('before MPI_Init')
    call mpi_init(ierr)
    call fsion_servers_start_mpi(mpi_comm_world, 0, compute, ierr)
    call mpi_finalize(ierr)
    call fsion_servers_stop_mpi(compute, ierr)
    call check(ierr == 0, 'a stop of servers fails after MPI_Finalize')
    call every_call_fails('after MPI_Finalize')
    print '(a)', 'went on'

contains

    subroutine every_call_fails(when)
        character(*), intent(in) :: when
        character(20) :: newfname
        integer :: sid

        call fsion_paropen_mpi('outside', 'bw', 0, mpi_comm_world, mpi_comm_self, 1_i8, 512, 0, &
                               newfname, sid)
        call check(sid == -1, 'an open fails ' // when)
        call fsion_paropen_any_mpi('outside', 'br', mpi_comm_world, sid)
        call check(sid == -1, 'an open of arrays fails ' // when)
        call fsion_wait_staged_mpi(mpi_comm_world, ierr)
        call check(ierr == 0, 'a wait fails ' // when)
        call fsion_servers_start_mpi(mpi_comm_world, 0, compute, ierr)
        call check(ierr == 0, 'a start of servers fails ' // when)
    end subroutine
end program
