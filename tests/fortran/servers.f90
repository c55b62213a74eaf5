! Servers write a series in the background, while the program changes its array. Needs 4 ranks.
program servers
    use checks
    use sion_f90_mpi
    implicit none
    include 'mpif.h'

    integer, parameter :: int32 = sion_type_int32, n = 300, steps = 3
    integer :: world_rank, backwards, compute, ierr

    call mpi_init(ierr)
    call mpi_comm_rank(mpi_comm_world, world_rank, ierr)

    call fsion_servers_start_mpi(mpi_comm_world, 4, compute, ierr)
    call check(ierr == 0 .and. compute == mpi_comm_null, 'one rank must compute')
    call fsion_servers_start_mpi(mpi_comm_world, mod(world_rank, 2), compute, ierr)
    call check(ierr == 0 .and. compute == mpi_comm_null, 'the ranks must agree')
    call fsion_servers_start_mpi(mpi_comm_null, 1, compute, ierr)
    call check(ierr == 0 .and. compute == mpi_comm_null, 'there must be a communicator')

    call mpi_comm_split(mpi_comm_world, 0, -world_rank, backwards, ierr)
    call run_with('none', mpi_comm_world, 0)
    call run_with('one', mpi_comm_world, 1)
    call run_with('two', backwards, 2)
    call mpi_finalize(ierr)

contains

    subroutine run_with(folder, comm, servers)
        character(*), intent(in) :: folder
        integer, intent(in) :: comm, servers
        integer :: ranks

        call fsion_servers_start_mpi(comm, servers, compute, ierr)
        call check(ierr == 1, 'the servers start')
        if (compute /= mpi_comm_null) then
            call mpi_comm_size(compute, ranks, ierr)
            call check(ranks == 4 - servers, 'the other ranks compute')
            call write_series(folder, ranks)
            call fsion_servers_stop_mpi(compute, ierr)
            call check(ierr == 1 .and. compute == mpi_comm_null, 'the stop frees the communicator')
        end if
        call read_series(folder, 4 - servers)
    end subroutine

    function field(step, rank)
        integer(i8), intent(in) :: step
        integer, intent(in) :: rank
        integer :: field(n, n), i

        field = reshape([(100 * i + 10 * int(step) + rank, i = 1, n * n)], [n, n])
    end function

    type(sion_box) function box_of(rank, ranks) result(box)
        integer, intent(in) :: rank, ranks

        box%ndims = 2
        box%shape(:2) = [n, n * ranks]
        box%start(2) = n * rank + 1
        box%count(:2) = n
    end function

    subroutine write_series(folder, ranks)
        character(*), intent(in) :: folder
        integer, intent(in) :: ranks
        integer, allocatable :: u(:, :)
        integer :: rank, run, sid
        integer(i8) :: step

        call mpi_comm_rank(compute, rank, ierr)
        allocate (u(0:n + 1, 0:n + 1))
        call fsion_series_open_mpi(folder, 'keep=all,background', compute, run)
        do step = 1, steps
            call fsion_series_begin(run, step, sid)
            u(1:n, 1:n) = field(step, rank)
            call fsion_box_write(sid, 'section', int32, box_of(rank, ranks), u(1:n, 1:n), ierr)
            call write_with_halos(sid, box_of(rank, ranks), u)
            u = -1
            call fsion_series_end(run, sid, ierr)
            call check(ierr == 1, 'a checkpoint is taken')
        end do
        call fsion_series_close(run, ierr)
        call check(ierr == 1, 'the close waits for the last checkpoint')
    end subroutine

    subroutine write_with_halos(sid, packed, u)
        integer, intent(in) :: sid, u(n + 2, n + 2)
        type(sion_box), intent(in) :: packed
        type(sion_box) :: box

        box = packed
        box%memory_shape(:2) = shape(u)
        box%memory_start(:2) = 2
        call fsion_box_write(sid, 'halos', int32, box, u, ierr)
    end subroutine

    ! On all ranks, without servers. Each checkpoint is rejected, to get at the one before.
    subroutine read_series(folder, writers)
        character(*), intent(in) :: folder
        integer, intent(in) :: writers
        character(7), parameter :: names(2) = ['section', 'halos  ']
        integer, allocatable :: u(:, :)
        integer :: writer, run, sid, i
        integer(i8) :: step, expected

        writer = mod(world_rank, writers)
        allocate (u(0:n + 1, 0:n + 1))
        call fsion_series_open_mpi(folder, 'keep=all', mpi_comm_world, run)
        do expected = steps, 1, -1
            call fsion_series_restart(run, step, sid)
            call check(sid >= 0 .and. step == expected, 'every checkpoint is there')
            do i = 1, size(names)
                u = 0
                call fsion_coll_box_read(sid, names(i), int32, box_of(writer, writers), &
                                         u(1:n, 1:n), ierr)
                call check(all(u(1:n, 1:n) == field(step, writer)), 'it has what was written')
            end do
            if (step > 1) call fsion_reject(sid, 'on to the one before', ierr)
            call fsion_series_end(run, sid, ierr)
        end do
        call fsion_series_close(run, ierr)
    end subroutine
end program
