! The calls that take a section as it lies in memory. A part of the module sion_f90.
!
! They have names of their own because a dummy of assumed rank does not take all that the other
! calls do: not a TYPE(*) scalar or array of assumed size, as a program's own wrapper would pass on.

interface fsion_write_section
    subroutine fsion_write_section4(data, size, nitems, sid, rc) &
            bind(c, name='_sion_fortran_write_section4')
        import
        type(*), intent(in) :: data(..)
        integer(c_int), intent(in) :: size, nitems
        integer(c_int), intent(in) :: sid
        integer(c_int), intent(out) :: rc
    end subroutine

    subroutine fsion_write_section8(data, size, nitems, sid, rc) &
            bind(c, name='_sion_fortran_write_section8')
        import
        type(*), intent(in) :: data(..)
        integer(c_long_long), intent(in) :: size, nitems
        integer(c_int), intent(in) :: sid
        integer(c_long_long), intent(out) :: rc
    end subroutine
end interface

interface fsion_read_section
    subroutine fsion_read_section4(data, size, nitems, sid, rc) &
            bind(c, name='_sion_fortran_read_section4')
        import
        type(*), intent(inout) :: data(..)
        integer(c_int), intent(in) :: size, nitems
        integer(c_int), intent(in) :: sid
        integer(c_int), intent(out) :: rc
    end subroutine

    subroutine fsion_read_section8(data, size, nitems, sid, rc) &
            bind(c, name='_sion_fortran_read_section8')
        import
        type(*), intent(inout) :: data(..)
        integer(c_long_long), intent(in) :: size, nitems
        integer(c_int), intent(in) :: sid
        integer(c_long_long), intent(out) :: rc
    end subroutine
end interface

interface
    subroutine fsion_array_write_section(sid, name, type, ndims, shape, start, count, data, ierr) &
            bind(c, name='_sion_fortran_array_write_section')
        import
        integer(c_int), intent(in) :: sid, type, ndims
        character(*, c_char), intent(in) :: name
        integer(c_long_long), intent(in) :: shape(*), start(*), count(*)
        type(*), intent(in) :: data(..)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_array_read_section(sid, name, start, stride, count, block, data, ierr) &
            bind(c, name='_sion_fortran_array_read_section')
        import
        integer(c_int), intent(in) :: sid
        character(*, c_char), intent(in) :: name
        integer(c_long_long), intent(in) :: start(*), count(*)
        integer(c_long_long), intent(in), optional :: stride(*), block(*)
        type(*), intent(inout) :: data(..)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_list_write_section(sid, name, type, count, data, ierr) &
            bind(c, name='_sion_fortran_list_write_section')
        import
        integer(c_int), intent(in) :: sid, type
        character(*, c_char), intent(in) :: name
        integer(c_long_long), intent(in) :: count
        type(*), intent(in) :: data(..)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_box_write_section(sid, name, type, box, data, ierr) &
            bind(c, name='_sion_fortran_box_write_section')
        import
        integer(c_int), intent(in) :: sid, type
        character(*, c_char), intent(in) :: name
        type(sion_box), intent(in) :: box
        type(*), intent(in) :: data(..)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_box_read_section(sid, name, type, box, data, ierr) &
            bind(c, name='_sion_fortran_box_read_section')
        import
        integer(c_int), intent(in) :: sid, type
        character(*, c_char), intent(in) :: name
        type(sion_box), intent(in) :: box
        type(*), intent(inout) :: data(..)
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_coll_box_read_section(sid, name, type, box, data, ierr) &
            bind(c, name='_sion_fortran_coll_box_read_section')
        import
        integer(c_int), intent(in) :: sid, type
        character(*, c_char), intent(in) :: name
        type(sion_box), intent(in), optional :: box
        type(*), intent(inout), optional :: data(..)
        integer(c_int), intent(out) :: ierr
    end subroutine
end interface
