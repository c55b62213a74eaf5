! Arrays and lists in Fortran's index order, exchanged with arrays.c.
program arrays
    use sion_f90_mpi
    use checks
    implicit none
    include 'mpif.h'

    integer(i8), parameter :: nx = 4, ny = 7
    integer :: field(nx, ny), corners(2, 4), list(3), rank, ranks, sid, ierr, i, j, type, ndims
    integer(i8) :: first, columns, found(sion_max_dims)
    character(16) :: name

    call mpi_init(ierr)
    call mpi_comm_rank(mpi_comm_world, rank, ierr)
    call mpi_comm_size(mpi_comm_world, ranks, ierr)
    field = reshape([((10*i + j, i=1, int(nx)), j=1, int(ny))], shape(field))

    call fsion_paropen_any_mpi('from-c ', 'br', mpi_comm_world, sid)
    call fsion_array_inquire(sid, 'T  ', type, ndims, found, ierr)
    call check(ierr == 1 .and. type == sion_type_int32 .and. ndims == 2, 'type and rank')
    call check(all(found(:2) == [nx, ny]), 'the shape is reversed')
    call fsion_array_read(sid, 'T', [1_i8, 2_i8], [3_i8, 4_i8], [2_i8, 2_i8], [1_i8, 2_i8], &
                          corners, ierr)
    call check(ierr == 1 .and. all(corners == field([1, 4], [2, 3, 6, 7])), 'a hyperslab')
    call fsion_array_read(sid, 'T', [0_i8, 1_i8], count=[1_i8, 1_i8], data=corners, ierr=ierr)
    call check(ierr == 0, 'there is no index 0')
    call fsion_parclose(sid, ierr)
    call check(ierr == 1, 'the reader closes')

    call open_for('bw,keyval=inline')
    call fsion_list_write(sid, 'dropped', sion_type_int32, 1_i8, rank, ierr)
    call fsion_parclose_mpi(sid, ierr)

    call open_for('ba,keyval=inline')
    call fsion_truncate(sid, 0_i8, ierr)
    call check(ierr == 1, 'a stream is cut')
    call fsion_split(ny, ranks, rank, first, columns, ierr)
    call fsion_array_write(sid, 'T', sion_type_int32, 2, [nx, ny], [1_i8, first], [nx, columns], &
                           field(1, first), ierr)
    call check(ierr == 1, 'a box is written')
    call fsion_list_write(sid, 'ranks', sion_type_int32, 1_i8, rank, ierr)
    call fsion_parclose_mpi(sid, ierr)
    call fsion_wait_staged_mpi(mpi_comm_world, ierr)
    call check(ierr == 1, 'nothing is left to wait for')

    call fsion_paropen_any_mpi('from-fortran', 'br', mpi_comm_world, sid)
    call fsion_array_count(sid, i)
    call fsion_array_name(sid, 2, name, ierr)
    call check(i == 2 .and. ierr == 1 .and. name == 'ranks', 'names count from 1')
    call fsion_array_read(sid, name, [1_i8], count=[3_i8], data=list, ierr=ierr)
    call check(ierr == 1 .and. all(list == [0, 1, 2]), 'a list is in task order')
    call fsion_parclose(sid, ierr)
    call mpi_finalize(ierr)

contains

    subroutine open_for(mode)
        character(*), intent(in) :: mode
        integer :: block

        block = -1
        call fsion_paropen_mpi('from-fortran', mode, 1, mpi_comm_world, mpi_comm_world, 4096_i8, &
                               block, rank, name, sid)
        call check(sid >= 0, 'the writer opens')
    end subroutine
end program
