! The module sion on one process: every kind of entry comes back, and mistakes are refused.
module described
    use, intrinsic :: iso_fortran_env, only: int8, int16, real32, real64
    use checks
    use sion
    implicit none

    type :: atom
        integer :: id
        real(real32) :: mass
        logical :: is_fixed
    end type

    ! No padding, so that two can be compared as bytes.
    type :: everything
        real(real64) :: u(0:5, 0:4), cube(4, 4, 4), strided(8, 3), time, x(3, 6), local
        complex(real64) :: wave(3)
        complex(real32) :: phase
        integer(i8) :: seed(2), corners(7)
        real(real32) :: dt, table(2, 2, 2)
        integer :: passed_on(6, 6), count, offsets(5)
        logical :: mask(0:3, 2), is_done, flags(3)
        type(atom) :: atoms(6), copies(4), first
        integer(int16) :: short
        integer(int8) :: tiny
        logical(1) :: small
        character(12) :: title, line
        character(6) :: names(2)
    end type

    type(everything) :: it
    real(real64), allocatable :: absent(:)
    character(20) :: mistake = '', scheme = 'upwind'
    integer :: calls

contains

    subroutine fill(value)
        integer, intent(in) :: value
        integer :: i

        it%u = reshape([(value + i, i = 1, 30)], [6, 5])
        it%cube = reshape([(value - i, i = 1, 64)], [4, 4, 4])
        it%strided = reshape([(value * i, i = 1, 24)], [8, 3])
        it%passed_on = reshape([(value * i, i = 1, 36)], [6, 6])
        it%x = reshape([(value + i, i = 1, 18)], [3, 6])
        it%table = reshape([(value + i, i = 1, 8)], [2, 2, 2])
        it%mask = reshape([(mod(value + i, 3) == 0, i = 1, 8)], [4, 2])
        it%atoms = [(atom(value + i, real(value * i), mod(value + i, 2) == 0), i = 1, 6)]
        it%first = it%atoms(1)
        it%copies = it%atoms(3:)
        it%offsets = [1, 3, 3, 4 + value, 7]
        it%corners = [(value + i, i = 1, 7)]
        it%wave = cmplx(value, -value, real64)
        it%phase = cmplx(-value, value)
        it%flags = [value == 1, value == 2, .true.]
        it%time = value
        it%local = value
        it%seed = value
        it%dt = value
        it%short = int(value, int16)
        it%tiny = int(value, int8)
        it%count = 6 - 2 * value
        it%is_done = value == 1
        it%small = value == 1
        it%title = repeat('t', 4 * value)
        it%line = repeat(achar(96 + value), 12)
        it%names = achar(96 + value)
    end subroutine

    ! The compiler passes a copy of a section, which is gone after the return.
    subroutine pass_on(io, v)
        type(sion_state), intent(in) :: io
        integer, intent(inout) :: v(3, 3)

        call io%field('passed on', v)
    end subroutine

    integer function rank_at(x)
        real(real64), intent(in) :: x(*)

        rank_at = merge(0, 1, x(3) > x(1))
    end function

    subroutine state(io)
        type(sion_state), intent(in) :: io
        real(real64) :: local(1)
        integer :: letters, ierr

        calls = calls + 1
        call io%field('u', it%u, shape=[4, 3], start=[1_i8, 1_i8], halo=1)
        call io%field('cube', it%cube(:, 4:1:-1, :), halo=[1, 0, 1])
        call io%field('strided', it%strided(:3:2, :), shape=[4, 3])
        call io%field('strided', it%strided(5::2, :), shape=[4, 3], start=[3, 1])
        call io%field('strided', it%strided(5:4, :), shape=[4, 3], start=[0, 0], halo=2)
        call io%field('mask', it%mask, halo=[1, 0])
        call io%field('wave', it%wave)
        call io%field('masses', it%atoms(5:)%mass)
        call io%field('masses', it%atoms(5:4)%mass, shape=[2])
        call pass_on(io, it%passed_on(::2, 2::2))
        local = it%local
        call io%field('local', local)
        it%local = local(1)

        call io%value('time', it%time)
        call io%value('dt', it%dt)
        call io%value('phase', it%phase)
        call io%value('short', it%short)
        call io%value('tiny', it%tiny)
        call io%value('is done', it%is_done)
        call io%value('small', it%small)
        call io%value('flags', it%flags)
        call io%value('table', it%table(:, 2:, :))
        call io%value('first', it%first)
        call io%value('names', it%names)
        call io%value('title', it%title)
        letters = 3
        call io%value('line', it%line(:letters))
        call io%expect('scheme', trim(scheme))
        call io%expect('cells', [4, 3])
        call io%expect('is periodic', .true.)
        call io%per_rank('seed', it%seed)
        call check(io%has('u') .and. (io%has('v') .neqv. io%restoring()), 'has tells the names')

        call io%rows_by_owner('atoms', it%count, 'x', rank_at, width=3)
        call io%column('atoms', 'x', it%x)
        call io%column('atoms', 'id', it%atoms%id)
        call io%column('atoms', 'mass', it%atoms%mass)
        call io%column('atoms', 'is fixed', it%atoms%is_fixed)
        call io%ragged_offsets('atoms', 'corners', it%offsets)
        call io%ragged_column('atoms', 'corners', it%offsets, it%corners)
        call fsion_record_member(io%sid, 'atoms/all', 'id', sion_type_int32, 1, 0, ierr)
        call io%column('atoms', 'all', it%copies)
        call make_mistake(io)
    end subroutine

    subroutine assume_size(io, values)
        type(sion_state), intent(in) :: io
        integer, intent(in) :: values(*)

        call io%rows_by_id('cells', values)
    end subroutine

    ! In a restore the set is refused, so the program never learns how many offsets it has.
    subroutine long_set(io)
        type(sion_state), intent(in) :: io
        integer, allocatable :: offsets(:)
        integer :: rows, i

        rows = 100000
        allocate (offsets, source=[(i, i = 1, rows + 1)])
        if (mistake == '') call io%rows_by_id('cells', offsets(:rows))
        if (mistake == 'short rows') call io%rows_by_owner('cells', it%short)
        if (mistake == 'real ids') call io%rows_by_id('cells', it%x)
        if (io%restoring()) rows = 3
        call io%ragged_offsets('cells', 'w', offsets(:rows + 1))
        if (io%restoring()) then
            call check(all(offsets(:4) == 1), 'the rows of a refused set are empty')
        else
            call io%ragged_column('cells', 'w', offsets, offsets)
        end if
    end subroutine

    subroutine make_mistake(io)
        type(sion_state), intent(in) :: io
        integer :: rows

        rows = 2
        select case (mistake)
        case ('absent')
            call io%field('v', it%wave)
            call io%value('t', it%time)
        case ('narrower')
            call io%value('time', it%dt)
        case ('short text')
            call io%value('title', it%title(:2))
        case ('abandon')
            call io%abandon('no room')
        case ('changing')
            if (mod(calls, 2) == 0) call io%field('wave', it%wave)
        case ('dwindling')
            if (mod(calls, 2) == 1) call io%field('wave', it%wave)
        case ('rank')
            call io%field('w', it%u, shape=[30])
        case ('halo')
            call io%field('w', it%u, halo=3)
        case ('start')
            call io%field('w', it%u, shape=[6, 5], start=[0, 1])
        case ('no shape')
            call io%field('w', it%u, start=[1, 1])
        case ('real shape')
            call io%field('w', it%wave, shape=[3.0])
        case ('unallocated')
            call io%field('w', absent, shape=[3])
        case ('no set')
            call io%column('cells', 'w', it%x)
        case ('few rows')
            call io%column('atoms', 'w', it%x(:, :3))
        case ('few elements')
            call io%ragged_column('atoms', 'w', it%offsets, it%corners(:5))
        case ('few offsets')
            call io%ragged_offsets('atoms', 'w', it%offsets(:4))
        case ('offsets from 0')
            call io%ragged_column('atoms', 'w', it%offsets - 1, it%corners)
        case ('real ids')
            call io%rows_by_id('cells', it%x)
        case ('assumed size')
            call assume_size(io, it%offsets)
        case ('no owners')
            call io%rows_by_owner('cells', rows, 'x', rank_at, width=3)
            call io%column('cells', 'x', it%x(:2, :))
        end select
    end subroutine
