! The two types of the module sion. Programs do not use this module.
!
! What takes data of any rank is bound straight to state.c and rows.c, since flang 19 compiles no
! procedure with such an argument. But gfortran gives a string there a wrong length. So a value has
! one procedure for scalars, and one for each rank, which the build makes from the files *.rank.
module sion_run
    use, intrinsic :: iso_c_binding, only: c_int, c_ptr
    use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
    use sion_f90, only: fsion_last_error, fsion_series_close, fsion_series_open, sion_success
    use sion_f90_buffers, only: mpi_comm
    implicit none
    private
    public :: sion_series, sion_state

    ! The enum role of state.c, and the enum family of argument.h.
    integer(c_int), parameter :: as_value = 0, as_expected = 1, as_per_rank = 2
    integer(c_int), parameter :: an_integer = 1, a_logical = 2, a_real = 3, a_complex = 4, &
                                 a_record = 6

    type :: sion_series
        integer(c_int), private :: number = -1
    contains
        procedure, private :: open_on_integer, open_on_f08, restore4, restore8, step4, step8
        generic :: open => open_on_integer, open_on_f08
        generic :: restore => restore4, restore8
        generic :: step => step4, step8
        procedure :: close
    end type

    ! The struct io of passes.h.
    type :: sion_state
        integer(c_int) :: sid
        type(c_ptr), private :: passes
    contains
        procedure :: field => fsion_state_field
        procedure :: wait => fsion_state_wait
        procedure :: restoring => fsion_state_restoring
        procedure :: has => fsion_state_has
        procedure :: abandon => fsion_state_abandon
        procedure :: rows_by_id => fsion_state_rows_by_id
        procedure :: rows_by_owner => fsion_state_rows_by_owner
        procedure :: column => fsion_state_column
        procedure :: ragged_offsets => fsion_state_ragged_offsets
        procedure :: ragged_column => fsion_state_ragged_column
        procedure, private :: value_0, expect_0, per_rank_0
        generic :: value => value_0
        generic :: expect => expect_0
        generic :: per_rank => per_rank_0
        include 'bindings.inc'
    end type

    abstract interface
        subroutine describing(io)
            import
            type(sion_state), intent(in) :: io
        end subroutine

        integer function real_owning(row)
            import
            real(real64), intent(in) :: row(*)
        end function

        integer function integer_owning(row)
            import
            integer(int64), intent(in) :: row(*)
        end function
    end interface

    interface
        subroutine fsion_run_open_mpi(folder, mode, comm, series)
            import
            character(*), intent(in) :: folder, mode
            integer(c_int), intent(in) :: comm
            integer(c_int), intent(out) :: series
        end subroutine

        subroutine fsion_run_restore(series, state, step, result)
            import
            integer(c_int), intent(in) :: series
            procedure(describing) :: state
            integer(int64), intent(inout) :: step
            integer(c_int), intent(out) :: result
        end subroutine

        subroutine fsion_run_step(series, step, is_last, result)
            import
            integer(c_int), intent(in) :: series, is_last
            integer(int64), intent(in) :: step
            integer(c_int), intent(out) :: result
        end subroutine

        subroutine fsion_state_field(io, name, data, shape, start, halo)
            import
            class(sion_state), intent(in) :: io
            character(*), intent(in) :: name
            type(*), intent(inout) :: data(..)
            type(*), intent(in), optional :: shape(..), start(..), halo(..)
        end subroutine

        subroutine fsion_state_array(io, role, name, data)
            import
            class(sion_state), intent(in) :: io
            integer(c_int), intent(in) :: role
            character(*), intent(in) :: name
            type(*) :: data(..)
        end subroutine

        subroutine fsion_state_scalar(io, role, name, family, size, data)
            import
            class(sion_state), intent(in) :: io
            integer(c_int), intent(in) :: role, family, size
            character(*), intent(in) :: name
            type(*) :: data
        end subroutine

        subroutine fsion_state_text(io, role, name, text)
            import
            class(sion_state), intent(in) :: io
            integer(c_int), intent(in) :: role
            character(*), intent(in) :: name
            character(*) :: text
        end subroutine

        logical function fsion_state_wait(io)
            import
            class(sion_state), intent(in) :: io
        end function

        logical function fsion_state_restoring(io)
            import
            class(sion_state), intent(in) :: io
        end function

        logical function fsion_state_has(io, name)
            import
            class(sion_state), intent(in) :: io
            character(*), intent(in) :: name
        end function

        subroutine fsion_state_abandon(io, reason)
            import
            class(sion_state), intent(in) :: io
            character(*), intent(in) :: reason
        end subroutine

        subroutine fsion_state_rows_by_id(io, set, ids, owned)
            import
            class(sion_state), intent(in) :: io
            character(*), intent(in) :: set
            type(*), intent(in) :: ids(..)
            type(*), intent(in), optional :: owned(..)
        end subroutine

        subroutine fsion_state_rows_by_owner(io, set, rows, column, owner, width, integer_owner)
            import
            class(sion_state), intent(in) :: io
            character(*), intent(in) :: set
            type(*), intent(inout) :: rows(..)
            character(*), intent(in), optional :: column
            procedure(real_owning), optional :: owner
            integer(c_int), intent(in), optional :: width
            procedure(integer_owning), optional :: integer_owner
        end subroutine

        subroutine fsion_state_column(io, set, name, data)
            import
            class(sion_state), intent(in) :: io
            character(*), intent(in) :: set, name
            type(*), intent(inout) :: data(..)
        end subroutine

        subroutine fsion_state_ragged_offsets(io, set, name, offsets)
            import
            class(sion_state), intent(in) :: io
            character(*), intent(in) :: set, name
            type(*), intent(inout) :: offsets(..)
        end subroutine

        subroutine fsion_state_ragged_column(io, set, name, offsets, data)
            import
            class(sion_state), intent(in) :: io
            character(*), intent(in) :: set, name
            type(*), intent(in) :: offsets(..)
            type(*), intent(inout) :: data(..)
        end subroutine
    end interface

