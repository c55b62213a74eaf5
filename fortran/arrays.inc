! Arrays, lists, boxes and attributes. A part of the module sion_f90.

! One task's part of an array, and where that lies in the task's buffer. Laid out as in C.
type, bind(c) :: sion_box
    integer(c_int) :: ndims = 0
    integer(c_long_long) :: shape(sion_max_dims) = 0 ! of the whole array
    integer(c_long_long) :: start(sion_max_dims) = 1
    integer(c_long_long) :: count(sion_max_dims) = 0
    integer(c_long_long) :: memory_shape(sion_max_dims) = 0 ! halos included; all 0: packed
    integer(c_long_long) :: memory_start(sion_max_dims) = 1 ! where the box begins in the buffer
end type

interface
    subroutine fsion_array_write(sid, name, type, ndims, shape, start, count, data, ierr)
        import
        integer(c_int), intent(in) :: sid, type, ndims
        character(*), intent(in) :: name
        integer(c_long_long), intent(in) :: shape(*), start(*), count(*)
        !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DEC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DIR$ IGNORE_TKR data
        type(*) :: data(*)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_list_write(sid, name, type, count, data, ierr)
        import
        integer(c_int), intent(in) :: sid, type
        character(*), intent(in) :: name
        integer(c_long_long), intent(in) :: count
        !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DEC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DIR$ IGNORE_TKR data
        type(*) :: data(*)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_array_count(sid, count)
        import
        integer(c_int), intent(in) :: sid
        integer(c_int), intent(out) :: count
    end subroutine

    subroutine fsion_array_name(sid, index, name, ierr)
        import
        integer(c_int), intent(in) :: sid, index
        character(*), intent(out) :: name
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_array_inquire(sid, name, type, ndims, shape, ierr)
        import
        integer(c_int), intent(in) :: sid
        character(*), intent(in) :: name
        integer(c_int), intent(out) :: type, ndims, ierr
        integer(c_long_long), intent(out) :: shape(*)
    end subroutine

    subroutine fsion_array_read(sid, name, start, stride, count, block, data, ierr)
        import
        integer(c_int), intent(in) :: sid
        character(*), intent(in) :: name
        integer(c_long_long), intent(in) :: start(*), count(*)
        integer(c_long_long), intent(in), optional :: stride(*), block(*)
        !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DEC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DIR$ IGNORE_TKR data
        type(*) :: data(*)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_split(items, parts, part, start, count, ierr)
        import
        integer(c_long_long), intent(in) :: items
        integer(c_int), intent(in) :: parts, part
        integer(c_long_long), intent(out) :: start, count
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_box_write(sid, name, type, box, data, ierr)
        import
        integer(c_int), intent(in) :: sid, type
        character(*), intent(in) :: name
        type(sion_box), intent(in) :: box
        !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DEC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DIR$ IGNORE_TKR data
        type(*) :: data(*)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_box_read(sid, name, type, box, data, ierr)
        import
        integer(c_int), intent(in) :: sid, type
        character(*), intent(in) :: name
        type(sion_box), intent(in) :: box
        !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DEC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DIR$ IGNORE_TKR data
        type(*) :: data(*)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_coll_box_read(sid, name, type, box, data, ierr)
        import
        integer(c_int), intent(in) :: sid, type
        character(*), intent(in) :: name
        type(sion_box), intent(in), optional :: box
        !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DEC$ ATTRIBUTES NO_ARG_CHECK :: data
        !DIR$ IGNORE_TKR data
        type(*), optional :: data(*)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_box_count(sid, name, count)
        import
        integer(c_int), intent(in) :: sid
        character(*), intent(in) :: name
        integer(c_long_long), intent(out) :: count
    end subroutine

    subroutine fsion_box_inquire(sid, name, index, box, task, ierr)
        import
        integer(c_int), intent(in) :: sid
        character(*), intent(in) :: name
        integer(c_long_long), intent(in) :: index
        type(sion_box), intent(inout) :: box
        integer(c_int), intent(out), optional :: task
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_record_member(sid, array, member, type, count, offset, ierr)
        import
        integer(c_int), intent(in) :: sid, type, count
        character(*), intent(in) :: array, member
        integer(c_long_long), intent(in) :: offset
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_attr_write(sid, array, name, type, count, values, ierr)
        import
        integer(c_int), intent(in) :: sid, type
        character(*), intent(in) :: array, name
        integer(c_long_long), intent(in) :: count
        !GCC$ ATTRIBUTES NO_ARG_CHECK :: values
        !DEC$ ATTRIBUTES NO_ARG_CHECK :: values
        !DIR$ IGNORE_TKR values
        type(*) :: values(*)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_attr_read(sid, array, name, type, room, values, count)
        import
        integer(c_int), intent(in) :: sid, type
        character(*), intent(in) :: array, name
        integer(c_long_long), intent(in) :: room
        !GCC$ ATTRIBUTES NO_ARG_CHECK :: values
        !DEC$ ATTRIBUTES NO_ARG_CHECK :: values
        !DIR$ IGNORE_TKR values
        type(*) :: values(*)
        integer(c_long_long), intent(out) :: count
    end subroutine

    subroutine fsion_attr_write_text(sid, array, name, text, ierr)
        import
        integer(c_int), intent(in) :: sid
        character(*), intent(in) :: array, name, text
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_attr_read_text(sid, array, name, text, count)
        import
        integer(c_int), intent(in) :: sid
        character(*), intent(in) :: array, name
        character(*), intent(inout) :: text
        integer(c_long_long), intent(out) :: count
    end subroutine

    subroutine fsion_attr_count(sid, array, count)
        import
        integer(c_int), intent(in) :: sid
        character(*), intent(in) :: array
        integer(c_int), intent(out) :: count
    end subroutine

    subroutine fsion_attr_name(sid, array, index, name, type, ierr)
        import
        integer(c_int), intent(in) :: sid, index
        character(*), intent(in) :: array
        character(*), intent(out) :: name
        integer(c_int), intent(out) :: type, ierr
    end subroutine
end interface