end module

program alone
    use described
    implicit none

    character(20), parameter :: in_restores(*) = [character(20) :: 'absent', 'narrower', &
        'short text', 'abandon', 'halo', 'few rows', 'changing', 'dwindling']
    character(20), parameter :: in_saves(*) = [character(20) :: 'abandon', 'rank', 'halo', &
        'start', 'no shape', 'real shape', 'unallocated', 'no set', 'few rows', 'few elements', &
        'few offsets', 'offsets from 0', 'real ids', 'assumed size', 'no owners']
    type(sion_series) :: run
    type(everything) :: saved, before
    character(20) :: task
    logical :: restored
    integer(i8) :: long_step
    integer :: step, ierr, i

    call get_command_argument(1, task)
    call fill(1)
    saved = it
    if (task /= '') then
        call run%open('run', merge('keep=x', 'keep=2', task == 'open'))
        if (task == 'restore') mistake = 'absent'
        call run%restore(state, step)
        mistake = 'abandon'
        if (task == 'step') restored = run%step(step + 1, last=.true.)
        if (task == 'close') restored = run%step(step + 1, .true., ierr)
        call run%close()
        stop
    end if

    call run%open('run', 'steps=2')
    step = 99
    call run%restore(state, step, restored)
    call check(step == 0 .and. .not. restored, 'a fresh start has the step 0')
    call check(.not. run%step(1), 'a step goes on')
    call check(.not. run%step(2_i8, last=.false.), 'a checkpoint goes on')
    call check(run%step(3, last=.true.), 'the last step stops')
    call run%close()

    call fill(2)
    before = it
    call run%open('run', '')
    call run%restore(state, long_step, restored, ierr)
    call check(long_step == 3 .and. restored .and. ierr == sion_success, 'the restore succeeds')
    call run%close()
    call compare()

    do i = 1, size(in_restores)
        mistake = in_restores(i)
        calls = 0
        it = before
        call run%open('run', '')
        call run%restore(state, step, ierr=ierr)
        call check(ierr == 0, trim(mistake) // ' fails the restore')
        if (i <= 6) call check(same([it%u, it%x], [before%u, before%x]), 'no field is touched')
        call check(run%step(4, ierr=ierr), 'a step stops after a failed restore')
        call run%close(ierr)
        call check(ierr == 0, 'the close fails after a failed restore')
    end do

    it = saved
    do i = 1, size(in_saves)
        mistake = in_saves(i)
        call run%open('mistaken', '')
        call run%restore(state, step)
        call check(run%step(1, .true., ierr), 'a failed step stops')
        call check(ierr == 0, trim(mistake) // ' fails the checkpoint')
        call run%close(ierr)
    end do

    mistake = ''
    call run%open('long set', '')
    call run%restore(long_set, step)
    call check(run%step(1, last=.true.), 'a long set is saved')
    call run%close()
    do i = 1, 2
        mistake = merge('short rows', 'real ids  ', i == 1)
        call run%open('long set', '')
        call run%restore(long_set, step, ierr=ierr)
        call check(ierr == 0, trim(mistake) // ' fail the restore')
        call run%close(ierr)
    end do

    mistake = ''
    scheme = 'upwards'
    call run%open('run', '')
    call run%restore(state, step, ierr=ierr)
    call check(ierr == 0, 'an expected text is compared')
    call run%close(ierr)

    call run%open('long', '')
    call run%restore(state, step)
    call check(run%step(5000000000_i8, last=.true.), 'a step has 8 bytes')
    call run%restore(state, step, ierr=ierr)
    call check(ierr == 0, 'a step that does not fit fails the restore')
    call run%close(ierr)
    call check(ierr == 0, 'and the close')

    call run%open('run', '', 0, ierr)
    call check(ierr == 0, 'a communicator is refused without MPI')

contains

    logical function same(these, those)
        real(real64), intent(in) :: these(:), those(:)

        same = all(transfer(these, [0_i8]) == transfer(those, [0_i8]))
    end function

    ! What the state names is as it was saved, and all else as it was before the restore.
    subroutine compare()
        type(everything) :: wanted

        wanted = saved
        wanted%u = before%u
        wanted%u(1:4, 1:3) = saved%u(1:4, 1:3)
        wanted%cube = before%cube
        wanted%cube(2:3, :, 2:3) = saved%cube(2:3, :, 2:3)
        wanted%strided(2::2, :) = before%strided(2::2, :)
        wanted%passed_on = before%passed_on
        wanted%passed_on(::2, 2::2) = saved%passed_on(::2, 2::2)
        wanted%mask(::3, :) = before%mask(::3, :)
        wanted%table(:, 1, :) = before%table(:, 1, :)
        wanted%line(4:) = before%line(4:)
        wanted%x(:, 5:) = before%x(:, 5:)
        wanted%atoms(5:)%id = before%atoms(5:)%id
        wanted%atoms(5:)%is_fixed = before%atoms(5:)%is_fixed
        wanted%copies = it%copies
        wanted%copies%id = saved%copies%id
        wanted%corners(7) = before%corners(7)
        call check(all(transfer(it, [0]) == transfer(wanted, [0])), 'the state comes back')
    end subroutine
end program
