! The modules move of a section what they move of a packed copy, whatever the strides.
program sections
    use checks
    use one_file
    use sion_f90
    implicit none

    integer, parameter :: int32 = sion_type_int32, n = 48
    integer, allocatable, target :: u(:, :, :)
    integer :: i

    chunk_size = 8000000
    allocate (u(0:n + 1, 0:n + 1, 0:n + 1))
    call try(u)
    call try(u(1:n, 1:n, 1:n))
    call try(u(:, 1:n, 1:n))
    call try(u(:, :, 1:n:3))
    call try(u(1:n, 1:n:2, 1:n:5))
    call try(u(1:n, 1:n:3, 1:n))
    call try(u(1:n:2, :, :))
    call try(u(n:1:-1, 1:n, 1:n))
    call try(u(1:n, n:1:-1, 1:n))
    call try(u(1:n, 1:n, n:1:-1))
    call try(u(n + 1:0:-1, n + 1:0:-1, n + 1:0:-1))
    call try(u(n:1:-7, 2:n:9, n:3:-4))
    call try(u(3:3, 1:n, 1:n))
    call try(u(1:n, 3:3, 1:n))
    call try(u(1:n, 1:n, 3:3))
    call try(u(2:2, 3:3, 4:4))
    call other_kinds_of_data
    call too_little_is_refused

