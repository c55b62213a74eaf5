/* A drain brings a container from the nodes' own disks to its name, in the background. Both `stage`
 * and a series' `local` use it.
 *
 * A thread of each member copies its part to the pending files. The threads cannot use the team, so
 * each notes its part in the drain status, a file beside the container. The root's thread commits
 * once no part is missing, and removes the status. */
#ifndef COMMIT_DRAIN_H
#define COMMIT_DRAIN_H

#include <stdatomic.h>

#include "commit/drain_status.h"
#include "fileset/replace.h"
#include "os/copy.h"
#include "os/worker.h"

struct drain;

struct drain_ops {
    /* Copies this member's part, and notes it in the status. */
    int (*deliver)(struct drain *drain);

    /* After that, and at the root after the commit. */
    int (*conclude)(struct drain *drain);
};

struct drain {
    struct worker worker;
    const struct drain_ops *ops;
    struct fileset fileset;
    struct replacement
        replacement; /* it has the home of file 0, and at the root those of all files */
    int64_t ticket;  /* the status is this drain's only while it holds this number */
    int rank;
    struct lock lock;
    struct buffer parts; /* what this member copies, in the form that `deliver` wants */

    /* NULL for a staged container, else the series' struct copy_queue. The drains of one queue run
     * one after the other, and the queue joins each. */
    void *owner;
    atomic_bool is_cancelled; /* since another member has failed */
    atomic_bool is_abandoned; /* no cancellation can come any more, so waits time out */

    /* For drain.c alone. */
    char *key; /* the same for all spellings of the container's name */
    time_t last_beat;
};

/* `drain` is zeroed memory from malloc. It must be started or freed, even after an error. */
int drain_init(struct drain *drain, const struct fileset *set, int64_t identity, int rank,
               int files);
void drain_free(struct drain *drain);

/* Takes the drain over. Starting cannot fail: what is wrong by then is reported by a wait. */
void drain_start(struct drain *drain);

/* Waits for this process's drains of the container with that name, or for all if it is NULL, and
 * gives the error of one that has failed. Each failure is given once. Those with an owner are left
 * to that. */
int drain_wait(const char *name) SHARED(drain_wait);
bool drain_is_busy(void) SHARED(drain_is_busy);

/* For the owner: waits, frees the drain and gives its error. */
int drain_join(struct drain *drain);

/* For a drain's own functions. */

static inline const char *drain_home(const struct drain *drain)
{
    return drain->replacement.homes.data;
}

/* An observer for its copying, which shows the others that it is alive. */
struct observer drain_observer(struct drain *drain);

/* Waits until the root has made the status; or until it has committed, and removed it. */
int drain_await_status(const struct drain *drain, bool exists);

/* Once no part is missing: commits, and removes the status. If an earlier drain has committed
 * already, as a repair may find, it only finishes that commit. */
int drain_commit(struct drain *drain);

/* Fails if the name has been given to a newer container than the one that is pending for it. */
int check_not_superseded(const char *home);

#endif
