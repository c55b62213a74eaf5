! Prints the seconds that it takes to write a section of an array with halos, and to read it back
! from the cache, each from the open to the close. Usage: fortran WAY SECTION EDGE
program fortran
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use sion_f90
    implicit none

    character(*), parameter :: file = 'fortran.data'
    integer, parameter :: float64 = sion_type_float64
    real(real64), allocatable :: u(:, :, :)
    character(20) :: way, section, edge
    integer :: n, i

    call get_command_argument(1, way)
    call get_command_argument(2, section)
    call get_command_argument(3, edge)
    read (edge, *) n
    allocate (u(0:n + 1, 0:n + 1, 0:n + 1))
    do i = 0, n + 1
        u(:, :, i) = i
    end do

    select case (section)
    case ('inner')
        call measure(u(1:n, 1:n, 1:n))
    case ('strided')
        call measure(u(1:n:2, 1:n, 1:n))
    case ('reversed')
        call measure(u(1:n, 1:n, n:1:-1))
    case default
        error stop 'no such section'
    end select

contains

    real(real64) function now()
        integer(int64) :: ticks, rate

        call system_clock(ticks, rate)
        now = real(ticks, real64) / real(rate, real64)
    end function

    subroutine measure(v)
        real(real64), intent(inout) :: v(:, :, :)
        real(real64) :: total, began, writing, reading
        integer :: unit

        total = sum(v)
        began = now()
        call move(v, .true.)
        writing = now() - began
        v = 0
        began = now()
        call move(v, .false.)
        reading = now() - began
        if (abs(sum(v) - total) > 0) error stop 'other values came back'
        open (newunit=unit, file=file)
        close (unit, status='delete')
        print '(2f12.6)', writing, reading
    end subroutine

    subroutine move(v, writes)
        real(real64), intent(inout) :: v(:, :, :)
        logical, intent(in) :: writes
        integer(int64) :: items, moved, chunk(1)
        integer :: unit, sid, ierr, tasks, files, block, label(1)
        type(sion_box) :: box
        character(20) :: mode

        if (way == 'stream') then
            open (newunit=unit, file=file, access='stream', form='unformatted')
            if (writes) write (unit) v
            if (.not. writes) read (unit) v
            close (unit)
            return
        end if

        items = size(v, kind=int64)
        box%ndims = 3
        box%shape(:3) = shape(v)
        box%count = box%shape
        mode = merge('bw', 'br', writes)
        if (way /= 'bytes') mode = trim(mode) // ',keyval'
        chunk = 9 * items + 4096
        tasks = 1
        files = 1
        block = -1
        label = 0
        call fsion_open(file, mode, tasks, files, chunk, block, label, sid)
        select case (trim(way) // merge(' write', ' read ', writes))
        case ('bytes write')
            call fsion_write(v, 8_int64, items, sid, moved)
        case ('bytes read')
            call fsion_read(v, 8_int64, items, sid, moved)
        case ('array write')
            call fsion_array_write(sid, 'u', float64, 3, box%shape, box%start, box%count, v, ierr)
        case ('array read')
            call fsion_array_read(sid, 'u', box%start, count=box%count, data=v, ierr=ierr)
        case ('box write')
            call fsion_box_write(sid, 'u', float64, box, v, ierr)
        case ('box read')
            call fsion_box_read(sid, 'u', float64, box, v, ierr)
        case ('list write')
            call fsion_list_write(sid, 'u', float64, items, v, ierr)
        case ('list read')
            call fsion_array_read(sid, 'u', [1_int64], count=[items], data=v, ierr=ierr)
        case default
            error stop 'no such way'
        end select
        call fsion_close(sid, ierr)
        if (ierr /= sion_success) error stop 'the close failed'
    end subroutine
end program
