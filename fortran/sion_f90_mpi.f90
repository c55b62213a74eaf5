! One stream per MPI rank, and all of sion_f90. A communicator is an integer or mpi_f08's type.
module sion_f90_mpi
    use, intrinsic :: iso_c_binding, only: c_int, c_long_long
    use sion_f90
    use sion_f90_buffers, only: mpi_comm
    use sion_f90_buffers, only: &
        fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_integer => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_integer8 => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_real => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_double_precision => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_complex => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_logical => fsion_coll_fwrite_mpi, &
        fsion_coll_fwrite_mpi_character => fsion_coll_fwrite_mpi
    use sion_f90_buffers, only: &
        fsion_coll_fread_mpi => fsion_read, &
        fsion_coll_fread_mpi_integer => fsion_read, &
        fsion_coll_fread_mpi_integer8 => fsion_read, &
        fsion_coll_fread_mpi_real => fsion_read, &
        fsion_coll_fread_mpi_double_precision => fsion_read, &
        fsion_coll_fread_mpi_complex => fsion_read, &
        fsion_coll_fread_mpi_logical => fsion_read, &
        fsion_coll_fread_mpi_character => fsion_read
    implicit none
    private :: c_int, c_long_long, mpi_comm
    private :: fsion_paropen_mpi_f08, fsion_paropen_any_mpi_f08, fsion_series_open_mpi_f08
    private :: fsion_servers_start_mpi_f08, fsion_servers_stop_mpi_f08, fsion_wait_staged_mpi_f08

    interface fsion_paropen_mpi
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

        subroutine fsion_paropen_mpi_f08(fname, file_mode, nfiles, fgcomm, flcomm, chunksizes, &
                                         fsblksize, globalrank, newfname, sid)
            import
            character(*), intent(in) :: fname, file_mode
            type(mpi_comm), intent(in) :: fgcomm
            type(mpi_comm) :: flcomm
            integer(c_int) :: nfiles, fsblksize, globalrank
            integer(c_long_long) :: chunksizes
            character(*), intent(out) :: newfname
            integer(c_int), intent(out) :: sid
        end subroutine
    end interface

    interface fsion_paropen_any_mpi
        subroutine fsion_paropen_any_mpi(fname, file_mode, comm, sid)
            import
            character(*), intent(in) :: fname, file_mode
            integer(c_int), intent(in) :: comm
            integer(c_int), intent(out) :: sid
        end subroutine

        subroutine fsion_paropen_any_mpi_f08(fname, file_mode, comm, sid)
            import
            character(*), intent(in) :: fname, file_mode
            type(mpi_comm), intent(in) :: comm
            integer(c_int), intent(out) :: sid
        end subroutine
    end interface

    interface fsion_series_open_mpi
        subroutine fsion_series_open_mpi(folder, mode, comm, series)
            import
            character(*), intent(in) :: folder, mode
            integer(c_int), intent(in) :: comm
            integer(c_int), intent(out) :: series
        end subroutine

        subroutine fsion_series_open_mpi_f08(folder, mode, comm, series)
            import
            character(*), intent(in) :: folder, mode
            type(mpi_comm), intent(in) :: comm
            integer(c_int), intent(out) :: series
        end subroutine
    end interface

    interface fsion_servers_start_mpi
        subroutine fsion_servers_start_mpi(comm, servers, compute, ierr)
            import
            integer(c_int), intent(in) :: comm, servers
            integer(c_int), intent(out) :: compute, ierr
        end subroutine

        subroutine fsion_servers_start_mpi_f08(comm, servers, compute, ierr)
            import
            type(mpi_comm), intent(in) :: comm
            integer(c_int), intent(in) :: servers
            type(mpi_comm), intent(out) :: compute
            integer(c_int), intent(out) :: ierr
        end subroutine
    end interface

    interface fsion_servers_stop_mpi
        subroutine fsion_servers_stop_mpi(compute, ierr)
            import
            integer(c_int), intent(inout) :: compute
            integer(c_int), intent(out) :: ierr
        end subroutine

        subroutine fsion_servers_stop_mpi_f08(compute, ierr)
            import
            type(mpi_comm), intent(inout) :: compute
            integer(c_int), intent(out) :: ierr
        end subroutine
    end interface

    interface fsion_wait_staged_mpi
        subroutine fsion_wait_staged_mpi(comm, ierr)
            import
            integer(c_int), intent(in) :: comm
            integer(c_int), intent(out) :: ierr
        end subroutine

        subroutine fsion_wait_staged_mpi_f08(comm, ierr)
            import
            type(mpi_comm), intent(in) :: comm
            integer(c_int), intent(out) :: ierr
        end subroutine
    end interface

    procedure(fsion_close) :: fsion_parclose_mpi, fsion_parclose
end module
