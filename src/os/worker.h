/* A worker is a thread that does one job beside the program: a drain, the writing or the commit of
 * a checkpoint in the background, reading ahead, or freeing the room of removed files.
 *
 * A process waits for its workers when it exits. A forked child has none of them. */
#ifndef OS_WORKER_H
#define OS_WORKER_H

#include "base/error.h"

struct worker {
    int (*run)(struct worker *worker);

    /* NULL, or called at the exit of the process, from another thread. The job can then no longer
     * count on the program, and must end without it. */
    void (*abandon)(struct worker *worker);

    /* Workers with one owner run one after the other, and the owner joins each. */
    void *owner;

    /* Without an owner, a worker is found by its key. If it succeeds it is freed by `dispose`. */
    const char *key;
    void (*dispose)(struct worker *worker);

    bool tells_at_exit; /* of its failure, if its owner has not joined it */

    /* For worker.c alone. */
    struct worker *next;
    int forks;
    bool is_started, is_done;
    struct error error;
};

/* After an error nothing has happened, and the job can be done in the caller's thread instead. Its
 * result is then kept just as a thread's. */
int worker_start(struct worker *worker);
void worker_run_here(struct worker *worker);

/* The same for a job that is given up, with this error. */
void worker_fail(struct worker *worker, int err);

bool worker_is_done(const struct worker *worker, bool *has_failed);

/* Whether it was started before a fork, and this is the child. Its job then never goes on. */
bool worker_is_of_parent(const struct worker *worker);

/* Waits, and gives the job's error. The worker can then be started again. One that has not been
 * started gives 0. */
int worker_join(struct worker *worker);

/* For those without an owner. The first waits for all with this key, or with NULL for all, and
 * gives the error of one that has failed. Each failure is given once. */
int workers_wait(const char *key);
bool workers_are_listed(void);

/* Whether the calling thread is a worker. */
bool is_in_worker(void);

#endif
