/* What the MPI programs of the benchmark share. */
#ifndef BENCH_MUST_H
#define BENCH_MUST_H

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(condition) ((condition) ? (void)0 : give_up(#condition))

static inline _Noreturn void give_up(const char *what)
{
    (void)fprintf(stderr, "bench: not true: %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static inline double time_together(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

#endif
