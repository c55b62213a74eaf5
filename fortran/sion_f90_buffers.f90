! The routines that take a buffer of any type and rank, or integers of any kind. Programs do not use
! this module: sion_f90 and sion_f90_mpi pass its routines on, under their public names. Their own
! names differ, because the public ones are the external routines for implicit interfaces.
module sion_f90_buffers
    use, intrinsic :: iso_c_binding, only: c_int, c_long_long
    implicit none

    include 'sion_f77.h'

    ! One task's part of an array, and where that lies in the task's buffer. Laid out as in C.
    type, bind(c) :: sion_box
        integer(c_int) :: ndims = 0
        integer(c_long_long) :: shape(sion_max_dims) = 0 ! of the whole array
        integer(c_long_long) :: start(sion_max_dims) = 1
        integer(c_long_long) :: count(sion_max_dims) = 0
        integer(c_long_long) :: memory_shape(sion_max_dims) = 0 ! halos included; all 0: packed
        integer(c_long_long) :: memory_start(sion_max_dims) = 1 ! where the box begins in the buffer
    end type

    ! Two BIND(C) types with the same name and components are one type. So this is the one of
    ! mpi_f08, whose module may be missing or fit another compiler.
    type, bind(c) :: mpi_comm
        integer(c_int) :: mpi_val
    end type

    include 'buffers.inc'
end module
