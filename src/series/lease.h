/* How one job at a time gets to write to a folder, on any file system and without locks.
 *
 * A lease is a folder with the job's ID in its name. In it is a file, the heartbeat, that a thread
 * rewrites while the job lives. Another job watches that file, and compares no clocks. It takes a
 * lease away by renaming it. From then on every path through it fails, so its job can change
 * nothing any more, however late it wakes up. Nothing here is collective. */
#ifndef SERIES_LEASE_H
#define SERIES_LEASE_H

#include <pthread.h>
#include <stdatomic.h>

#include "os/process.h"
#include "series/folder.h"

#define DEFAULT_LEASE (30 * SECOND)

/* How far a job has come. Its heartbeat reads that while the job goes on. */
struct progress_of_job {
    _Atomic int64_t calls;        /* of the series */
    _Atomic int64_t from, newest; /* the step that it has restored, and committed last; or -1 */
};

/* What a heartbeat says. */
struct writer {
    int64_t id;
    int64_t beat, lease;
    struct process_name process;
    int64_t launch; /* or 0 */
    struct progress_of_job progress;
};

struct lease {
    struct writer self;
    bool is_held;
    bool has_replaced;       /* a writer that was silent, and may yet wake up */
    atomic_bool is_replaced; /* by another job, as the last beat has found */

    /* For lease.c alone. */
    const struct progress_of_job *progress;
    char *heartbeat, *record;
    pthread_t thread;
    int wakeup; /* a descriptor */
    atomic_bool is_ending;
    _Atomic int64_t begun_beats, ended_beats, confirmed_at;
};

/* The arguments of lease_take: who asks, its lease time, and whose leases it need not wait for. */
struct bid {
    int64_t job;
    int64_t lease;     /* 0: not given */
    int64_t ended_job; /* one that is known to have closed, or 0 */
    bool quiet;
    int64_t launch;                         /* this job's, or 0 */
    int64_t ended_launch;                   /* one whose jobs have been ended, or 0 */
    const struct progress_of_job *progress; /* or NULL */
};

/* Takes the folder from those whose leases its list shows, waiting for a silent one; and lists it
 * again. Fails with EBUSY if another job is alive. */
int lease_take(struct lease *lease, struct folder *folder, const struct bid *bid);

/* Fails if another job has taken the lease. It does not wait long for a folder that has stalled,
 * and takes a folder that is out of reach for no loss. */
int lease_confirm(struct lease *lease);

/* Lets the next beat come at once, if the lease is held. */
void lease_beat_now(struct lease *lease);

/* Gives it up, if it is held. */
int lease_release(struct lease *lease, const struct folder *folder);

/* In a forked child, which must leave the parent its lease. */
void lease_forget(struct lease *lease);

/* Reads the heartbeat of a job. Fails with ENOENT if it has none. */
int lease_read(const struct folder *folder, int64_t job, struct writer *writer);

/* For a local folder, where a lease has no heartbeat thread and stays after its job has ended.
 * lease_pass_on renames the lease of job `from` to that of job `to`, and fails if another job has
 * renamed it first. folder_fence must have been called for `to`. */
int lease_make(const struct folder *folder, const struct writer *writer);
int lease_pass_on(const struct folder *folder, int64_t from, int64_t to);
int lease_remove(const struct folder *folder, int64_t job);

#endif
