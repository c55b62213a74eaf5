/* The job of steps.h, in which rank R is the node node-R. If there is a folder of that name, it is
 * the node's own disk, and the rank works in it. */
#include <err.h>
#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sion.h"
#include "sion_series.h"
#include "steps.h"

int main(int argc, char **argv)
{
    int rank, ranks;
    char node[32];
    if (argc < 3)
        return EXIT_FAILURE;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    snprintf(node, sizeof node, "node-%d", rank);
    if (setenv("SION_NODE", node, 1) || (chdir(node) && errno != ENOENT))
        err(EXIT_FAILURE, "cannot become %s", node);
    int series = sion_series_open_mpi(argv[1], argv[2], MPI_COMM_WORLD);
    int status = run_steps(series, rank, ranks, argv + 3);
    MPI_Finalize();
    return status;
}
