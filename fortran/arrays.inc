! Arrays and attributes, as far as they are not in buffers.in. A part of the module sion_f90.

interface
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

    subroutine fsion_attr_write_text(sid, array, name, text, ierr)
        import
        integer(c_int), intent(in) :: sid
        character(*), intent(in) :: array, name, text
        integer(c_int), intent(out) :: ierr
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