contains

    subroutine try(v)
        integer, intent(inout), target :: v(:, :, :)

        u = reshape([(i, i = 1, size(u))], shape(u))
        call as_bytes(v, v + 0)
        call as_arrays(v, v + 0)
    end subroutine

    ! After a read into v, with all of u 0 before. Leaves it so for the next one.
    subroutine expect(v, values, promise)
        integer, intent(inout), target :: v(:, :, :)
        integer, intent(in) :: values(:, :, :)
        character(*), intent(in) :: promise

        call check(ierr == 1 .and. all(v == values), promise)
        call check(count(u /= 0) == count(values /= 0), promise // ', and nothing else')
        u = 0
    end subroutine

    subroutine as_bytes(v, values)
        integer, intent(inout), target :: v(:, :, :)
        integer, intent(in) :: values(:, :, :)
        integer, allocatable :: packed(:, :, :)
        integer :: items
        integer(i8) :: items8

        call open_with('bw')
        call fsion_write(v, 4, size(v), sid, items)
        call check(items == size(v), 'all items are written')
        call fsion_write(values, 4, size(v), sid, items)
        call fsion_write(v, 1_i8, 4_i8 * size(v) - 1, sid, items8)
        call close_and_read
        allocate (packed, mold=values)
        call fsion_read(packed, 4, size(v), sid, items)
        call check(all(packed == values), 'bytes are written in order')
        u = 0
        call fsion_read(v, 4_i8, size(v, kind=i8), sid, items8)
        call expect(v, values, 'bytes are read')
        call fsion_read(v, 4, size(v), sid, items)
        call check(items == size(v) - 1, 'the end of the stream leaves whole items')
        call fsion_close(sid, ierr)
        v = values
    end subroutine

    subroutine as_arrays(v, values)
        integer, intent(inout), target :: v(:, :, :)
        integer, intent(in) :: values(:, :, :)
        character(5), parameter :: names(4) = ['array', 'box  ', 'other', 'list ']
        integer(i8), parameter :: ones(3) = 1
        integer, allocatable :: packed(:, :, :)
        type(sion_box) :: box, other, inner, tail
        integer(i8) :: items, from(3)

        items = size(v)
        box%ndims = 3
        box%shape(:3) = shape(v)
        box%count = box%shape
        other%ndims = 2
        other%shape(:2) = [size(v, 1), size(v, 2) * size(v, 3)]
        other%count = other%shape

        call open_with('bw,keyval')
        call fsion_array_write(sid, 'array', int32, 3, box%shape, ones, box%count, v, ierr)
        call fsion_box_write(sid, 'box  ', int32, box, v, ierr)
        call fsion_box_write(sid, 'other', int32, other, v, ierr)
        call fsion_list_write(sid, 'list', int32, items, v, ierr)
        call close_and_read
        allocate (packed, mold=values)
        do i = 1, size(names)
            packed = 0
            call fsion_array_read(sid, names(i), ones, count=merge(box%count, &
                                  merge(other%count, items, i == 3), i < 3), data=packed, ierr=ierr)
            call check(all(packed == values), names(i) // ' is written')
        end do

        u = 0
        call fsion_box_read(sid, 'box', int32, box, v, ierr)
        call expect(v, values, 'a box is read')
        call fsion_coll_box_read(sid, 'other', int32, other, v, ierr)
        call expect(v, values, 'a box of another shape is read')
        call fsion_coll_box_read(sid, 'other', int32, ierr=ierr)
        call expect(v, 0 * values, 'a rank may want nothing')
        call fsion_array_read(sid, 'array', ones, count=box%count, data=v, ierr=ierr)
        call expect(v, values, 'an array is read')
        call fsion_array_read(sid, 'array', ones, box%count, ones, box%count, v, ierr)
        call expect(v, values, 'a block is read')
        call fsion_array_read(sid, 'list', ones, count=[items], data=v, ierr=ierr)
        call expect(v, values, 'a list is read')

        from = min(2_i8, box%shape(:3))
        inner = box
        inner%start(:3) = from
        inner%count(:3) = box%shape(:3) - from + 1
        inner%memory_shape = box%shape
        inner%memory_start(:3) = from
        packed = 0
        packed(from(1):, from(2):, from(3):) = values(from(1):, from(2):, from(3):)
        call fsion_box_read(sid, 'box', int32, inner, v, ierr)
        call expect(v, packed, 'halos within the section are left alone')

        tail%ndims = 1
        tail%shape(1) = items
        tail%start(1) = 2
        tail%count(1) = items - 1
        tail%memory_shape(1) = items
        tail%memory_start(1) = 2
        packed = values
        packed(1, 1, 1) = 0
        call fsion_box_read(sid, 'list', int32, tail, v, ierr)
        call expect(v, packed, 'a list is read into a later place')
        call fsion_close(sid, ierr)
    end subroutine

    subroutine other_kinds_of_data
        type :: pair
            integer :: first, second
        end type
        type(pair) :: pairs(3)
        character(5) :: words(3)
        character(6) :: text
        integer :: values(12), items

        pairs = [pair(1, 2), pair(3, 4), pair(5, 6)]
        words = ['abcde', 'fghij', 'klmno']
        values = [(i, i = 1, 12)]
        call open_with('bw')
        call fsion_write(pairs%second, 4, 3, sid, items)
        call fsion_write(pairs(3:1:-2), 8, 2, sid, items)
        call fsion_write(7, 4, 1, sid, items)
        call fsion_write(values(3:2), 4, 0, sid, items)
        call fsion_write((values([9, 8])), 4, 2, sid, items)
        call write_assumed_size(values)
        call fsion_write(words(3:1:-2), 1, 6, sid, items)
        call fsion_write(words(:)(2:3), 2, 3, sid, items)
        call fsion_write(values, 4, 3, sid, items)
        call close_and_read
        call fsion_read(values, 4, 12, sid, items)
        call check(all(values == [2, 4, 6, 5, 6, 1, 2, 7, 9, 8, 1, 2]), 'any data is written')
        call fsion_read(text, 1, 6, sid, items)
        call check(text == 'klmnoa', 'strings are written')
        call fsion_read(words(:)(4:5), 2, 3, sid, items)
        call check(all(words == ['abcbc', 'fghgh', 'klmlm']), 'substrings move')
        call fsion_read(pairs%second, 4, 3, sid, items)
        call check(all(pairs%first == [1, 3, 5] .and. pairs%second == [1, 2, 3]), 'components move')
        call fsion_close(sid, ierr)
    end subroutine

    subroutine write_assumed_size(values)
        integer, intent(in) :: values(1, *)
        integer :: items

        call fsion_write(values, 4, 2, sid, items)
    end subroutine

    subroutine too_little_is_refused
        integer :: values(6), items
        type(sion_box) :: box

        values = 1
        box%ndims = 1
        box%shape(1) = 4
        box%count(1) = 4
        call open_with('bw')
        call fsion_write(values(::2), 4, 4, sid, items)
        call check(items == 0, 'a write beyond the section is refused')
        call fsion_write(values(::2), 4, -1, sid, items)
        call check(items == 0, 'a negative count is refused')
        call fsion_close(sid, ierr)

        call open_with('bw,keyval')
        call fsion_box_write(sid, 'u', int32, box, values(::2), ierr)
        call check(ierr == 0, 'a box beyond the section is refused')
        call fsion_list_write(sid, 'u', int32, 4_i8, values(::2), ierr)
        call check(ierr == 0, 'a list beyond the section is refused')
        call fsion_list_write(sid, 'u', 0, 3_i8, values(::2), ierr)
        call check(ierr == 0, 'an unknown type is refused')
        call fsion_close(sid, ierr)

        call open_with('bw,keyval')
        call fsion_box_write(sid, 'u', int32, box, [5, 6, 7, 8], ierr)
        call close_and_read
        call fsion_box_read(sid, 'u', int32, box, values(::2), ierr)
        call check(ierr == 0, 'a read beyond the section is refused')
        call fsion_array_read(sid, 'v', [1_i8], count=[3_i8], data=values(::2), ierr=ierr)
        call check(ierr == 0, 'an absent array is refused')
        call fsion_array_read(sid, 'u', [3_i8], [1_i8], [3_i8], data=values(::2), ierr=ierr)
        call check(ierr == 0 .and. all(values == 1), 'a refused read changes nothing')
        call fsion_close(sid, ierr)
    end subroutine
end program
