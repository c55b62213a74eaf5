/* A hybrid client for one rank, which prints "0 1". It needs -DSION_OMPI. */
#include <omp.h>

#include "client.h"

static int write_stream(int thread)
{
    MPI_Comm unused = MPI_COMM_NULL;
    int nfiles = 1;
    sion_int64 chunk_size = 64;
    sion_int32 block_size = -1;
    int global_rank = thread;
    int sid = sion_paropen_ompi(CONTAINER, "bw", &nfiles, MPI_COMM_WORLD, &unused, &chunk_size,
                                &block_size, &global_rank, NULL, NULL);
    int written = write_number(sid, thread);
    return sion_parclose_ompi(sid) && written;
}

int main(int argc, char **argv)
{
    int level = 0;
    int failures = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
#pragma omp parallel num_threads(2) reduction(+ : failures)
    failures += !write_stream(omp_get_thread_num());
    MPI_Finalize();
    return failures ? 1 : print_numbers();
}
