/* partest: every MPI rank is one task. */
#include "backend.h"

static int one_thread(void)
{
    return 1;
}

static bool run_alone(bool (*work)(const struct job *job, int thread), const struct job *job)
{
    return work(job, 0);
}

static const struct program partest = {
    .name = "partest",
    .backends =
        {
            [0] = {&container_backend, &container_backend},
            [1] = {&container_backend, &one_stream_backend},
            [2] = {&mpiio_backend, &mpiio_backend},
            [3] = {&plain_backend, &plain_backend},
#ifdef HAVE_HDF5
            [4] = {&hdf5_backend, &hdf5_backend},
#endif
        },
    .count_threads = one_thread,
    .run_threads = run_alone,
    .combine = combine_ranks,
    .paropen = sion_paropen_mpi,
    .parclose = sion_parclose_mpi,
    .start_transaction = sion_startof_transaction_mpi,
    .end_transaction = sion_endof_transaction_mpi,
};

int main(int argc, char **argv)
{
    return program_main(&partest, argc, argv);
}
