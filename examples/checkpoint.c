/* Every rank writes its part of a checkpoint into one container, reads it back and checks it.
 *
 *     mpicc checkpoint.c $(sionconfig --mpi --cflags) $(sionconfig --mpi --libs) -o checkpoint
 *     mpirun -n 4 ./checkpoint state.sion */
#include <mpi.h>
#include <sion.h>
#include <stdlib.h>

enum { CELLS = 100000 };

/* When a call fails, the library says why on stderr. */
static int write_checkpoint(const char *name, const double *cells)
{
    MPI_Comm local = MPI_COMM_NULL;
    sion_int64 chunk_size = CELLS * sizeof *cells;
    sion_int32 block_size = -1; /* ask the file system */
    int files = 1, rank;
    int sid = sion_paropen_mpi(name, "bw", &files, MPI_COMM_WORLD, &local, &chunk_size, &block_size,
                               &rank, NULL, NULL);
    if (sid < 0)
        return 0;
    int written = sion_fwrite(cells, sizeof *cells, CELLS, sid) == CELLS;
    return sion_parclose_mpi(sid) == SION_SUCCESS && written;
}

static int read_checkpoint(const char *name, double *cells)
{
    MPI_Comm local = MPI_COMM_NULL;
    sion_int64 chunk_size;
    sion_int32 block_size;
    int files = 0, rank;
    int sid = sion_paropen_mpi(name, "br", &files, MPI_COMM_WORLD, &local, &chunk_size, &block_size,
                               &rank, NULL, NULL);
    if (sid < 0)
        return 0;
    int complete = sion_fread(cells, sizeof *cells, CELLS, sid) == CELLS;
    return sion_parclose_mpi(sid) == SION_SUCCESS && complete;
}

int main(int argc, char **argv)
{
    static double state[CELLS], restored[CELLS];
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *name = argc > 1 ? argv[1] : "state.sion";

    for (int i = 0; i < CELLS; i++)
        state[i] = rank + i / (double)CELLS;
    int good = write_checkpoint(name, state);
    good &= read_checkpoint(name, restored);
    for (int i = 0; i < CELLS; i++)
        good &= restored[i] == state[i];

    MPI_Allreduce(MPI_IN_PLACE, &good, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (rank == 0 && good)
        printf("%d ranks wrote %s and read it back unchanged\n", ranks, name);
    MPI_Finalize();
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
