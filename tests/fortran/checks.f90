! What the Fortran test programs share.
module checks
    use, intrinsic :: iso_fortran_env, only: error_unit
    implicit none
    private
    public :: check, i8

    integer, parameter :: i8 = selected_int_kind(18)

contains

    subroutine check(condition, promise)
        logical, intent(in) :: condition
        character(*), intent(in) :: promise

        if (condition) return
        write (error_unit, '(2a)') 'FAIL: ', promise
        error stop 1
    end subroutine
end module
