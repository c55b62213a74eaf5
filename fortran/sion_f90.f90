! The constants, the serial opens, and the calls that work on every handle.
!
! These modules hold no code; the routines are the C functions in this folder. An argument
! of an open that is an input in one direction and an output in the other has no intent: INOUT
! would refuse constants, and IN would let the optimiser miss the output.
module sion_f90
    use, intrinsic :: iso_c_binding, only: c_int, c_long_long
    use sion_f90_buffers, only: &
        fsion_write, fsion_write_integer => fsion_write, &
        fsion_write_integer8 => fsion_write, fsion_write_real => fsion_write, &
        fsion_write_double_precision => fsion_write, fsion_write_complex => fsion_write, &
        fsion_write_logical => fsion_write, fsion_write_character => fsion_write
    use sion_f90_buffers, only: &
        fsion_fwrite => fsion_write, fsion_fwrite_integer => fsion_write, &
        fsion_fwrite_integer8 => fsion_write, fsion_fwrite_real => fsion_write, &
        fsion_fwrite_double_precision => fsion_write, fsion_fwrite_complex => fsion_write, &
        fsion_fwrite_logical => fsion_write, fsion_fwrite_character => fsion_write
    use sion_f90_buffers, only: &
        fsion_read, fsion_read_integer => fsion_read, &
        fsion_read_integer8 => fsion_read, fsion_read_real => fsion_read, &
        fsion_read_double_precision => fsion_read, fsion_read_complex => fsion_read, &
        fsion_read_logical => fsion_read, fsion_read_character => fsion_read
    use sion_f90_buffers, only: &
        fsion_fread => fsion_read, fsion_fread_integer => fsion_read, &
        fsion_fread_integer8 => fsion_read, fsion_fread_real => fsion_read, &
        fsion_fread_double_precision => fsion_read, fsion_fread_complex => fsion_read, &
        fsion_fread_logical => fsion_read, fsion_fread_character => fsion_read
    use sion_f90_buffers, only: &
        fsion_swap, fsion_swap_integer => fsion_swap, &
        fsion_swap_integer8 => fsion_swap, fsion_swap_real => fsion_swap, &
        fsion_swap_double_precision => fsion_swap, fsion_swap_complex => fsion_swap, &
        fsion_swap_logical => fsion_swap, fsion_swap_character => fsion_swap
    use sion_f90_buffers, only: sion_box, &
        fsion_open => fsion_checked_open, &
        fsion_ensure_free_space => fsion_checked_ensure_free_space, &
        fsion_truncate => fsion_checked_truncate, &
        fsion_seek => fsion_checked_seek, &
        fsion_get_chunksizes => fsion_checked_get_chunksizes, &
        fsion_get_globalranks => fsion_checked_get_globalranks, &
        fsion_get_mapping => fsion_checked_get_mapping, &
        fsion_array_write => fsion_checked_array_write, &
        fsion_list_write => fsion_checked_list_write, &
        fsion_array_inquire => fsion_checked_array_inquire, &
        fsion_array_read => fsion_checked_array_read, &
        fsion_split => fsion_checked_split, &
        fsion_box_write => fsion_checked_box_write, &
        fsion_box_read => fsion_checked_box_read, &
        fsion_coll_box_read => fsion_checked_coll_box_read, &
        fsion_box_count => fsion_checked_box_count, &
        fsion_box_inquire => fsion_checked_box_inquire, &
        fsion_record_member => fsion_checked_record_member, &
        fsion_attr_write => fsion_checked_attr_write, &
        fsion_attr_read => fsion_checked_attr_read, &
        fsion_attr_read_text => fsion_checked_attr_read_text, &
        fsion_series_restart => fsion_checked_series_restart, &
        fsion_series_begin => fsion_checked_series_begin
    implicit none
    private :: c_int, c_long_long

    include 'sion_f77.h'
    include 'arrays.inc'
    include 'resilience.inc'

    interface
        subroutine fsion_open_rank(fname, file_mode, chunksize, fsblksize, rank, sid)
            import
            character(*), intent(in) :: fname, file_mode
            integer(c_long_long) :: chunksize
            integer(c_int) :: fsblksize
            integer(c_int), intent(in) :: rank
            integer(c_int), intent(out) :: sid
        end subroutine

        subroutine fsion_close(sid, ierr)
            import
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: ierr
        end subroutine

        subroutine fsion_flush(sid, ierr)
            import
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: ierr
        end subroutine

        subroutine fsion_feof(sid, eof)
            import
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: eof
        end subroutine

        function fsion_bytes_avail_in_block(sid)
            import
            integer(c_int), intent(in) :: sid
            integer(c_long_long) :: fsion_bytes_avail_in_block
        end function

        function fsion_get_position(sid)
            import
            integer(c_int), intent(in) :: sid
            integer(c_long_long) :: fsion_get_position
        end function

        subroutine fsion_get_bytes_written(sid, bytes)
            import
            integer(c_int), intent(in) :: sid
            integer(c_long_long), intent(out) :: bytes
        end subroutine

        subroutine fsion_get_bytes_read(sid, bytes)
            import
            integer(c_int), intent(in) :: sid
            integer(c_long_long), intent(out) :: bytes
        end subroutine

        subroutine fsion_get_fileno(sid, filenumber)
            import
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: filenumber
        end subroutine

        subroutine fsion_endianness_swap_needed(sid, needed)
            import
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: needed
        end subroutine

        subroutine fsion_get_endianness(endianness)
            import
            integer(c_int), intent(out) :: endianness
        end subroutine

        subroutine fsion_get_file_endianness(sid, endianness)
            import
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: endianness
        end subroutine

        subroutine fsion_get_mapping_spec(sid, mapping_size, numfiles, ierr)
            import
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: mapping_size, numfiles, ierr
        end subroutine

        subroutine fsion_get_locations(sid, ntasks, maxblocks, globalskip, start_of_varheader, &
                                       sion_localsizes, sion_globalranks, sion_chunkcount, &
                                       sion_chunksizes, ierr)
            import
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: ntasks, maxblocks, ierr
            integer(c_long_long), intent(out) :: globalskip, start_of_varheader
            integer(c_long_long), intent(out) :: sion_localsizes, sion_globalranks
            integer(c_long_long), intent(out) :: sion_chunkcount, sion_chunksizes
        end subroutine

        subroutine fsion_get_current_locations(sid, ntasks, sion_currentpos, sion_currentblocknr, &
                                               ierr)
            import
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: ntasks, ierr
            integer(c_long_long), intent(out) :: sion_currentpos, sion_currentblocknr
        end subroutine
    end interface

    procedure(fsion_get_endianness) :: fsion_get_endianess
    procedure(fsion_get_file_endianness) :: fsion_get_file_endianess
end module