contains

    ! The stop repeats the cause, since it may end the job before the rank that has it has printed.
    subroutine conclude(has_succeeded, action, ierr)
        logical, intent(in) :: has_succeeded
        character(*), intent(in) :: action
        integer, intent(out), optional :: ierr
        character(5000) :: message

        if (present(ierr)) then
            ierr = merge(sion_success, 0, has_succeeded)
        else if (.not. has_succeeded) then
            call fsion_last_error(message)
            message = 'libsion cannot ' // action // ': ' // message
            error stop message(:len_trim(message))
        end if
    end subroutine

    subroutine open_on_integer(run, folder, mode, comm, ierr)
        class(sion_series), intent(inout) :: run
        character(*), intent(in) :: folder, mode
        integer(c_int), intent(in), optional :: comm
        integer, intent(out), optional :: ierr

        if (present(comm)) then
            call fsion_run_open_mpi(folder, mode, comm, run%number)
        else
            call fsion_series_open(folder, mode, run%number)
        end if
        call conclude(run%number >= 0, 'open the series', ierr)
    end subroutine

    subroutine open_on_f08(run, folder, mode, comm, ierr)
        class(sion_series), intent(inout) :: run
        character(*), intent(in) :: folder, mode
        type(mpi_comm), intent(in) :: comm
        integer, intent(out), optional :: ierr

        call open_on_integer(run, folder, mode, comm%mpi_val, ierr)
    end subroutine

    subroutine restore_up_to(highest, run, state, step, restored, ierr)
        integer(int64), intent(in) :: highest
        class(sion_series), intent(in) :: run
        procedure(describing) :: state
        integer(int64), intent(out) :: step
        logical, intent(out), optional :: restored
        integer, intent(out), optional :: ierr
        integer(c_int) :: result

        step = highest
        call fsion_run_restore(run%number, state, step, result)
        if (present(restored)) restored = result == 1
        call conclude(result >= 0, 'restore', ierr)
    end subroutine

    subroutine restore4(run, state, step, restored, ierr)
        class(sion_series), intent(in) :: run
        procedure(describing) :: state
        integer(int32), intent(out) :: step
        logical, intent(out), optional :: restored
        integer, intent(out), optional :: ierr
        integer(int64) :: found

        call restore_up_to(int(huge(step), int64), run, state, found, restored, ierr)
        step = int(found, int32)
    end subroutine

    subroutine restore8(run, state, step, restored, ierr)
        class(sion_series), intent(in) :: run
        procedure(describing) :: state
        integer(int64), intent(out) :: step
        logical, intent(out), optional :: restored
        integer, intent(out), optional :: ierr
        integer(int64) :: found

        call restore_up_to(huge(step), run, state, found, restored, ierr)
        step = found
    end subroutine

    logical function step4(run, step, last, ierr)
        class(sion_series), intent(in) :: run
        integer(int32), intent(in) :: step
        logical, intent(in), optional :: last
        integer, intent(out), optional :: ierr

        step4 = step8(run, int(step, int64), last, ierr)
    end function

    logical function step8(run, step, last, ierr)
        class(sion_series), intent(in) :: run
        integer(int64), intent(in) :: step
        logical, intent(in), optional :: last
        integer, intent(out), optional :: ierr
        integer(c_int) :: is_last, result

        is_last = 0
        if (present(last)) is_last = merge(1, 0, last)
        call fsion_run_step(run%number, step, is_last, result)
        call conclude(result >= 0, 'save', ierr)
        step8 = result /= 0
    end function

    subroutine close(run, ierr)
        class(sion_series), intent(inout) :: run
        integer, intent(out), optional :: ierr
        integer(c_int) :: result

        call fsion_series_close(run%number, result)
        run%number = -1
        call conclude(result == sion_success, 'finish the series', ierr)
    end subroutine

    subroutine describe_scalar(io, role, name, data)
        class(sion_state), intent(in) :: io
        integer(c_int), intent(in) :: role
        character(*), intent(in) :: name
        class(*) :: data
        integer(c_int) :: family

        select type (data)
        type is (character(*))
            call fsion_state_text(io, role, name, data)
            return
        type is (integer(int8));   family = an_integer
        type is (integer(int16));  family = an_integer
        type is (integer(int32));  family = an_integer
        type is (integer(int64));  family = an_integer
        type is (logical(1));      family = a_logical
        type is (logical(2));      family = a_logical
        type is (logical(4));      family = a_logical
        type is (logical(8));      family = a_logical
        type is (real(real32));    family = a_real
        type is (real(real64));    family = a_real
        type is (complex(real32)); family = a_complex
        type is (complex(real64)); family = a_complex
        class default;             family = a_record
        end select
        call fsion_state_scalar(io, role, name, family, storage_size(data) / 8, data)
    end subroutine

    subroutine value_0(io, name, data)
        class(sion_state), intent(in) :: io
        character(*), intent(in) :: name
        class(*), intent(inout) :: data

        call describe_scalar(io, as_value, name, data)
    end subroutine

    subroutine expect_0(io, name, data)
        class(sion_state), intent(in) :: io
        character(*), intent(in) :: name
        class(*), intent(in) :: data

        call describe_scalar(io, as_expected, name, data)
    end subroutine

    subroutine per_rank_0(io, name, data)
        class(sion_state), intent(in) :: io
        character(*), intent(in) :: name
        class(*), intent(inout) :: data

        call describe_scalar(io, as_per_rank, name, data)
    end subroutine

    include 'procedures.inc'
end module
