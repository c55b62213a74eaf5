/* Fortran's MPI open and close. */
#include "mpi_opening.h"
#include "sion_mpi.h"

DEFINE_PAROPEN(fsion_paropen_mpi_, sion_paropen_mpi, MPI_Comm_f2c)

void fsion_parclose_mpi_(const int *sid, int *ierr)
{
    *ierr = sion_parclose_mpi(*sid) == SION_SUCCESS;
}
