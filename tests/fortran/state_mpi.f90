! The module sion on ranks: the first run saves, and each later one checks what it gets. The last
! rank of several has no rows and no cells.
module spread
    use, intrinsic :: iso_fortran_env, only: real32
    use checks
    use sion
    implicit none
    include 'mpif.h'

    integer, parameter :: n = 60
    integer, allocatable :: ids(:), nodes(:, :), cells(:), corners(:), u(:, :), v(:)
    integer(i8), allocatable :: offsets(:)
    real(real32), allocatable :: x(:)
    integer :: rank, ranks, workers, first, last, seed, failing = -1

contains

    integer function rank_at(x)
        double precision, intent(in) :: x(*)

        rank_at = mod(nint(x(1)), workers)
    end function

    subroutine state(io)
        type(sion_state), intent(in) :: io
        integer :: rows, i

        if (rank == failing) call io%field('u', u, shape=[2])
        call io%field('u', u, shape=[2, n], start=[1, first], halo=[0, 1])
        if (io%has('seed')) call io%per_rank('seed', seed)

        call io%rows_by_id('nodes', ids, owned=last - first + 1)
        call io%column('nodes', 'pair', nodes)

        rows = size(x)
        call io%rows_by_owner('cells', rows, 'x', rank_at)
        if (io%restoring()) then
            x = [(0, i = 1, rows)]
            cells = [(0, i = 1, rows)]
            offsets = [(0, i = 0, rows)]
        end if
        call io%ragged_offsets('cells', 'corners', offsets)
        if (io%restoring()) corners = [(0, i = 2, int(offsets(rows + 1)))]
        if (rows > 0) then
            call io%column('cells', 'x', x)
            call io%column('cells', 'number', cells)
            call io%ragged_column('cells', 'corners', offsets, corners)
        end if

        if (.not. io%wait()) return
        if (io%restoring()) v = [(0, i = 1, rows)]
        do i = 1, rows
            call io%field('v', v(i:i), shape=[n], start=[cells(i)])
        end do
    end subroutine
end module

program on_ranks
    use spread
    implicit none

    type(sion_series) :: run
    integer, allocatable :: mine(:)
    integer :: step, ierr, i, k
    logical :: restored, is_first

    call mpi_init(ierr)
    call mpi_comm_rank(mpi_comm_world, rank, ierr)
    call mpi_comm_size(mpi_comm_world, ranks, ierr)
    is_first = command_argument_count() > 0
    workers = max(ranks - 1, 1)
    first = min(rank, workers) * n / workers + 1
    last = min(rank + 1, workers) * n / workers
    ids = [(i, i = first, last), (mod(last, n) + 1, i = first, min(first, last))] ! and a ghost
    allocate (nodes(2, size(ids)), u(2, first - 1:last + 1), source=0)
    seed = -1
    cells = [(i, i = first, last)]
    x = cells
    v = 7 * cells
    offsets = [1, (1 + sum(mod(cells(:i), 3)), i = 1, size(cells))]
    corners = [((cells(i), k = 1, mod(cells(i), 3)), i = 1, size(cells))]

    call run%open('run', 'background', mpi_comm_world)
    call run%restore(state, step, restored)
    call check(restored .neqv. is_first, 'only the first run starts afresh')
    if (is_first) then
        nodes = reshape([(ids(i), -ids(i), i = 1, size(ids))], shape(nodes))
        u(:, first:last) = nodes(:, :last - first + 1)
        seed = rank
        call check(run%step(1, last=.true.), 'the state is saved')
    else
        mine = pack([(i, i = 1, n)], [(mod(i, workers) == rank, i = 1, n)])
        call check(all(nodes(1, :) == ids .and. nodes(2, :) == -ids), 'rows and ghosts come back')
        call check(all(u(:, first:last) == nodes(:, :last - first + 1)), 'the field comes back')
        call check(all(u(:, [first - 1, last + 1]) == 0), 'halos are left alone')
        call check(seed == merge(rank, -1, ranks == 3), 'a seed comes back on as many ranks')
        call check(size(cells) == size(mine), 'each rank has its number of cells')
        call check(all(cells == mine .and. nint(x) == mine), 'cells go to their owners')
        call check(all(offsets(2:) - offsets(:size(mine)) == mod(mine, 3)), 'offsets come back')
        call check(all(corners == [((mine(i), k = 1, mod(mine(i), 3)), i = 1, size(mine))]), &
                   'ragged rows come back')
        call check(all(v == 7 * mine), 'boxes are named after a wait')
    end if
    call run%close()

    call run%open('run', '', mpi_comm_world)
    call run%restore(state, step)
    failing = ranks - 1
    call check(run%step(2, .true., ierr), 'a failed step stops')
    call check(ierr == 0, 'a mistake on one rank fails the checkpoint on all')
    call run%restore(state, step, ierr=ierr)
    call check(ierr == 0, 'and the restore')
    call run%close(ierr)
    call mpi_finalize(ierr)
end program
