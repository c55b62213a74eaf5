! Mistaken indices are refused. serial.sh checks that the messages are in Fortran's terms.
program indices
    use checks
    use sion_f90
    implicit none

    integer(i8), parameter :: extents(2) = [3, 5], ones(2) = 1
    integer :: field(3, 5), sid, ierr
    character(8) :: name

    field = 7
    call fsion_open('indices.sion', 'bw,keyval', 1, 1, 4096_i8, 512, 0, sid)
    call put([0_i8, 1_i8], ones, 0)
    call put([1_i8, -3_i8], ones, 0)
    call put([3_i8, 1_i8], [2_i8, 1_i8], 0)
    call put([4_i8, 1_i8], [0_i8, 5_i8], 1)
    call put(ones, extents, 1)
    call fsion_close(sid, ierr)

    call fsion_open('indices.sion', 'br', 1, 1, 0_i8, 512, 0, sid)
    call get([1_i8, 0_i8], ones, ones, 0)
    call get([1_i8, 2_i8], [1_i8, 2_i8], [1_i8, 3_i8], 0)
    call get(ones, ones, [-1_i8, 1_i8], 0)
    call get(ones, [1_i8, 0_i8], ones, 0)
    call get(ones, [2_i8, 2_i8], [2_i8, 3_i8], 1)
    call fsion_array_name(sid, 0, name, ierr)
    call check(ierr == 0, 'there is no array 0')
    call fsion_array_name(sid, 2, name, ierr)
    call check(ierr == 0, 'and none after the last')
    call fsion_close(sid, ierr)
    call check(ierr == 1, 'mistakes do a reader no harm')

contains

    subroutine put(start, count, expected)
        integer(i8), intent(in) :: start(2), count(2)
        integer, intent(in) :: expected
        call fsion_array_write(sid, 'T', sion_type_int32, 2, extents, start, count, field, ierr)
        call check(ierr == expected, 'a write is refused if, and only if, it does not fit')
    end subroutine

    subroutine get(start, stride, count, expected)
        integer(i8), intent(in) :: start(2), stride(2), count(2)
        integer, intent(in) :: expected
        call fsion_array_read(sid, 'T', start, stride, count, data=field, ierr=ierr)
        call check(ierr == expected, 'a read is refused if, and only if, it does not fit')
    end subroutine
end program
