/* Fortran's hybrid open and close. */
#include <omp.h>

#include "mpi_opening.h"
#include "sion_ompi.h"

/* The conversion is an MPI call, so it is left to thread 0, which alone communicates. */
static MPI_Comm comm_of_first_thread(fortran_handle handle)
{
    return omp_get_thread_num() == 0 ? communicator_of(handle) : MPI_COMM_NULL;
}

DEFINE_PAROPEN(fsion_paropen_ompi_, sion_paropen_ompi, comm_of_first_thread)

void fsion_parclose_ompi_(const int *sid, int *ierr)
{
    *ierr = sion_parclose_ompi(*sid) == SION_SUCCESS;
}

DEFINE_FOR_F08(fsion_paropen_ompi_)
