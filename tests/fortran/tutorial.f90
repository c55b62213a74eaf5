! Like the programs of the SIONlib 1.3.7 tutorial: implicit interfaces, and default integers as
! counts. Each count has a neighbour that would spoil it, or be spoilt, in an 8-byte access.
program tutorial
    use checks
    implicit none
    include 'mpif.h'

    integer, volatile :: size(2) = [4, -1], nitems(2) = [100, -1], rc(2) = [0, 77]
    integer :: rank, sid, i, ierr, data(100), copy(100)
    character(5) :: word

    call mpi_init(ierr)
    call mpi_comm_rank(mpi_comm_world, rank, ierr)
    data = [(rank + i, i = 1, 100)]

    call open('bw')
    call fsion_write(data, size(1), nitems(1), sid, rc(1))
    call check(all(rc == [100, 77]), 'a write takes and stores 4 bytes')
    call fsion_coll_fwrite_mpi_character('hello', 1, 5, sid, rc(1))
    call check(all(rc == [5, 77]), 'so does a collective one')
    call through_the_module(sid)
    call fsion_parclose_mpi(sid, ierr)

    call open('br')
    call fsion_read(copy, size(1), nitems(1), sid, rc(1))
    call check(all(rc == [100, 77]) .and. all(copy == data), 'a read takes and stores 4 bytes')
    call fsion_coll_fread_mpi(word, 1, 5, sid, rc(1))
    call check(all(rc == [5, 77]) .and. word == 'hello', 'so does a collective one')
    call fsion_parclose_mpi(sid, ierr)
    call check(ierr == 1, 'closes')
    call mpi_finalize(ierr)

contains

    subroutine open(mode)
        character(*), intent(in) :: mode
        character(255) :: newfname
        integer :: never_set
        call fsion_paropen_mpi('tutorial.sion', mode, 1, mpi_comm_world, never_set, 1024_i8, 1024, &
                               rank, newfname, sid)
        call check(sid >= 0, 'opens')
    end subroutine

    subroutine through_the_module(sid)
        use sion_f90, only: put => fsion_fwrite
        integer, intent(in) :: sid
        integer(i8) :: rc
        rc = -1
        call put('!', 1_i8, 1_i8, sid, rc)
        call check(rc == 1, 'the modules keep their 8-byte counts under --for')
    end subroutine
end program
