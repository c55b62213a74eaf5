! Heat spreads over a mesh, cells that get warm are refined, and particles drift about. The program
! can be killed at any time, and goes on from its newest sound checkpoint on any number of ranks.
program refined
    use, intrinsic :: iso_c_binding, only: c_sizeof, i8 => c_long_long, dp => c_double
    use sion_f90_mpi
    implicit none
    include 'mpif.h'

    integer(i8), parameter :: nx = 64, ny = 48, ratio = 8, nparticles = 1000, interval = 10

    type :: patch ! refines the base cell (i, j)
        integer(i8) :: i, j
        real(dp) :: u(ratio, ratio)
    end type

    type, bind(c) :: particle
        integer(i8) :: id
        real(dp) :: x(2)
    end type

    real(dp), allocatable :: u(:, :) ! columns `first` to `last`, in a halo of one cell
    type(patch), allocatable :: patches(:) ! those above these columns
    type(particle), allocatable :: particles(:)
    type(sion_box) :: mesh, share
    integer(i8) :: first, last, step, last_step
    integer :: rank, ranks, record, run, sid, due, ierr
    character(4096) :: folder, mode, steps

    call mpi_init(ierr)
    call mpi_comm_rank(mpi_comm_world, rank, ierr)
    call mpi_comm_size(mpi_comm_world, ranks, ierr)
    call get_command_argument(1, folder)
    call get_command_argument(2, mode)
    call get_command_argument(3, steps)
    read (steps, *, iostat=ierr) last_step
    if (ierr /= 0 .or. ranks > ny) error stop 'usage: refined FOLDER MODE STEPS, on up to 48 ranks'
    call set_up()

    call fsion_series_open_mpi(folder, mode, mpi_comm_world, run)
    do ! the newest checkpoint, then the one before
        call fsion_series_restart(run, step, sid)
        if (sid < 0) exit
        call load()
        call fsion_series_end(run, sid, ierr)
        if (ierr == sion_success) exit
    end do
    if (sid == -1) error stop 'cannot restart'
    if (rank == 0) print '(a, i0)', 'starting from step ', step

    due = sion_due_not
    do while (step < last_step .and. due /= sion_due_last)
        call advance()
        step = step + 1
        call fsion_series_due(run, due)
        if (due > 0 .or. mod(step, interval) == 0 .or. step == last_step) then
            call fsion_series_begin(run, step, sid)
            call store()
            call fsion_series_end(run, sid, ierr)
            if (ierr /= sion_success) error stop 'cannot write a checkpoint'
        end if
    end do
    call fsion_series_close(run, ierr)
    if (ierr /= sion_success) error stop 'cannot finish the checkpoints'

    call report()
    call mpi_finalize(ierr)

