/* The Slurm job in which sionrun runs, if any. Slurm is asked through its commands. */
#ifndef RUN_SLURM_H
#define RUN_SLURM_H

#include "job.h"

struct slurm {
    const char *job; /* its ID, or NULL */
    int64_t end;     /* in seconds since 1970, or 0 if that is unknown */
    int nodes;       /* 0 if Slurm has not answered */
    int nodes_at_start, cpus_at_start, tasks_at_start;
    char
        name[64]; /* for commands, to which the ID of an array's last job would mean all its jobs */
};

/* Both ask for the job's end and its nodes, and put those in the environment of later commands. The
 * second gives whether Slurm has answered. */
void slurm_begin(struct slurm *slurm);
bool slurm_update(struct slurm *slurm);

static inline bool slurm_has_lost_nodes(const struct slurm *slurm)
{
    return slurm->nodes < slurm->nodes_at_start;
}

/* Whether a task can be started on each node now. Slurm takes minutes to give up a dead one. */
bool slurm_nodes_answer(const struct slurm *slurm);

/* Appends the arguments that start one task on each node. They last until the next call. */
void slurm_put_launcher(const struct slurm *slurm, struct buffer *arguments);

/* Sends a signal to the tasks of the job's steps. */
bool slurm_signal_tasks(const struct slurm *slurm, int signal);

bool slurm_requeue(const struct slurm *slurm);

#endif
