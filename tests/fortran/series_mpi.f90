! One rank's mistake fails a checkpoint on all, and nobody is left waiting. Needs 3 ranks.
program series_mpi
    use checks
    use sion_f90_mpi
    implicit none
    include 'mpif.h'

    integer, parameter :: int32 = sion_type_int32
    type(sion_box) :: column, row, bad
    integer :: rank, run, sid, values(3), ierr
    integer(i8) :: step

    call mpi_init(ierr)
    call mpi_comm_rank(mpi_comm_world, rank, ierr)
    column%ndims = 2
    column%shape(:2) = 3
    row = column
    column%start(2) = rank + 1
    column%count(:2) = [3, 1]
    row%start(1) = rank + 1
    row%count(:2) = [1, 3]

    call fsion_paropen_any_mpi('any.sion', 'bw,complete', mpi_comm_world, sid)
    call fsion_box_write(sid, 'u', int32, column, [1, 2, 3] + 10 * rank, ierr)
    call fsion_parclose(sid, ierr)
    call check(ierr == 1, 'the open for any ranks writes')
    call fsion_paropen_any_mpi('any.sion', 'br', mpi_comm_world, sid)
    if (rank == 1) then
        call fsion_coll_box_read(sid, 'u', int32, ierr=ierr)
    else
        call fsion_coll_box_read(sid, 'u', int32, row, values, ierr)
        call check(all(values == [1, 11, 21] + rank), 'columns come back as rows')
    end if
    call check(ierr == 1, 'a rank may want nothing')
    call fsion_parclose(sid, ierr)

    call fsion_series_open_mpi('ranks', 'keep=all', mpi_comm_world, run)
    do step = 1, 5
        call fsion_series_begin(run, step, sid)
        call fsion_box_write(sid, 'u', int32, column, [1, 2, 3] + 10 * rank, ierr)
        bad = column
        bad%start(1) = 0
        if (step == 5 .and. rank == 2) call fsion_box_write(sid, 'u', int32, bad, values, ierr)
        call fsion_series_end(run, sid, ierr)
        call check(ierr == merge(0, 1, step == 5), 'a refusal on one rank fails the end on all')
    end do
    call fsion_series_close(run, ierr)

    call fsion_series_open_mpi('ranks', 'keep=all', mpi_comm_world, run)
    do
        call fsion_series_restart(run, step, sid)
        call check(sid >= 0, 'a checkpoint is left')
        if (rank == 4 - step .and. step > 1) call fsion_reject(sid, 'it has a NaN', ierr)
        call fsion_coll_box_read(sid, 'u', int32, row, values, ierr)
        call fsion_series_end(run, sid, ierr)
        if (ierr == 1) exit
    end do
    call check(step == 1 .and. all(values == [1, 11, 21] + rank), 'all ranks fall back together')
    call fsion_series_close(run, ierr)

    call fsion_series_open_mpi('branch', 'restart=yes', mpi_comm_world, run)
    call fsion_series_restart(run, step, sid)
    call check(sid == -1, 'restart=yes demands a checkpoint')
    call fsion_series_close(run, ierr)

    call fsion_series_open_mpi('branch', 'from=ranks,lease=5s,overlaps=any  ', mpi_comm_world, run)
    bad = row
    if (rank == 1) bad%shape(1) = 4
    call fsion_series_restart(run, step, sid)
    call fsion_coll_box_read(sid, 'u', int32, bad, values, ierr)
    call fsion_series_end(run, sid, ierr)
    call fsion_series_restart(run, step, sid)
    call check(ierr == 0 .and. sid == -1, 'another shape on one rank stops all')
    call fsion_series_restart(run, step, sid)
    call fsion_coll_box_read(sid, 'u', int32, row, values, ierr)
    call fsion_series_end(run, sid, ierr)
    call check(ierr == 1 .and. step == 4, 'a new run starts from another')

    call fsion_series_begin(run, 5_i8, sid)
    call fsion_box_write(sid, 'u', int32, column, values, ierr)
    call fsion_box_write(sid, 'u', int32, row, [0, 0, 0] + rank, ierr)
    call fsion_series_end(run, sid, ierr)
    call check(ierr == 1, 'overlaps=any allows ranks to disagree')
    call fsion_series_close(run, ierr)
    call mpi_finalize(ierr)
end program
