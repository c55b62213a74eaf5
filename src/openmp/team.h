/* The threads of an OpenMP team, on top of a team of processes. With the team of one underneath
 * this is the OpenMP interface; with MPI, the hybrid one. Only thread 0 uses the processes' team.
 */
#ifndef OPENMP_TEAM_H
#define OPENMP_TEAM_H

#include "team/team.h"

struct thread_team {
    struct team team;
    struct shared *shared;
    int thread;
};

/* Called by every thread. Thread 0 brings the processes' team, which is moved into the new one, or
 * the error that kept it from making one. A failure is common to all and leaves nothing behind. */
int thread_team_init(struct thread_team *self, struct team *processes, int err)
    SHARED(thread_team_init);

/* The processes' team, for thread 0; NULL for the others. */
struct team *thread_team_processes(const struct thread_team *self) SHARED(thread_team_processes);

/* Refuses a thread team that is being closed by another number of threads than opened it. */
int thread_team_check(struct team *team) SHARED(thread_team_check);

#endif
