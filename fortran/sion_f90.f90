! The constants, the serial opens, and the calls that work on every handle.
!
! The modules hold no code; the routines are the C functions in this folder. An argument
! of an open that is an input in one direction and an output in the other has no intent: INOUT
! would refuse constants, and IN would let the optimiser miss the output. The directives, which
! sion_f90_transfers explains, let an array argument be a scalar, a first element or a whole array.
module sion_f90
    use, intrinsic :: iso_c_binding, only: c_char, c_int, c_long_long
    use sion_f90_transfers, only: &
        fsion_write, fsion_write_integer => fsion_write, &
        fsion_write_integer8 => fsion_write, fsion_write_real => fsion_write, &
        fsion_write_double_precision => fsion_write, fsion_write_complex => fsion_write, &
        fsion_write_logical => fsion_write, fsion_write_character => fsion_write
    use sion_f90_transfers, only: &
        fsion_fwrite => fsion_write, fsion_fwrite_integer => fsion_write, &
        fsion_fwrite_integer8 => fsion_write, fsion_fwrite_real => fsion_write, &
        fsion_fwrite_double_precision => fsion_write, fsion_fwrite_complex => fsion_write, &
        fsion_fwrite_logical => fsion_write, fsion_fwrite_character => fsion_write
    use sion_f90_transfers, only: &
        fsion_read, fsion_read_integer => fsion_read, &
        fsion_read_integer8 => fsion_read, fsion_read_real => fsion_read, &
        fsion_read_double_precision => fsion_read, fsion_read_complex => fsion_read, &
        fsion_read_logical => fsion_read, fsion_read_character => fsion_read
    use sion_f90_transfers, only: &
        fsion_fread => fsion_read, fsion_fread_integer => fsion_read, &
        fsion_fread_integer8 => fsion_read, fsion_fread_real => fsion_read, &
        fsion_fread_double_precision => fsion_read, fsion_fread_complex => fsion_read, &
        fsion_fread_logical => fsion_read, fsion_fread_character => fsion_read
    use sion_f90_transfers, only: &
        fsion_swap, fsion_swap_integer => fsion_swap, &
        fsion_swap_integer8 => fsion_swap, fsion_swap_real => fsion_swap, &
        fsion_swap_double_precision => fsion_swap, fsion_swap_complex => fsion_swap, &
        fsion_swap_logical => fsion_swap, fsion_swap_character => fsion_swap
    implicit none
    private :: c_char, c_int, c_long_long

    include 'sion_f77.h'
    include 'arrays.inc'
    include 'resilience.inc'
    include 'sections.inc' ! section_calls.inc, or nothing

    interface
        subroutine fsion_open(fname, file_mode, ntasks, nfiles, chunksizes, fsblksize, &
                              globalranks, sid)
            import
            character(*), intent(in) :: fname, file_mode
            integer(c_int) :: ntasks, nfiles, fsblksize
            !GCC$ ATTRIBUTES NO_ARG_CHECK :: chunksizes, globalranks
            !DEC$ ATTRIBUTES NO_ARG_CHECK :: chunksizes, globalranks
            !DIR$ IGNORE_TKR chunksizes, globalranks
            integer(c_long_long) :: chunksizes(*)
            integer(c_int) :: globalranks(*)
            integer(c_int), intent(out) :: sid
        end subroutine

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

        subroutine fsion_ensure_free_space(sid, bytes, ierr)
            import
            integer(c_int), intent(in) :: sid
            integer(c_long_long), intent(in) :: bytes
            integer(c_int), intent(out) :: ierr
        end subroutine

        subroutine fsion_truncate(sid, length, ierr)
            import
            integer(c_int), intent(in) :: sid
            integer(c_long_long), intent(in) :: length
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

        subroutine fsion_seek(sid, rank, currentblocknr, posinblk, ierr)
            import
            integer(c_int), intent(in) :: sid, rank, currentblocknr
            integer(c_long_long), intent(in) :: posinblk
            integer(c_int), intent(out) :: ierr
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

        subroutine fsion_get_chunksizes(sid, chunksizes, ierr)
            import
            integer(c_int), intent(in) :: sid
            !GCC$ ATTRIBUTES NO_ARG_CHECK :: chunksizes
            !DEC$ ATTRIBUTES NO_ARG_CHECK :: chunksizes
            !DIR$ IGNORE_TKR chunksizes
            integer(c_long_long) :: chunksizes(*)
            integer(c_int), intent(out) :: ierr
        end subroutine

        subroutine fsion_get_globalranks(sid, globalranks, ierr)
            import
            integer(c_int), intent(in) :: sid
            !GCC$ ATTRIBUTES NO_ARG_CHECK :: globalranks
            !DEC$ ATTRIBUTES NO_ARG_CHECK :: globalranks
            !DIR$ IGNORE_TKR globalranks
            integer(c_int) :: globalranks(*)
            integer(c_int), intent(out) :: ierr
        end subroutine

        subroutine fsion_get_mapping_spec(sid, mapping_size, numfiles, ierr)
            import
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: mapping_size, numfiles, ierr
        end subroutine

        subroutine fsion_get_mapping(sid, mapping, ierr)
            import
            integer(c_int), intent(in) :: sid
            !GCC$ ATTRIBUTES NO_ARG_CHECK :: mapping
            !DEC$ ATTRIBUTES NO_ARG_CHECK :: mapping
            !DIR$ IGNORE_TKR mapping
            integer(c_int) :: mapping(*)
            integer(c_int), intent(out) :: ierr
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
