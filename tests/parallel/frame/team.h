/* What the OpenMP and hybrid teams have in common. */
#ifndef TESTS_TEAM_H
#define TESTS_TEAM_H

#include <omp.h>

#include "frame.h"

static inline void run_omp_threads(const struct task *first, int threads)
{
#pragma omp parallel num_threads(threads)
    {
        struct task task = *first;
        task.rank += omp_get_thread_num();
        CHECK_EQ(omp_get_num_threads(), threads);
        perform(&task);
    }
}

static inline int sum_over_threads(int value)
{
    static int values[MAX_TASKS];
    int sum = 0;
    values[omp_get_thread_num()] = value;
#pragma omp barrier
    for (int thread = 0; thread < omp_get_num_threads(); thread++)
        sum += values[thread];
#pragma omp barrier
    return sum;
}

#endif
