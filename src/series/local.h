/* The local level of a series: the run's folder on each node's own disk.
 *
 * It has no record. The lease of the last job that wrote there stays, and stands for one: with the
 * run's record, it tells which of the disk's checkpoints still count. All calls are collective, and
 * have one outcome, unless they say otherwise. */
#ifndef SERIES_LOCAL_H
#define SERIES_LOCAL_H

#include "series/run.h"

struct local {
    struct folder folder;
    char *given, *base; /* DIR, and the folder in which a run gets its own; both as names */
    int64_t claim; /* a checksum of the series' path, by which libsion 1.1 found its local folder */
    int64_t last_job;    /* at a caretaker: the one whose lease is on its disk, or 0 */
    bool has_last_lease; /* some disk has that of the last job in the record */
};

/* Makes DIR, and finds the disks. It must be freed, even after an error. */
int local_open(struct local *local, struct team *team, const char *working_folder,
               const char *given, const struct folder *shared, int64_t machine);
void local_free(struct local *local);

/* Finds the disks again, and fails unless it can. The folder must then be listed. */
int local_find_disks(struct local *local, struct team *team, const char *working_folder,
                     int64_t machine);

/* After run_read: finds the run's folder, and lists what counts in it. */
int local_list(struct local *local, struct team *team, int err, const char *working_folder,
               struct run *run);

/* Not collective, and a failure is ignored: makes the folder on a new node, so that lost files can
 * be rebuilt there. */
void local_provide(struct local *local, const struct run *run);

/* The two halves of taking the listed folder. The first removes what does not count. The second
 * passes the lease on to this job, which the stored record must know by then. */
int local_clear(struct local *local, struct team *team, const struct run *run);
int local_take(struct local *local, struct team *team, int64_t job);

#endif
