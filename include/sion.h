/* libsion: the task-local streams of a parallel program, in one container of a few files.
 *
 * The parallel interfaces are declared on request: by the macro that `sionconfig --cflags`
 * defines or, for MPI, by including mpi.h first. */
#ifndef SION_SION_H
#define SION_SION_H

#include "sion_array.h"
#include "sion_common.h"
#include "sion_generic.h"
#include "sion_serial.h"
#include "sion_series.h"
#include "sion_state.h"

#ifdef SION_OMP
#include "sion_omp.h"
#endif

#if defined(SION_MPI) || defined(MPI_VERSION)
#include "sion_mpi.h"
#endif

#if defined(SION_OMPI) || defined(SION_MPI) || defined(MPI_VERSION)
#include "sion_ompi.h"
#endif

#endif
