! One stream per OpenMP thread, and all of sion_f90.
module sion_f90_omp
    use, intrinsic :: iso_c_binding, only: c_int, c_long_long
    use sion_f90
    implicit none
    private :: c_int, c_long_long

    interface
        subroutine fsion_paropen_omp(fname, file_mode, chunksizes, fsblksize, globalranks, &
                                     newfname, sid)
            import
            character(*), intent(in) :: fname, file_mode
            integer(c_long_long) :: chunksizes
            integer(c_int) :: fsblksize, globalranks
            character(*), intent(out) :: newfname
            integer(c_int), intent(out) :: sid
        end subroutine
    end interface

    procedure(fsion_close) :: fsion_parclose_omp
end module
