/* ompi_partest: every OpenMP thread of every rank is one task. Only thread 0 calls MPI, which
 * rules out MPI-IO and HDF5. */
#include <omp.h>
#include <string.h>

#include "backend.h"

static int count_threads(void)
{
    int threads = 0;
    omp_set_dynamic(0);
#pragma omp parallel reduction(+ : threads)
    threads++;
    return threads;
}

static bool run_threads(bool (*work)(const struct job *job, int thread), const struct job *job)
{
    int failures = 0;
#pragma omp parallel num_threads(job->threads) reduction(+ : failures)
    failures += !work(job, omp_get_thread_num());
    return !failures;
}

/* The values of thread 0 are the meeting place. */
static void combine_threads(double *values, int count, enum reduction reduction, MPI_Comm comm)
{
    static double *common;
    bool leader = omp_get_thread_num() == 0;

    if (leader)
        common = values;
#pragma omp barrier
    if (!leader) {
#pragma omp critical
        for (int i = 0; i < count; i++)
            if (reduction == SUM)
                common[i] += values[i];
            else if (values[i] > common[i])
                common[i] = values[i];
    }
#pragma omp barrier
    if (leader)
        combine_ranks(values, count, reduction, comm);
#pragma omp barrier
    if (!leader)
        memcpy(values, common, (size_t)count * sizeof *values);
#pragma omp barrier
}

static const struct program ompi_partest = {
    .name = "ompi_partest",
    .hybrid = true,
    .backends =
        {
            [0] = {&container_backend, &container_backend},
            [1] = {&container_backend, &one_stream_backend},
            [3] = {&plain_backend, &plain_backend},
        },
    .count_threads = count_threads,
    .run_threads = run_threads,
    .combine = combine_threads,
    .paropen = sion_paropen_ompi,
    .parclose = sion_parclose_ompi,
};

int main(int argc, char **argv)
{
    return program_main(&ompi_partest, argc, argv);
}
