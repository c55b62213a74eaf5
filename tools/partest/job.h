/* The plan of a run: which tasks there are, how much data each has, and in which file.
 * Any task can work out any other's part, also in a later run with the same options. */
#ifndef PARTEST_JOB_H
#define PARTEST_JOB_H

#include "program.h"

/* The ranks in one direction, ordered by the data that they move. */
struct seating {
    const struct backend *backend;
    int task_offset; /* task t moves the data of task (t + task_offset) mod tasks */
    MPI_Comm all;
    MPI_Comm file; /* those that share this rank's file */
    int file_rank, file_ranks;
};

struct job {
    const struct program *program;
    const struct options *options;
    int rank, ranks;
    int threads; /* per rank */
    int tasks, files;
    struct seating seatings[DIRECTIONS];
};

/* Collective. If the options do not fit the job, rank 0 says why and all return false. */
bool job_plan(struct job *job, const struct program *program, const struct options *options);
void job_release(struct job *job);

int64_t job_share(const struct job *job, int task);
/* The sum of the shares of the tasks from first up to, but not including, end. */
int64_t job_shares(const struct job *job, int first, int end);
int job_file_of(const struct job *job, int task);
/* For one past the last file, the number of tasks. */
int job_first_task_of(const struct job *job, int file);

#endif