contains

    ! Neither store nor load checks a call: after any failure, fsion_series_end fails on all ranks.
    subroutine store()
        integer :: p

        call fsion_box_write(sid, 'base', sion_type_float64, mesh, u, ierr)
        call fsion_attr_write_text(sid, 'base', 'dimensions', 'x y', ierr)

        call fsion_attr_write(sid, 'fine', '_FillValue', sion_type_float64, 1_i8, -1.0_dp, ierr)
        do p = 1, size(patches)
            call fsion_box_write(sid, 'fine', sion_type_float64, box_of(patches(p)), &
                                 patches(p)%u, ierr)
        end do

        call fsion_list_write(sid, 'particles', record, size(particles, kind=i8), particles, ierr)
        call fsion_record_member(sid, 'particles', 'id', sion_type_int64, 1, 0_i8, ierr)
        call fsion_record_member(sid, 'particles', 'x', sion_type_float64, 2, 8_i8, ierr)
    end subroutine

    subroutine load()
        type(sion_box) :: box
        type(patch) :: found
        integer(i8) :: boxes, b

        call fsion_coll_box_read(sid, 'base', sion_type_float64, mesh, u, ierr)
        call fsion_coll_box_read(sid, 'particles', record, share, particles, ierr)

        patches = [patch ::]
        call fsion_box_count(sid, 'fine', boxes)
        do b = 1, boxes
            call fsion_box_inquire(sid, 'fine', b, box, ierr=ierr)
            found%i = (box%start(1) - 1) / ratio + 1
            found%j = (box%start(2) - 1) / ratio + 1
            if (found%j < first .or. found%j > last) cycle
            call fsion_box_read(sid, 'fine', sion_type_float64, box_of(found), found%u, ierr)
            patches = [patches, found]
        end do
    end subroutine

    type(sion_box) function box_of(it)
        type(patch), intent(in) :: it

        box_of%ndims = 2
        box_of%shape(:2) = [nx, ny] * ratio
        box_of%start(:2) = [it%i - 1, it%j - 1] * ratio + 1
        box_of%count(:2) = ratio
    end function

    subroutine set_up()
        integer(i8) :: columns, id

        call fsion_split(ny, ranks, rank, first, columns, ierr)
        last = first + columns - 1
        allocate (u(0:nx + 1, first - 1:last + 1), source=0.0_dp)
        mesh%ndims = 2
        mesh%shape(:2) = [nx, ny]
        mesh%start(:2) = [1_i8, first]
        mesh%count(:2) = [nx, columns]
        mesh%memory_shape(:2) = shape(u)
        mesh%memory_start(:2) = 2

        share%ndims = 1
        share%shape(1) = nparticles
        call fsion_split(nparticles, ranks, rank, share%start(1), share%count(1), ierr)
        particles = [(particle(id, [id, 0_i8] / real(nparticles, dp)), &
                      id = share%start(1), share%start(1) + share%count(1) - 1)]
        record = -int(c_sizeof(particles(1)))

        patches = [patch ::]
        step = 0
    end subroutine

    subroutine advance()
        logical :: covered(nx, first:last)
        integer(i8) :: i, j
        integer :: p

        if (first <= ny / 2 .and. ny / 2 <= last) u(nx / 2, ny / 2) = 1 ! the source
        call shift(last, first - 1, 1)
        call shift(first, last + 1, -1)
        u(1:nx, first:last) = (u(1:nx, first:last) + u(0:nx - 1, first:last) + u(2:, first:last) &
                               + u(1:nx, :last - 1) + u(1:nx, first + 1:)) / 5

        covered = .false.
        do p = 1, size(patches)
            associate (it => patches(p))
                covered(it%i, it%j) = .true.
                it%u = (it%u + eoshift(it%u, 1, u(it%i + 1, it%j), 1) &
                        + eoshift(it%u, 1, u(it%i, it%j), 2)) / 3
            end associate
        end do
        do j = first, last
            do i = 1, nx
                if (u(i, j) > 0.05_dp .and. .not. covered(i, j)) &
                    patches = [patches, patch(i, j, u(i, j))]
            end do
        end do

        particles%x(1) = particles%x(1) - 0.01_dp * particles%x(2)
        particles%x(2) = particles%x(2) + 0.01_dp * particles%x(1)
    end subroutine

    ! Fills the halo column `to` from one neighbour, and sends column `from` to the other.
    subroutine shift(from, to, direction)
        integer(i8), intent(in) :: from, to
        integer, intent(in) :: direction

        call mpi_sendrecv(u(1, from), int(nx), mpi_double_precision, &
                          modulo(rank + direction, ranks), 0, &
                          u(1, to), int(nx), mpi_double_precision, &
                          modulo(rank - direction, ranks), 0, &
                          mpi_comm_world, mpi_status_ignore, ierr)
    end subroutine

    ! The digests do not depend on which rank holds what.
    subroutine report()
        integer(i8) :: mine(4), total(4), j
        integer :: p

        mine(1) = size(patches)
        mine(2) = sum([(digest(u(1:nx, j), j), j = first, last)])
        mine(3) = sum([(digest([patches(p)%u], patches(p)%i + nx * patches(p)%j), &
                        p = 1, size(patches))])
        mine(4) = sum([(digest(particles(p)%x, particles(p)%id), p = 1, size(particles))])
        call mpi_reduce(mine, total, 4, mpi_integer8, mpi_sum, 0, mpi_comm_world, ierr)
        if (rank == 0) print '(a, i0, a, i0, a, 3(1x, z0))', &
            'step ', step, ': ', total(1), ' patches, digests', total(2:)
    end subroutine

    pure integer(i8) function digest(values, place)
        real(dp), intent(in) :: values(:)
        integer(i8), intent(in) :: place
        integer(i8), parameter :: prime = 2147483647
        integer :: k

        digest = place
        do k = 1, size(values)
            digest = modulo(digest * 48271 + modulo(transfer(values(k), place), prime), prime)
        end do
    end function
end program
