/* What the heat and atoms examples share: a run that can be killed at any moment, and started
 * again on any number of ranks. It keeps two containers:
 *
 *     NAME.sion          the checkpoint: arrays, replaced atomically
 *     NAME-history.sion  a line of text per step, appended by rank 0
 *
 * The history has one task, so appending to it does not depend on the number of ranks. The
 * checkpoint stores the history's length, and a restart cuts off what was logged after it. */
#ifndef JOB_H
#define JOB_H

#include <limits.h>
#include <mpi.h>
#include <sion.h>
#include <sion_array.h>
#include <stdbool.h>

struct job {
    int rank, ranks;
    sion_int64 step, last_step, interval;
    char checkpoint[PATH_MAX], history[PATH_MAX];
    int history_sid;
    sion_int64 history_length;
};

/* Ends all ranks unless `ok`. The library has already said on stderr what went wrong. */
void require(bool ok);

/* Starts MPI and takes the arguments NAME STEPS INTERVAL. If there is a checkpoint, returns it
 * open, for the caller to read its arrays and call sion_parclose; otherwise -1. */
int job_start(struct job *job, int argc, char **argv);

/* Counts a step, and adds a line with rank 0's values to the history. */
void job_log_step(struct job *job, const double *values, int count);

/* Between begin and commit, the caller writes its arrays, of about `bytes` on this rank. */
bool job_checkpoint_is_due(const struct job *job);
int job_begin_checkpoint(struct job *job, sion_int64 bytes);
void job_commit_checkpoint(struct job *job, int sid);

void job_finish(struct job *job);

#endif
