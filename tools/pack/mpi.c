/* The ranks of an MPI job. A failed MPI call ends the job, by MPI's default error handler. */
#include <sion_mpi.h>

#include "../common/launcher.h"
#include "ranks.h"

enum { SLICE = 1 << 20 }; /* MPI counts in ints, and a reduction takes buffers of this size */

static int rank;

static int slice_of(size_t left)
{
    return left < SLICE ? (int)left : SLICE;
}

static bool agree(bool ok)
{
    int all = ok;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return all;
}

static void broadcast(void *data, size_t size)
{
    for (size_t done = 0; done < size; done += SLICE)
        MPI_Bcast((char *)data + done, slice_of(size - done), MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void merge(void *data, size_t size)
{
    for (size_t done = 0; done < size; done += SLICE) {
        char *slice = (char *)data + done;
        MPI_Reduce(rank ? slice : MPI_IN_PLACE, rank ? NULL : slice, slice_of(size - done),
                   MPI_UNSIGNED_CHAR, MPI_BOR, 0, MPI_COMM_WORLD);
    }
}

static int open_container(char *path, const char *mode, int64_t chunk_size)
{
    int files = 1, global_rank = rank;
    sion_int64 size = chunk_size;
    sion_int32 block_size = -1;
    MPI_Comm all = MPI_COMM_WORLD;
    return sion_paropen_mpi(path, mode, &files, all, &all, &size, &block_size, &global_rank, NULL,
                            NULL);
}

static void leave(void)
{
    MPI_Finalize();
}

struct ranks ranks_join(void)
{
    if (!is_launched())
        return alone;
    int count;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    return (struct ranks){rank, count, agree, broadcast, merge, open_container, sion_parclose_mpi,
                          leave};
}
