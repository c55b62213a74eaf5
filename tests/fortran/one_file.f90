! One container with one stream, for tests that write it and read it back.
module one_file
    use checks
    use sion_f90
    implicit none
    private
    public :: chunk_size, sid, ierr, open_with, close_and_read

    integer(i8) :: chunk_size = 1000000
    integer :: sid, ierr

contains

    subroutine open_with(mode)
        character(*), intent(in) :: mode

        call fsion_open('one.sion', mode, 1, 1, chunk_size, 512, 0, sid)
        call check(sid >= 0, 'the open succeeds')
    end subroutine

    subroutine close_and_read
        call fsion_close(sid, ierr)
        call check(ierr == 1, 'the writes succeed')
        call open_with('br')
    end subroutine
end module
