! The generic routines that take a buffer of any type and rank. Programs do not use this module:
! sion_f90 and sion_f90_mpi pass its routines on, under all their names.
!
! The directives make the compiler pass the address of whatever it is given, so that an array
! element stands for the storage that starts there. Each compiler reads its own: gfortran the first,
! ifx the second, and flang, Cray's and NVIDIA's the third.
module sion_f90_transfers
    use, intrinsic :: iso_c_binding, only: c_int, c_long_long
    implicit none
    private
    public :: fsion_write, fsion_read, fsion_coll_fwrite_mpi, fsion_coll_fread_mpi, fsion_swap

    abstract interface
        subroutine transfer4(data, size, nitems, sid, rc) bind(c)
            import
            !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
            !DEC$ ATTRIBUTES NO_ARG_CHECK :: data
            !DIR$ IGNORE_TKR data
            type(*) :: data(*)
            integer(c_int), intent(in) :: size, nitems
            integer(c_int), intent(in) :: sid
            integer(c_int), intent(out) :: rc
        end subroutine

        subroutine transfer8(data, size, nitems, sid, rc) bind(c)
            import
            !GCC$ ATTRIBUTES NO_ARG_CHECK :: data
            !DEC$ ATTRIBUTES NO_ARG_CHECK :: data
            !DIR$ IGNORE_TKR data
            type(*) :: data(*)
            integer(c_long_long), intent(in) :: size, nitems
            integer(c_int), intent(in) :: sid
            integer(c_long_long), intent(out) :: rc
        end subroutine
    end interface

    procedure(transfer4), bind(c, name='_sion_fortran_write4') :: write4
    procedure(transfer8), bind(c, name='_sion_fortran_write8') :: write8
    procedure(transfer4), bind(c, name='_sion_fortran_read4') :: read4
    procedure(transfer8), bind(c, name='_sion_fortran_read8') :: read8
    procedure(transfer4), bind(c, name='_sion_fortran_coll_write4') :: coll_write4
    procedure(transfer8), bind(c, name='_sion_fortran_coll_write8') :: coll_write8
    procedure(transfer4), bind(c, name='_sion_fortran_coll_read4') :: coll_read4
    procedure(transfer8), bind(c, name='_sion_fortran_coll_read8') :: coll_read8

    interface fsion_write
        procedure write4, write8
    end interface

    interface fsion_read
        procedure read4, read8
    end interface

    interface fsion_coll_fwrite_mpi
        procedure coll_write4, coll_write8
    end interface

    interface fsion_coll_fread_mpi
        procedure coll_read4, coll_read8
    end interface

    interface fsion_swap
        subroutine fsion_swap(target, source, size, n, do_swap, rc)
            import
            !GCC$ ATTRIBUTES NO_ARG_CHECK :: target, source
            !DEC$ ATTRIBUTES NO_ARG_CHECK :: target, source
            !DIR$ IGNORE_TKR target, source
            type(*) :: target(*), source(*)
            integer(c_int), intent(in) :: size, n, do_swap
            integer(c_int), intent(out) :: rc
        end subroutine
    end interface
end module
