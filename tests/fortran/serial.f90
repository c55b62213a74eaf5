! The module sion_f90, without MPI or OpenMP.
program serial
    use, intrinsic :: iso_c_binding
    use checks
    use sion_f90
    implicit none

    integer :: sid, ierr

    call every_type_and_shape_comes_back()
    call constants_and_padded_strings_open_a_container()
    call tables_describe_the_container()
    call seeking_moves_the_cursor()
    call swap_reverses_each_item()
    call the_descriptor_reaches_the_stream('br')
    call the_descriptor_reaches_the_stream('br,posix')
    call negative_counts_move_nothing()
    call failures_are_reported()

contains

    subroutine create(name, mode)
        character(*), intent(in) :: name, mode
        call fsion_open(name, mode, 1, 1, 4096_i8, 512, 0, sid)
        call check(sid >= 0, 'creates ' // name)
    end subroutine

    subroutine open_rank(name, mode, rank)
        character(*), intent(in) :: name, mode
        integer, intent(in) :: rank
        integer(i8) :: chunksize
        integer :: fsblksize
        call fsion_open_rank(name, mode, chunksize, fsblksize, rank, sid)
        call check(sid >= 0 .and. fsblksize == 512, 'opens ' // name)
    end subroutine

    subroutine finish()
        call fsion_close(sid, ierr)
        call check(ierr == sion_success, 'closes')
    end subroutine

    subroutine every_type_and_shape_comes_back()
        type :: particle
            real :: position(3)
            integer :: id
        end type
        integer :: i, rc, image(3, 4), copy(3, 4)
        integer(i8) :: rc8
        integer(c_int8_t) :: tiny(2)
        integer(c_int16_t) :: short
        complex(c_double) :: z
        logical :: flag
        character(5) :: word
        type(particle) :: atom

        image = reshape([(i, i = 1, 12)], shape(image))
        call create('types.sion', 'bw')
        call fsion_write(image, 4, 12, sid, rc)
        call check(rc == 12, 'default integers count items')
        call fsion_fwrite(image(1, 2), 4_i8, 9_i8, sid, rc8)
        call check(rc8 == 9, '8-byte integers count items')
        call fsion_write(image(2, :), 4, 4, sid, rc)
        call fsion_write([-1_c_int8_t, 2_c_int8_t], 1, 2, sid, rc)
        call fsion_write(7_c_int16_t * 3_c_int16_t, 2, 1, sid, rc)
        call fsion_write((1.0_c_double, -2.0_c_double), 16, 1, sid, rc)
        call fsion_fwrite_logical(.true., 4_i8, 1_i8, sid, rc8)
        call fsion_write_character(sid=sid, rc=rc8, nitems=5_i8, size=1_i8, data='hel' // 'lo')
        call fsion_write(particle([1, 2, 3], 42), 16, 1, sid, rc)
        call finish()

        call open_rank('types.sion', 'br', 0)
        call fsion_read(copy, 4, 12, sid, rc)
        call check(rc == 12 .and. all(copy == image), 'a whole array comes back')
        copy = 0
        call fsion_fread_integer(copy(1, 2), 4_i8, 9_i8, sid, rc8)
        call check(all(copy(:, 2:) == image(:, 2:)), 'an element stands for what follows it')
        call fsion_read(copy(3, :), 4, 4, sid, rc)
        call check(all(copy(3, :) == image(2, :)), 'a section with a stride comes back')
        call fsion_read(tiny, 1, 2, sid, rc)
        call fsion_read(short, 2, 1, sid, rc)
        call fsion_read(z, 16, 1, sid, rc)
        call check(all(tiny == [-1, 2]) .and. short == 21 .and. nint(z%im) == -2, 'odd kinds')
        call fsion_fread(flag, 4, 1, sid, rc)
        call fsion_read(word, 1, 5, sid, rc)
        call fsion_read(atom, 16, 2, sid, rc)
        call check(flag .and. word == 'hello' .and. atom%id == 42, 'other types come back')
        call check(rc == 1, 'a read is short at the end')
        call finish()
    end subroutine

    ! Leaves three tasks in two files; task t holds the integers 1 to 100 (t + 1).
    subroutine constants_and_padded_strings_open_a_container()
        character(40), parameter :: name = 'three.sion', mode = 'w'
        integer :: task, i, rc, fsblksize

        call fsion_open(name, mode, 3, 2, [500_i8, 512_i8, 1000_i8], 512, [7, 8, 9], sid)
        call check(sid >= 0, 'a writer passes constants')
        do task = 0, 2
            call fsion_seek(sid, task, sion_current_blk, sion_current_pos, ierr)
            call check(ierr == sion_success, 'a writer changes streams')
            do i = 1, 100 * (task + 1)
                call fsion_write(i, 4, 1, sid, rc)
            end do
        end do
        call finish()

        call fsion_open('three.sion' // c_null_char, 'r ', 3, 2, 0_i8, 512, 0, sid)
        call check(sid >= 0, 'a reader passes constants that are right')
        call finish()

        fsblksize = -1
        call fsion_open('detected.sion', 'posix,wb', 1, 1, 1_i8, fsblksize, 0, sid)
        call check(sid >= 0 .and. fsblksize > 0, 'the detected block size comes back')
        call finish()
    end subroutine

    function table_at(address) result(table)
        integer(i8), intent(in) :: address
        integer(i8) :: table(3)
        integer(i8), pointer :: entries(:)
        call c_f_pointer(transfer(address, c_null_ptr), entries, [3])
        table = entries
    end function

    subroutine tables_describe_the_container()
        integer :: ntasks, nfiles, fsblksize, maxblocks, labels(3), mapping(2, 3)
        integer(i8) :: sizes(3), skip, start, at(4), position

        sizes = -5
        labels = -5
        call fsion_open('three.sion', 'rb', ntasks, nfiles, sizes(1), fsblksize, labels(1), sid)
        call check(ntasks == 3 .and. nfiles == 2 .and. fsblksize == 512, 'a reader gets the counts')
        call check(all(sizes == -5) .and. all(labels == -5), 'but its arrays are left alone')
        call fsion_get_chunksizes(sid, sizes, ierr)
        call check(ierr == 1 .and. all(sizes == [512, 512, 1024]), 'chunk sizes')
        call fsion_get_globalranks(sid, labels(1), ierr)
        call check(ierr == 1 .and. all(labels == [7, 8, 9]), 'global ranks')
        call fsion_get_mapping_spec(sid, ntasks, nfiles, ierr)
        call check(ierr == 1 .and. ntasks == 3 .and. nfiles == 2, 'size of the mapping')
        call fsion_get_mapping(sid, mapping, ierr)
        call check(ierr == 1 .and. all([mapping] == [0, 0, 1, 0, 1, 1]), 'mapping')

        call fsion_get_locations(sid, ntasks, maxblocks, skip, start, at(1), at(2), at(3), &
                                 at(4), ierr)
        call check(ierr == 1 .and. maxblocks == 2 .and. skip == 512 .and. start > 0, 'locations')
        call check(all(table_at(at(1)) == sizes), 'address of the chunk sizes')
        call check(all(table_at(at(2)) == labels), 'address of the global ranks')
        call check(all(table_at(at(3)) == [1, 2, 2]), 'address of the chunk counts')
        call check(all(table_at(at(4)) == [400, 512, 1024]), 'address of the fills')
        call fsion_seek(sid, 2, 1, 4_i8, ierr)
        position = fsion_get_position(sid)
        call fsion_get_current_locations(sid, ntasks, at(1), at(2), ierr)
        sizes = table_at(at(1))
        call check(sizes(3) == position, 'address of the positions')
        call check(all(table_at(at(2)) == [0, 0, 1]), 'address of the current chunks')
        call finish()

        call fsion_open('types.sion', 'rb', ntasks, nfiles, sizes, fsblksize, labels, sid)
        call fsion_get_mapping_spec(sid, ntasks, nfiles, ierr)
        call check(ierr == 1 .and. ntasks == -1 .and. nfiles == 1, 'one file has no mapping')
        call fsion_get_mapping(sid, mapping, ierr)
        call check(ierr == -1, 'so there is none to fetch')
        call finish()
    end subroutine

    subroutine seeking_moves_the_cursor()
        integer :: value, rc, eof

        call open_rank('three.sion', 'r', 1)
        call fsion_seek(sid, sion_current_rank, sion_absolute_pos, 4_i8 * 199, ierr)
        call fsion_feof(sid, eof)
        call check(ierr == 1 .and. eof == 0, 'one value remains')
        call check(fsion_bytes_avail_in_block(sid) == 4, 'of four bytes')
        call fsion_read(value, 4, 1, sid, rc)
        call fsion_feof(sid, eof)
        call check(value == 200 .and. eof == 1, 'and it is the last')
        call fsion_seek(sid, sion_current_rank, 5, 0_i8, ierr)
        call check(ierr == 0, 'a chunk that does not exist is refused')
        call finish()
    end subroutine

    subroutine swap_reverses_each_item()
        character(4) :: text, copy
        integer :: host, declared, needed, rc

        text = 'abcd'
        call fsion_swap(copy, text, 2, 2, 0, rc)
        call check(rc == 1 .and. copy == 'abcd', 'without the flag it copies')
        call fsion_swap_character(text, text, 2, 2, 1, rc)
        call check(text == 'badc', 'with it, it swaps, in place too')

        call create('big.sion', 'bw,endianness=big')
        call fsion_get_endianness(host)
        call check(host == merge(0, 1, transfer(1, 'a') == achar(1)), 'the order of the host')
        call fsion_get_file_endianess(sid, declared)
        call fsion_endianness_swap_needed(sid, needed)
        call check(declared == 1 .and. needed == 1 - host, 'the order of the file')
        call finish()
    end subroutine

    subroutine the_descriptor_reaches_the_stream(mode)
        character(*), intent(in) :: mode
        interface
            integer(c_long) function pread(descriptor, data, bytes, offset) bind(c)
                import
                integer(c_int), value :: descriptor
                integer(c_int) :: data
                integer(c_long), value :: bytes, offset
            end function
        end interface
        integer :: descriptor, value

        call open_rank('three.sion', mode, 2)
        call fsion_get_fileno(sid, descriptor)
        value = 0
        call check(pread(descriptor, value, 4_c_long, fsion_get_position(sid) + 8) == 4, mode)
        call check(value == 3, 'the descriptor is that of the physical file')
        call finish()
    end subroutine

    subroutine negative_counts_move_nothing()
        integer :: buffer(100), rc

        buffer = 0
        call open_rank('three.sion', 'r', 0)
        call fsion_read(buffer, 1, -1, sid, rc)
        call check(rc == 0 .and. all(buffer == 0), 'a negative count is refused')
        call finish()
    end subroutine

    subroutine failures_are_reported()
        integer(i8) :: size
        integer :: label, nfiles

        call fsion_open('absent.sion', 'br', 1, 1, size, 1, label, sid)
        call check(sid == -1, 'a failed open gives -1 and stores nothing else')
        call fsion_close(sid, ierr)
        call check(ierr == 0, 'a bad handle does not close')
        call fsion_get_chunksizes(sid, size, ierr)
        call check(ierr == -1, 'it has no chunk sizes')
        call fsion_get_globalranks(sid, label, ierr)
        call check(ierr == -1, 'no global ranks')
        call fsion_get_mapping_spec(sid, label, nfiles, ierr)
        call check(ierr == -1, 'no mapping')
        call fsion_get_fileno(sid, label)
        call check(label == -1, 'and no descriptor')
    end subroutine
end program
