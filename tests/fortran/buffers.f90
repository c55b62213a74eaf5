! The modules refuse a buffer of the wrong kind or size, and take integers of any kind. They still
! take every way of passing a buffer that is right.
program buffers
    use, intrinsic :: iso_fortran_env, only: int8, real32, real64
    use checks
    use one_file
    use sion_f90
    implicit none

    type :: pair
        integer :: first, second
    end type

    type, extends(pair) :: triple
        integer :: third
    end type

    integer, parameter :: float64 = sion_type_float64, int32 = sion_type_int32
    real(real64) :: u(4, 4) = 1, with_halo(0:5, 0:5) = 2
    real(real32) :: single(4, 8) = 3
    integer(i8) :: long(4, 4) = 4
    type(sion_box) :: box, inner
    integer :: items, i

    box%ndims = 2
    box%shape(:2) = 4
    box%count(:2) = 4
    inner = box
    inner%memory_shape(:2) = 6
    inner%memory_start(:2) = 2

    call what_is_right_is_taken
    call a_section_is_one_write
    call wrong_writes_are_refused
    call wrong_reads_are_refused
    call wrong_tables_are_refused
    call integers_have_any_kind

contains

    subroutine refused(what)
        character(*), intent(in) :: what
        integer :: cause

        call fsion_last_cause(cause)
        call check(ierr < 1 .and. cause == sion_cause_usage, what // ' is refused')
        ierr = 1
    end subroutine

    subroutine write_assumed_size(from_one, from_zero, from_below)
        integer, intent(in) :: from_one(*), from_zero(0:*), from_below(-2:*)

        call fsion_write(from_one, 4, 1, sid, items)
        call fsion_write(from_zero, 4, 2, sid, items)
        call fsion_write(from_below, 4, 3, sid, items)
    end subroutine

    subroutine write_any_type(data)
        type(*), intent(in) :: data(:)

        call fsion_write(data, 4, size(data), sid, items)
    end subroutine

    subroutine what_is_right_is_taken
        type(pair), target :: pairs(3)
        class(pair), allocatable :: triples(:)
        integer, pointer :: seconds(:), below_zero(:)
        integer, target :: values(22)
        integer(i8) :: starts(2, 2)
        procedure(fsion_box_write), pointer :: write_box

        values = [(i, i = 1, 22)]
        pairs = [pair(1, 2), pair(3, 4), pair(5, 6)]
        seconds => pairs%second
        below_zero(-2:) => values(1:3:2)
        allocate (triples, source=[triple(1, 2, 3), triple(4, 5, 6), triple(7, 8, 9)])
        call open_with('bw')
        call fsion_write(values(3), 4, 2, sid, items)
        call write_assumed_size(values, values, values)
        call write_any_type(values(8:6:-2))
        call fsion_write(values([9, 5]), 4, 2, sid, items)
        call fsion_write(seconds(::2), 4, 2, sid, items)
        call fsion_write(below_zero, 4, 2, sid, items)
        call fsion_write(triples(::2), 12, 2, sid, items)
        call close_and_read
        call fsion_read(values(1), 4, 22, sid, items)
        call check(all(values == [3, 4, 1, 1, 2, 1, 2, 3, 8, 6, 9, 5, 2, 6, 1, 3, 1, 2, 3, &
                                  7, 8, 9]), 'every kind of argument is written')
        call fsion_close(sid, ierr)

        starts = 1
        write_box => fsion_box_write
        call open_with('bw,keyval')
        call write_box(sid, 'u', float64, inner, with_halo, ierr)
        call fsion_array_write(sid, 'element', float64, 2, box%shape, starts(1, 2), box%count, &
                               with_halo(1, 1), ierr)
        call fsion_list_write(sid, 'parts', float64, 2, (1.0_real64, 2.0_real64), ierr)
        call fsion_list_write(sid, 'complex', sion_type_complex128, 8, u, ierr)
        call fsion_list_write(sid, 'unsigned', sion_type_uint64, 16, long, ierr)
        call fsion_list_write(sid, 'flags', int32, 2, [.true., .false.], ierr)
        call fsion_list_write(sid, 'components', int32, 6, pairs, ierr)
        call fsion_list_write(sid, 'records', -32, 4, u, ierr)
        call fsion_list_write(sid, 'as bytes', sion_type_uint8, 128, u, ierr)
        call fsion_list_write(sid, 'from bytes', float64, 1, transfer(u(1, 1), [0_int8]), ierr)
        call fsion_list_write(sid, 'none', float64, 0, 0, ierr)
        call fsion_attr_write(sid, '', 'text', sion_type_text, 2, trim('ab '), ierr)
        call fsion_attr_write(sid, '', 'strided', int32, 2, values(2:5:3), ierr)
        call close_and_read
        values = 0
        call fsion_attr_read(sid, '', 'strided', int32, 3, values(1:5:2), items)
        call check(items == 2 .and. all(values(:5) == [4, 0, 2, 0, 0]), 'an attribute has strides')
        call fsion_close(sid, ierr)
    end subroutine

    subroutine a_section_is_one_write
        integer, allocatable :: values(:)

        allocate (values(400000), source=1)
        call open_with('bw')
        call fsion_write(values, 4, 100000, sid, items)
        call fsion_write(values(::2), 4, 200000, sid, items)
        call close_and_read
        call check(fsion_bytes_avail_in_block(sid) == 400000, 'a section lies in one chunk')
        call fsion_close(sid, ierr)

        call open_with('bw,keyval')
        call fsion_list_write(sid, 'list', int32, 200000, values(::2), ierr)
        call close_and_read
        call fsion_box_count(sid, 'list', items)
        call check(items == 1, 'a section is one box of a list')
        call fsion_close(sid, ierr)
    end subroutine

    subroutine wrong_writes_are_refused
        call open_with('bw')
        call fsion_write(single, 8, size(single), sid, ierr)
        call refused('too large an item')
        call fsion_close(sid, ierr)

        call open_with('bw,keyval')
        call fsion_box_write(sid, 'u', float64, box, single, ierr)
        call refused('a box of another kind')
        call fsion_box_write(sid, 'u', float64, box, single(1, 1), ierr)
        call refused('an element of another kind')
        call fsion_box_write(sid, 'u', float64, inner, with_halo(1:4, 1:4), ierr)
        call refused('a box without its halo')
        call fsion_array_write(sid, 'u', float64, 2, [4, 4], [1, 1], [4, 4], long, ierr)
        call refused('an array of another type')
        call fsion_array_write(sid, 'u', float64, 2, [4, 4], [1], [4, 4], u, ierr)
        call refused('too few indices')
        call fsion_array_write(sid, 'u', float64, 2, [4., 4.], [1, 1], [4, 4], u, ierr)
        call refused('a real index')
        call fsion_list_write(sid, 'u', int32, 2, long, ierr)
        call refused('a list of another kind')
        call fsion_list_write(sid, 'u', sion_type_bool, 1, .true., ierr)
        call refused('a default logical as one byte')
        call fsion_list_write(sid, 'u', float64, 17, u, ierr)
        call refused('too long a list')
        call fsion_attr_write(sid, '', 'dt', float64, 1, 0.5_real32, ierr)
        call refused('an attribute of another kind')
        call fsion_attr_write(sid, 'u', 'dimensions', sion_type_text, 3, ['x', 'y'], ierr)
        call refused('too long an attribute')
        call fsion_close(sid, ierr)
    end subroutine

    subroutine wrong_reads_are_refused
        integer :: shape(1), type, ndims

        call open_with('bw,keyval')
        call fsion_box_write(sid, 'u', float64, box, u, ierr)
        call fsion_attr_write(sid, '', 'dt', float64, 2, u, ierr)
        call close_and_read
        call fsion_read(single, 8, size(single), sid, ierr)
        call refused('reading too large an item')
        call fsion_box_read(sid, 'u', float64, box, single, ierr)
        call refused('reading a box of another kind')
        call fsion_coll_box_read(sid, 'u', float64, inner, u, ierr)
        call refused('reading a box without its halo')
        call fsion_array_read(sid, 'u', [1, 1], count=[4, 4], data=single, ierr=ierr)
        call refused('reading an array of another kind')
        call fsion_array_read(sid, 'u', [1, 1], [2, 2], [2, 2], [2, 2], u(:, :3), ierr)
        call refused('reading too many blocks')
        call fsion_attr_read(sid, '', 'dt', float64, 1, single, ierr)
        call refused('reading an attribute of another kind')
        call fsion_attr_read(sid, '', 'dt', float64, 2, u(:1, 1), ierr)
        call refused('too much room for an attribute')
        call fsion_array_inquire(sid, 'u', type, ndims, shape, ierr)
        call refused('too short a shape')
        call fsion_close(sid, ierr)
        call fsion_swap(single(:, 1), u, 8, 4, 1, ierr)
        call refused('swapping into too little')
        call check(all(abs(single - 3) < tiny(1.0)), 'a refused call changes nothing')
    end subroutine

    subroutine wrong_tables_are_refused
        integer(i8) :: sizes(3)
        integer :: ranks(3), mapping(2, 3), tasks, files, block

        call fsion_open('tables.sion', 'bw', 3, 2, [512, 512, 512], 512, [5, 6, 7], ierr)
        call refused('chunk sizes of default kind')
        sizes = 512
        call fsion_open('tables.sion', 'bw', 3, 2, sizes, 512, [5, 6], ierr)
        call refused('too few global ranks')
        call fsion_open('tables.sion', 'bw', 3, 2, sizes, 512, [5, 6, 7], sid)
        call fsion_close(sid, ierr)

        tasks = 0
        files = 0
        block = 0
        call fsion_open('tables.sion', 'br', tasks, files, 0, block, 0, sid)
        call fsion_get_chunksizes(sid, mapping, ierr)
        call refused('getting chunk sizes of default kind')
        call fsion_get_globalranks(sid, ranks(:2), ierr)
        call refused('getting too few global ranks')
        call fsion_get_mapping(sid, ranks, ierr)
        call refused('getting too little of the mapping')
        call fsion_get_globalranks(sid, mapping(2, :), ierr)
        call check(ierr == 1 .and. all(mapping(2, :) == [5, 6, 7]), 'a table has strides')
        call fsion_close(sid, ierr)
    end subroutine

    subroutine integers_have_any_kind
        integer :: run, step, first, shape(2), type, ndims
        integer(i8) :: share

        call fsion_split(10, 3, 2, first, share, ierr)
        call check(ierr == 1 .and. first + share == 11, 'a split has mixed kinds')
        call fsion_split(5000000000_i8, 2, 1, first, share, ierr)
        call refused('a start that does not fit')

        call open_with('bw')
        call fsion_ensure_free_space(sid, 8, ierr)
        call fsion_write([5, 6], 4, 2, sid, items)
        call close_and_read
        call fsion_seek(sid, 0, 0, 4, ierr)
        call fsion_read(first, 4, 1, sid, items)
        call check(first == 6, 'a position is a default integer')
        call fsion_close(sid, ierr)

        call fsion_series_open('kinds', '', run)
        call fsion_series_begin(run, 3, sid)
        call fsion_array_write(sid, 'u', float64, 2, [2, 8], [1_i8, 1_i8], [2, 8], u, ierr)
        call fsion_series_end(run, sid, ierr)
        call fsion_series_restart(run, step, sid)
        call fsion_array_inquire(sid, 'u', type, ndims, shape, ierr)
        call check(step == 3 .and. all(shape == [2, 8]), 'a step and a shape are default integers')
        call fsion_series_end(run, sid, ierr)
        call fsion_series_begin(run, 5000000000_i8, sid)
        call fsion_box_write(sid, 'u', float64, box, u, ierr)
        call fsion_series_end(run, sid, ierr)
        call fsion_series_close(run, ierr)

        call fsion_series_open('kinds', '', run)
        call fsion_series_restart(run, step, sid)
        call fsion_series_end(run, sid, ierr)
        call check(ierr == 0, 'a step that does not fit fails the restart')
        call fsion_series_restart(run, step, sid)
        call check(sid == -1, 'and no older checkpoint is tried')
        call fsion_series_close(run, ierr)
    end subroutine
end program
