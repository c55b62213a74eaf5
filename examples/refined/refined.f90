! Heat spreads over a mesh, cells that get warm are refined, and particles drift about. The program
! can be killed at any time, and goes on from its newest sound checkpoint on any number of ranks.
module solver
    use, intrinsic :: iso_fortran_env, only: i8 => int64, dp => real64
    use sion
    implicit none
    include 'mpif.h'

    integer, parameter :: nx = 64, ny = 48, ratio = 8, nparticles = 1000

    type :: patch ! refines the base cell (i, j)
        integer :: i, j
        real(dp) :: u(ratio, ratio)
    end type

    type :: particle
        integer :: id
        real(dp) :: x, y
    end type

    real(dp), allocatable :: u(:, :) ! columns `first` to `last`, in a halo of one cell
    type(patch), allocatable :: patches(:) ! those above these columns
    type(particle), allocatable :: particles(:)
    integer :: first, last, rank, ranks, ierr

contains

    ! Saves and restores.
    subroutine state(io)
        type(sion_state), intent(in) :: io
        integer :: n, p

        call io%field('base', u, shape=[nx, ny], start=[1, first], halo=1)

        call io%rows_by_id('particles', particles%id)
        call io%column('particles', 'x', particles%x)
        call io%column('particles', 'y', particles%y)

        n = size(patches)
        call io%rows_by_owner('patches', n, 'j', integer_owner=rank_of)
        if (io%restoring()) patches = [(patch(0, 0, 0), p = 1, n)]
        call io%column('patches', 'i', patches%i)
        call io%column('patches', 'j', patches%j)
        if (.not. io%wait()) return ! the boxes of the fine level depend on those two columns

        do p = 1, n
            call io%field('fine', patches(p)%u, shape=[nx, ny] * ratio, &
                          start=[patches(p)%i - 1, patches(p)%j - 1] * ratio + 1)
        end do
        if (io%restoring()) return
        call fsion_attr_write(io%sid, 'fine', '_FillValue', sion_type_float64, 1, -1.0_dp, ierr)
        call fsion_attr_write_text(io%sid, 'base', 'dimensions', 'x y', ierr)
    end subroutine

    ! The rank that has the column j of the mesh.
    integer function rank_of(j)
        integer(i8), intent(in) :: j(*)

        rank_of = (int(j(1)) * ranks - 1) / ny
    end function

    subroutine set_up()
        integer :: id

        first = rank * ny / ranks + 1
        last = (rank + 1) * ny / ranks
        allocate (u(0:nx + 1, first - 1:last + 1), source=0.0_dp)
        patches = [patch ::]
        particles = [(particle(id, id / real(nparticles, dp), 0), id = rank + 1, nparticles, ranks)]
    end subroutine

    subroutine advance()
        logical :: covered(nx, first:last)
        integer :: i, j, p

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

        particles%x = particles%x - 0.01_dp * particles%y
        particles%y = particles%y + 0.01_dp * particles%x
    end subroutine

    ! Fills the halo column `to` from one neighbour, and sends column `from` to the other.
    subroutine shift(from, to, direction)
        integer, intent(in) :: from, to, direction

        call mpi_sendrecv(u(1, from), nx, mpi_double_precision, &
                          modulo(rank + direction, ranks), 0, &
                          u(1, to), nx, mpi_double_precision, &
                          modulo(rank - direction, ranks), 0, &
                          mpi_comm_world, mpi_status_ignore, ierr)
    end subroutine

    ! The digests do not depend on which rank holds what.
    subroutine report(step)
        integer, intent(in) :: step
        integer(i8) :: mine(4), total(4)
        integer :: j, p

        mine(1) = size(patches)
        mine(2) = sum([(digest(u(1:nx, j), j), j = first, last)])
        mine(3) = sum([(digest([patches(p)%u], patches(p)%i + nx * patches(p)%j), &
                        p = 1, size(patches))])
        mine(4) = sum([(digest([particles(p)%x, particles(p)%y], particles(p)%id), &
                        p = 1, size(particles))])
        call mpi_reduce(mine, total, 4, mpi_integer8, mpi_sum, 0, mpi_comm_world, ierr)
        if (rank == 0) print '(a, i0, a, i0, a, 3(1x, z0))', &
            'step ', step, ': ', total(1), ' patches, digests', total(2:)
    end subroutine

    pure integer(i8) function digest(values, place)
        real(dp), intent(in) :: values(:)
        integer, intent(in) :: place
        integer(i8), parameter :: prime = 2147483647
        integer :: k

        digest = place
        do k = 1, size(values)
            digest = modulo(digest * 48271 + modulo(transfer(values(k), prime), prime), prime)
        end do
    end function
end module

program refined
    use solver
    implicit none

    type(sion_series) :: run
    character(4096) :: folder, steps, interval, words
    integer :: step, last_step

    call mpi_init(ierr)
    call mpi_comm_rank(mpi_comm_world, rank, ierr)
    call mpi_comm_size(mpi_comm_world, ranks, ierr)
    call get_command_argument(1, folder)
    call get_command_argument(2, steps)
    call get_command_argument(3, interval)
    call get_command_argument(4, words)
    read (steps, *, iostat=ierr) last_step
    if (ierr /= 0 .or. interval == '' .or. ranks > ny) &
        error stop 'usage: refined FOLDER STEPS INTERVAL [WORDS], on at most 48 ranks'
    call set_up()

    call run%open(folder, 'steps=' // trim(interval) // ',' // words, mpi_comm_world)
    call run%restore(state, step)
    if (step > 0 .and. rank == 0) print '(a, i0)', 'resuming after step ', step
    do while (step < last_step)
        call advance()
        step = step + 1
        if (run%step(step, last=step == last_step)) exit
    end do
    call run%close()

    call report(step)
    call mpi_finalize(ierr)
end program
