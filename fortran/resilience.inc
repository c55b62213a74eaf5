! Series of checkpoints, errors, and the care of containers. A part of the module sion_f90.

! What the header of a physical file says. resilience.c has the same layout.
type, bind(c) :: sion_file_info
    integer(c_long_long) :: flag1, flag2, data_bytes, covered_bytes
    integer(c_int) :: format, library_version, patch_level, filenumber
    integer(c_int) :: big_endian, has_checksums, repaired, unclosed
end type

interface
    subroutine fsion_series_open(folder, mode, series)
        import
        character(*), intent(in) :: folder, mode
        integer(c_int), intent(out) :: series
    end subroutine

    subroutine fsion_series_due(series, due)
        import
        integer(c_int), intent(in) :: series
        integer(c_int), intent(out) :: due
    end subroutine

    subroutine fsion_series_end(series, sid, ierr)
        import
        integer(c_int), intent(in) :: series, sid
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_series_close(series, ierr)
        import
        integer(c_int), intent(in) :: series
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_last_error(message)
        character(*), intent(out) :: message
    end subroutine

    subroutine fsion_last_cause(cause)
        import
        integer(c_int), intent(out) :: cause
    end subroutine

    subroutine fsion_reject(sid, reason, ierr)
        import
        integer(c_int), intent(in) :: sid
        character(*), intent(in) :: reason
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_remove(fname, ierr)
        import
        character(*), intent(in) :: fname
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_repair(fname, mode, repaired)
        import
        character(*), intent(in) :: fname, mode
        integer(c_int), intent(out) :: repaired
    end subroutine

    subroutine fsion_verify(sid, ierr)
        import
        integer(c_int), intent(in) :: sid
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_get_file_info(sid, index, path, prefix, info, ierr)
        import
        integer(c_int), intent(in) :: sid, index
        character(*), intent(out) :: path, prefix
        type(sion_file_info), intent(out) :: info
        integer(c_int), intent(out) :: ierr
    end subroutine

    subroutine fsion_set_router(route, ierr)
        import
        external :: route ! (name, path, ierror), with whatever intents
        optional :: route
        integer(c_int), intent(out) :: ierr
    end subroutine
end interface
