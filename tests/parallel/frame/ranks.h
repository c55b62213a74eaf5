/* What the tests of the MPI and hybrid interfaces need beyond the frame. */
#ifndef TESTS_RANKS_H
#define TESTS_RANKS_H

#include <mpi.h>

#include "sample.h"

static inline MPI_Comm comm_of(const struct task *task)
{
    return *(MPI_Comm *)task->group;
}

/* Calls `part` on the last ranks of the world, so that a task's number is not its world rank. */
void run_on_ranks(struct task team, void (*part)(const struct task *first_of_process));
int sum_over_ranks(const struct task *task, int value);

/* The collective MPI calls that the library has made in this process. */
int collective_calls(void);

#endif
