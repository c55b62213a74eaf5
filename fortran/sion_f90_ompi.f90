! One stream per OpenMP thread of every MPI rank, and all of sion_f90.
module sion_f90_ompi
    use, intrinsic :: iso_c_binding, only: c_int, c_long_long
    use sion_f90
    use sion_f90_buffers, only: mpi_comm
    implicit none
    private :: c_int, c_long_long, mpi_comm
    private :: fsion_paropen_ompi_f08

    interface fsion_paropen_ompi
        subroutine fsion_paropen_ompi(fname, file_mode, nfiles, fgcomm, flcomm, chunksizes, &
                                      fsblksize, globalranks, newfname, sid)
            import
            character(*), intent(in) :: fname, file_mode
            integer(c_int), intent(in) :: fgcomm
            integer(c_int) :: nfiles, flcomm, fsblksize, globalranks
            integer(c_long_long) :: chunksizes
            character(*), intent(out) :: newfname
            integer(c_int), intent(out) :: sid
        end subroutine

        subroutine fsion_paropen_ompi_f08(fname, file_mode, nfiles, fgcomm, flcomm, chunksizes, &
                                          fsblksize, globalranks, newfname, sid)
            import
            character(*), intent(in) :: fname, file_mode
            type(mpi_comm), intent(in) :: fgcomm
            type(mpi_comm) :: flcomm
            integer(c_int) :: nfiles, fsblksize, globalranks
            integer(c_long_long) :: chunksizes
            character(*), intent(out) :: newfname
            integer(c_int), intent(out) :: sid
        end subroutine
    end interface

    procedure(fsion_close) :: fsion_parclose_ompi
end module
