/* An MPI client, which prints the ranks. It needs no -DSION_MPI, since mpi.h comes first. */
#include <mpi.h>

#include "client.h"

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &rank);

    int nfiles = 1;
    sion_int64 chunk_size = 64;
    sion_int32 block_size = -1;
    int sid = sion_paropen_mpi(CONTAINER, "bw", &nfiles, world, &world, &chunk_size, &block_size,
                               &rank, NULL, NULL);
    int written = write_number(sid, rank);
    int closed = sion_parclose_mpi(sid);
    MPI_Finalize();
    if (!written || !closed)
        return 1;
    return rank == 0 ? print_numbers() : 0;
}
