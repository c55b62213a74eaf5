/* Fortran's MPI opens and closes, and its calls for servers. */
#include "mpi_opening.h"
#include "sion_generic.h"
#include "sion_mpi.h"

DEFINE_PAROPEN(fsion_paropen_mpi_, sion_paropen_mpi, communicator_of)

void fsion_parclose_mpi_(const int *sid, int *ierr)
{
    *ierr = sion_parclose_mpi(*sid) == SION_SUCCESS;
}

void fsion_paropen_any_mpi_(char *fname, char *file_mode, const fortran_handle *comm, int *sid,
                            size_t fname_length, size_t mode_length)
{
    struct opening open = _sion_opening_begin((struct open_arguments){
        .name = {fname, fname_length},
        .mode = {file_mode, mode_length},
    });
    *sid = sion_paropen_any_mpi(open.name, open.mode, communicator_of(*comm));
    _sion_opening_end(&open, *sid);
}

void fsion_series_open_mpi_(char *folder, char *mode, const fortran_handle *comm, int *series,
                            size_t folder_length, size_t mode_length)
{
    struct opening open = _sion_opening_begin((struct open_arguments){
        .name = {folder, folder_length},
        .mode = {mode, mode_length},
    });
    *series = sion_series_open_mpi(open.name, open.mode, communicator_of(*comm));
    _sion_opening_end(&open, *series);
}

void fsion_servers_start_mpi_(const fortran_handle *comm, const int *servers,
                              fortran_handle *compute, int *ierr)
{
    MPI_Comm in_c;
    *ierr = sion_servers_start_mpi(communicator_of(*comm), *servers, &in_c);
    if (can_convert(*comm))
        *compute = COMM_TO_FORTRAN(in_c);
}

void fsion_servers_stop_mpi_(fortran_handle *compute, int *ierr)
{
    MPI_Comm in_c = communicator_of(*compute);
    *ierr = sion_servers_stop_mpi(&in_c);
    if (can_convert(*compute))
        *compute = COMM_TO_FORTRAN(in_c);
}

void fsion_parclose_(const int *sid, int *ierr)
{
    *ierr = sion_parclose(*sid) == SION_SUCCESS;
}

void fsion_wait_staged_mpi_(const fortran_handle *comm, int *ierr)
{
    *ierr = sion_wait_staged_mpi(communicator_of(*comm)) == SION_SUCCESS;
}

DEFINE_FOR_F08(fsion_paropen_mpi_)
DEFINE_FOR_F08(fsion_paropen_any_mpi_)
DEFINE_FOR_F08(fsion_series_open_mpi_)
DEFINE_FOR_F08(fsion_servers_start_mpi_)
DEFINE_FOR_F08(fsion_servers_stop_mpi_)
DEFINE_FOR_F08(fsion_wait_staged_mpi_)
