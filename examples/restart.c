/* Adds one to every cell of a field, and checkpoints it. The next run goes on from there, on any
 * number of ranks.
 *
 *     mpirun -n 4 ./restart field.sion
 *     mpirun -n 3 ./restart field.sion field.sion */
#include <mpi.h>
#include <sion.h>
#include <stdlib.h>

enum { CELLS = 1000 };

static int save(const char *name, sion_int64 start, sion_int64 count, const double *cells)
{
    MPI_Comm local = MPI_COMM_NULL;
    sion_int64 shape = CELLS, chunk_size = 65536;
    sion_int32 block_size = -1;
    int files = 1, rank;
    int sid = sion_paropen_mpi(name, "bw,keyval=inline,atomic", &files, MPI_COMM_WORLD, &local,
                               &chunk_size, &block_size, &rank, NULL, NULL);
    if (sid < 0)
        return 0;
    int written =
        sion_array_write(sid, "field", SION_TYPE_FLOAT64, 1, &shape, &start, &count, cells);
    /* If any rank's write has failed, the close fails on all, and the previous checkpoint stays. */
    return sion_parclose_mpi(sid) == SION_SUCCESS && written;
}

static int load(const char *name, sion_int64 start, sion_int64 count, double *cells)
{
    int sid = sion_paropen_any_mpi(name, "br", MPI_COMM_WORLD);
    if (sid < 0)
        return 0;
    int complete = sion_array_read(sid, "field", &start, NULL, &count, NULL, cells);
    return sion_parclose(sid) == SION_SUCCESS && complete;
}

static void require(int success)
{
    if (!success)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    static double cells[CELLS];
    sion_int64 start = 0, count = 0;
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(sion_split(CELLS, ranks, rank, &start, &count));

    if (argc > 2)
        require(load(argv[2], start, count, cells));
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += ++cells[i];
    require(save(argc > 1 ? argv[1] : "field.sion", start, count, cells));

    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d ranks saved a field whose sum is %g\n", ranks, sum);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
