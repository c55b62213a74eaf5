/* From Fortran's communicator handles to C's. MPI ends a job that converts one while it is not
 * running, so such a handle becomes MPI_COMM_NULL, which the C calls refuse with a message. */
#ifndef SION_FORTRAN_COMMUNICATOR_H
#define SION_FORTRAN_COMMUNICATOR_H

#include <mpi.h>
#include <stdbool.h>

/* The standard ABI of MPI 5 has neither MPI_Fint nor MPI_Comm_f2c. */
#ifdef MPI_ABI_VERSION
typedef int fortran_handle;
#define COMM_FROM_FORTRAN MPI_Comm_fromint
#define COMM_TO_FORTRAN MPI_Comm_toint
#else
typedef MPI_Fint fortran_handle;
#define COMM_FROM_FORTRAN MPI_Comm_f2c
#define COMM_TO_FORTRAN MPI_Comm_c2f
#endif

/* Whether a handle can be valid without MPI_Init. One from a session is never predefined. */
#if MPI_VERSION < 4
#define MAY_BE_FROM_SESSION(handle) ((void)(handle), false)
#elif defined(MPI_ABI_VERSION)
/* The ABI keeps the numbers below 4096 for predefined handles. */
#define MAY_BE_FROM_SESSION(handle) ((handle) >= 4096 || (handle) < 0)
#elif defined(OPEN_MPI)
/* MPI_COMM_WORLD, _SELF and _NULL are 0 to 2. Asking MPI_Comm_c2f would end the job too. */
#define MAY_BE_FROM_SESSION(handle) ((handle) > 2)
#else
/* In MPICH and its descendants the conversion is a cast. */
#define MAY_BE_FROM_SESSION(handle) ((void)(handle), true)
#endif

static inline bool can_convert(fortran_handle handle)
{
    int started = 0, ended = 0;
    if (MPI_Initialized(&started) || MPI_Finalized(&ended) || ended)
        return false;
    return started || MAY_BE_FROM_SESSION(handle);
}

static inline MPI_Comm communicator_of(fortran_handle handle)
{
    return can_convert(handle) ? COMM_FROM_FORTRAN(handle) : MPI_COMM_NULL;
}

/* The type(mpi_comm) of mpi_f08 holds just the handle, so one routine serves under both names. */
#define DEFINE_FOR_F08(routine) __typeof__(routine) routine##f08_ __attribute__((alias(#routine)));

#endif
