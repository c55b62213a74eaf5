! One stream per MPI rank, and all of sion_f90. Communicators are integer handles.
module sion_f90_mpi
    use, intrinsic :: iso_c_binding, only: c_int, c_long_long
    use sion_f90
    use sion_f90_transfers, only: &
        fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_integer => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_integer8 => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_real => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_double_precision => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_complex => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_logical => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_character => fsion_coll_fwrite_mpi
    use sion_f90_transfers, only: &
        fsion_coll_fread_mpi, &
        fsion_coll_fread_mpi_integer => fsion_coll_fread_mpi, &
        fsion_coll_fread_mpi_integer8 => fsion_coll_fread_mpi, &
        fsion_coll_fread_mpi_real => fsion_coll_fread_mpi, &
        fsion_coll_fread_mpi_double_precision => fsion_coll_fread_mpi, &
        fsion_coll_fread_mpi_complex => fsion_coll_fread_mpi, &
        fsion_coll_fread_mpi_logical => fsion_coll_fread_mpi, &
        fsion_coll_fread_mpi_character => fsion_coll_fread_mpi
    implicit none
    private :: c_int, c_long_long

    interface
        subroutine fsion_paropen_mpi(fname, file_mode, nfiles, fgcomm, flcomm, chunksizes, &
                                     fsblksize, globalrank, newfname, sid)
            import
            character(*), intent(in) :: fname, file_mode
            integer(c_int), intent(in) :: fgcomm
            integer(c_int) :: nfiles, flcomm, fsblksize, globalrank
            integer(c_long_long) :: chunksizes
            character(*), intent(out) :: newfname
            integer(c_int), intent(out) :: sid
        end subroutine

        subroutine fsion_paropen_any_mpi(fname, file_mode, comm, sid)
            import
            character(*), intent(in) :: fname, file_mode
            integer(c_int), intent(in) :: comm
            integer(c_int), intent(out) :: sid
        end subroutine

        subroutine fsion_series_open_mpi(folder, mode, comm, series)
            import
            character(*), intent(in) :: folder, mode
            integer(c_int), intent(in) :: comm
            integer(c_int), intent(out) :: series
        end subroutine

        subroutine fsion_servers_start_mpi(comm, servers, compute, ierr)
            import
            integer(c_int), intent(in) :: comm, servers
            integer(c_int), intent(out) :: compute, ierr
        end subroutine

        subroutine fsion_servers_stop_mpi(compute, ierr)
            import
            integer(c_int), intent(inout) :: compute
            integer(c_int), intent(out) :: ierr
        end subroutine

        subroutine fsion_wait_staged_mpi(comm, ierr)
            import
            integer(c_int), intent(in) :: comm
            integer(c_int), intent(out) :: ierr
        end subroutine
    end interface

    procedure(fsion_close) :: fsion_parclose_mpi, fsion_parclose
end module
