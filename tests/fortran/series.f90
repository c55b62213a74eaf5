! A series of one process, with boxes and attributes; and the calls that care for containers.
program series
    use checks
    use sion_f90
    implicit none

    integer, parameter :: int32 = sion_type_int32
    integer :: field(0:3, 0:4, 0:5), run, sid, ierr, i
    type(sion_box) :: box
    integer(i8) :: step, count
    external :: route

    field = reshape([(i, i = 1, size(field))], shape(field))
    box%ndims = 3
    box%shape(:3) = [2, 3, 4]
    box%count(:3) = [2, 3, 4]
    box%memory_shape(:3) = shape(field)
    box%memory_start(:3) = 2

    call write_checkpoints()
    call refusals_reject_a_restart()
    call read_checkpoint()
    call branch_off()
    call care_for_a_container()

contains

    subroutine expect_failure(words)
        character(*), intent(in) :: words
        character(400) :: message

        call fsion_last_error(message)
        call check(ierr == 0 .and. index(message, words) > 0, words // ', not ' // trim(message))
    end subroutine

    subroutine end_rejected(words)
        character(*), intent(in) :: words
        integer :: cause

        call fsion_series_end(run, sid, ierr)
        call expect_failure(words)
        call fsion_last_cause(cause)
        call check(cause == sion_cause_rejected, 'the cause is a rejection: ' // words)
    end subroutine

    subroutine write_refused(bad, words)
        type(sion_box), intent(in) :: bad
        character(*), intent(in) :: words

        call fsion_series_begin(run, 2_i8, sid)
        call fsion_box_write(sid, 'u', int32, bad, field, ierr)
        call expect_failure(words)
        call end_rejected(words)
    end subroutine

    subroutine write_checkpoints()
        type(sion_box) :: patch, bad
        integer :: due

        call fsion_series_open('run  ', 'keep=all  ', run)
        step = 7
        call fsion_series_restart(run, step, sid)
        call check(sid == sion_series_empty .and. step == 7, 'a new series is empty')
        call fsion_series_due(run, due)
        call check(due == sion_due_not, 'nothing is due without a reason')

        call fsion_series_begin(run, 1_i8, sid)
        call fsion_box_write(sid, 'u', int32, box, field, ierr)
        call fsion_attr_write_text(sid, 'u', 'dimensions', 'xxx  yy z  ', ierr)
        call fsion_attr_write(sid, ' ', 'dimensions', sion_type_text, 3_i8, 'a b', ierr)
        call fsion_attr_write(sid, '', 'dt', sion_type_float64, 2_i8, [0.5d0, 2d0], ierr)
        patch%ndims = 2
        patch%shape(:2) = [5, 9]
        patch%start(:2) = [2, 7]
        patch%count(:2) = [2, 1]
        call fsion_box_write(sid, 'fine', int32, patch, [11, 12], ierr)
        call fsion_attr_write(sid, 'fine', '_FillValue', int32, 1_i8, -1, ierr)
        call fsion_list_write(sid, 'pairs', -8, 1_i8, [1, 2], ierr)
        call fsion_record_member(sid, 'pairs', 'second', int32, 1, 4_i8, ierr)
        call fsion_series_end(run, sid, ierr)
        call check(ierr == 1, 'the checkpoint is committed')

        bad = box
        bad%start(3) = 0
        call write_refused(bad, 'start(3) is 0')
        bad = box
        bad%memory_start(1) = 4
        call write_refused(bad, 'memory_start(1) = 4')
        bad%memory_start(1) = 0
        call write_refused(bad, 'memory_start(1) = 0')
        bad%ndims = 9
        call write_refused(bad, 'cannot have 9 dimensions')
        call write_refused(sion_box(), 'cannot have 0 dimensions')

        call fsion_series_begin(run, 2_i8, sid)
        call fsion_attr_write_text(sid, repeat('u', 2000), 'unit', 'K', ierr)
        call end_rejected('1 to 1024 bytes')
        call fsion_series_begin(run, 2_i8, sid)
        call fsion_record_member(sid, 'pairs', 'before', int32, 1, -4_i8, ierr)
        call end_rejected('member before')
        call fsion_series_begin(run, 2_i8, sid)
        call fsion_reject(sid, 'the field has a NaN', ierr)
        call end_rejected('the field has a NaN')
        call fsion_series_close(run, ierr)
        call check(ierr == 1, 'the series closes')
    end subroutine

    subroutine restart()
        call fsion_series_open('run', '', run)
        call fsion_series_restart(run, step, sid)
        call check(sid >= 0 .and. step == 1, 'no rejected checkpoint was committed')
    end subroutine

    subroutine restart_rejected(words)
        character(*), intent(in) :: words

        call expect_failure(words)
        call end_rejected(words)
        call fsion_series_close(run, ierr)
    end subroutine

    subroutine refusals_reject_a_restart()
        type(sion_box) :: bad

        bad = box
        bad%shape(1) = 7
        call restart()
        call fsion_box_read(sid, 'u', int32, bad, field, ierr)
        call restart_rejected('has the shape (2, 3, 4), not (7, 3, 4)')
        call restart()
        call fsion_array_read(sid, 'absent', [1_i8], count=[1_i8], data=field, ierr=ierr)
        call restart_rejected('absent')
        call restart()
        call fsion_array_read(sid, 'pairs', [0_i8], count=[1_i8], data=field, ierr=ierr)
        call restart_rejected('start(1) is 0')
    end subroutine

    subroutine read_checkpoint()
        integer :: copy(0:3, 0:4, 0:5), row(3), task, type, attributes
        type(sion_box), allocatable :: found(:)
        class(*), allocatable :: anything
        character(12) :: text
        double precision :: dt(2)

        call restart()
        copy = 0
        call fsion_box_read(sid, 'u', int32, box, copy, ierr)
        call check(all(copy(1:2, 1:3, 1:4) == field(1:2, 1:3, 1:4)), 'the box comes back')
        call check(sum(copy) == sum(field(1:2, 1:3, 1:4)), 'the halo is left alone')

        call fsion_box_count(sid, 'fine', count)
        allocate (found(count))
        call fsion_box_inquire(sid, 'fine', count, found(1), task, ierr)
        call check(count == 1 .and. task == 0 .and. all(found(1)%shape(:2) == [5, 9]) .and. &
                   all(found(1)%start(:2) == [2, 7]) .and. all(found(1)%count(:2) == [2, 1]), &
                   'a patch is described as it was written')
        allocate (anything, source=found(1))
        call check(storage_size(anything) == storage_size(box), 'a box fits a class(*)')
        found(1)%count(1) = 3
        call fsion_coll_box_read(sid, 'fine', int32, found(1), row, ierr)
        call check(all(row == [11, 12, -1]), 'the fill value lies beside the patch')
        call fsion_box_inquire(sid, 'fine', 0_i8, found(1), ierr=ierr)
        call expect_failure('no box number 0: there are 1, counted from 1')

        text = repeat('?', 12)
        call fsion_attr_read_text(sid, 'u', 'dimensions', text, count)
        call check(text == 'xxx  yy z' .and. count == 9, 'the axes come back in order, padded')
        text = repeat('?', 12)
        call fsion_attr_read(sid, 'u', 'dimensions', sion_type_text, 3_i8, text, count)
        call check(text(:4) == 'xxx?' .and. count == 9, 'a short read has the first axis')
        call fsion_attr_read_text(sid, '', 'dimensions', text, count)
        call check(text == 'a b', 'the container has texts of its own')
        call fsion_attr_read_text(sid, 'fine', 'dimensions', text, count)
        call check(text == 'a b' .and. count == -1, 'an absent text changes nothing')
        call fsion_attr_read(sid, '', 'dt', sion_type_float64, 2_i8, dt, count)
        call check(count == 2 .and. all(nint(2 * dt) == [1, 4]), 'numbers come back')
        call fsion_attr_count(sid, '', attributes)
        call fsion_attr_name(sid, '', attributes, text, type, ierr)
        call check(attributes == 2 .and. text == 'dt' .and. type == sion_type_float64, &
                   'attributes count from 1')
        call fsion_attr_name(sid, '', 3, text, type, ierr)
        call expect_failure('no attribute number 3')

        call fsion_series_end(run, sid, ierr)
        call check(ierr == 1, 'queries that find nothing reject nothing')
        call fsion_series_close(run, ierr)
    end subroutine

    subroutine branch_off()
        character(*), parameter :: words = 'restart=yes,lease=5s,local=disk'
        integer :: copy(0:3, 0:4, 0:5)

        call fsion_series_open('offshoot', words, run)
        sid = -1
        if (run >= 0) call fsion_series_restart(run, step, sid)
        call check(sid == -1, 'restart=yes fails without a checkpoint')
        if (run >= 0) call fsion_series_close(run, ierr)

        call fsion_series_open('offshoot', words // ',from=run  ', run)
        call fsion_series_restart(run, step, sid)
        call fsion_box_read(sid, 'u', int32, box, copy, ierr)
        call fsion_series_end(run, sid, ierr)
        call check(ierr == 1 .and. step == 1, 'the branch starts from the other series')
        call fsion_series_begin(run, 5_i8, sid)
        call fsion_box_write(sid, 'u', int32, box, copy, ierr)
        call fsion_series_end(run, sid, ierr)
        call fsion_series_close(run, ierr)
        call check(ierr == 1, 'its checkpoint is copied')

        call fsion_series_open('offshoot', 'restart=yes', run)
        call fsion_series_restart(run, step, sid)
        copy = 0
        call fsion_box_read(sid, 'u', int32, box, copy, ierr)
        call fsion_series_end(run, sid, ierr)
        call check(step == 5 .and. all(copy(1:2, 1:3, 1:4) == field(1:2, 1:3, 1:4)), &
                   'the copy has the state')
        call fsion_series_close(run, ierr)
    end subroutine

    subroutine care_for_a_container()
        type(sion_file_info) :: info
        character(200) :: path, prefix
        integer :: items, repaired, cause

        call fsion_set_router(route, ierr)
        call fsion_open('plain', 'bw', 1, 1, 4096_i8, 512, 0, sid)
        call fsion_write(field, 4, 5, sid, items)
        call fsion_get_bytes_written(sid, count)
        call check(count == 20, 'written bytes are counted')
        call fsion_close(sid, ierr)
        call fsion_set_router(ierr=ierr)

        call fsion_repair('plain.routed ', 'dryrun ', repaired)
        call check(repaired == 0, 'the routed container is sound')
        call fsion_open('plain.routed', 'br', 1, 1, 0_i8, 512, 0, sid)
        call fsion_read(field, 4, 2, sid, items)
        call fsion_get_bytes_read(sid, count)
        call fsion_verify(sid, ierr)
        call check(count == 8 .and. ierr == 1, 'read bytes are counted, and verified')
        call fsion_get_file_info(sid, 1, path, prefix, info, ierr)
        call check(index(path, 'plain.routed') > 0 .and. prefix == 'plain' .and. &
                   info%data_bytes == 20 .and. info%format == sion_fileformat_version .and. &
                   info%repaired == 0 .and. info%unclosed == 0, 'the first file is described')
        call fsion_get_file_info(sid, 2, path, prefix, info, ierr)
        call check(ierr == 0, 'there is no second file')
        call fsion_close(sid, ierr)

        call fsion_remove('plain.routed ', ierr)
        call fsion_repair('plain.routed', '', repaired)
        call fsion_last_cause(cause)
        call check(ierr == 1 .and. repaired == -1 .and. cause == sion_cause_not_found, &
                   'a removed container is gone')
    end subroutine
end program

subroutine route(name, path, ierror)
    implicit none
    character(*), intent(in) :: name
    character(*), intent(out) :: path
    integer, intent(out) :: ierror

    path = name // '.routed'
    ierror = 0
end subroutine
