/* The record of a run, in memory and as text. doc/format.md has its lines. */
#ifndef SERIES_RECORD_H
#define SERIES_RECORD_H

#include "os/process.h"
#include "series/folder.h"

enum ending { UNKNOWN_END, CLOSED, STOPPED, FAILED };

enum { BATCH_ROOM = 33 };

struct job {
    int64_t id;
    int64_t began;   /* the highest step of earlier jobs that this job keeps, or -1 */
    int64_t restart; /* the value of its word `restart` */
    int64_t at;      /* in seconds since 1970 */
    int64_t local;   /* a checksum of its local=DIR, or 0 */
    bool counts;     /* the earlier jobs' steps above `began` no longer count */
    enum ending end;
    char batch[BATCH_ROOM], host[HOST_ROOM];
};

struct milestones {
    int64_t every, after, until;
};

struct record {
    int64_t run; /* 0: there is no record */
    int64_t revision;
    int64_t inode, path_sum, disk;
    int64_t newest;
    int64_t left;  /* the highest step that has ever been set aside, or -1 */
    int64_t claim; /* or 0 */
    struct range aside;
    int64_t aside_in;
    struct buffer jobs, milestones, spares; /* of their structures, and of ranges */

    /* Of the last job that had local=DIR, two texts: the path at its root, and the word's value if
     * that has variables, which may differ between nodes. */
    struct buffer local_names;
};

#define NO_RECORD ((struct record){.newest = -1, .left = -1, .aside = NO_STEPS})

/* It is NO_RECORD afterwards. */
void record_free(struct record *record);

/* Both replace a record, which is none after an error. The second takes a missing file for no
 * record. They fail with E_DAMAGED or E_TOO_NEW for what cannot be understood. */
int record_parse(struct record *record, const char *text, const char *path);
int record_load(struct record *record, const struct folder *folder);

/* Appends its text, with a NUL. */
int record_print(const struct record *record, struct buffer *text);

/* NULL if there is none. */
struct job *record_last_job(const struct record *record);

static inline int64_t record_last_id(const struct record *record)
{
    return record->jobs.size ? record_last_job(record)->id : 0;
}

/* Adds a job, or updates it if it is the last. */
int record_put_job(struct record *record, const struct job *job);

/* Whether an earlier try of this batch job has obeyed the same restart=STEP or restart=no. A
 * requeued job then takes the newest checkpoint instead. */
bool record_has_acted(const struct record *record, const struct job *job);

/* The last job that counts, other than this one. NULL if there is none. */
const struct job *record_last_counting(const struct record *record, int64_t other_than);

/* Then the folder has all that the job committed, and the record knows its newest step. */
static inline bool has_ended_well(const struct job *job)
{
    return job && (job->end == CLOSED || job->end == STOPPED);
}

/* Whether the nodes' disks may have checkpoints that the folder lacks. */
bool record_may_have_local(const struct record *record);

/* Whether the job is provably none of this record's. */
bool record_lacks_job(const struct record *record, int64_t job);

/* The highest step that counts on a disk where this job was the last to write. With 0, on one that
 * was written before the record began. */
int64_t record_horizon(const struct record *record, int64_t job);

/* Whether pruning must keep the step: it is a milestone, or lies in one of the `spares`. `previous`
 * is the step of the checkpoint before it, or -1. */
bool record_spares(const struct record *record, int64_t step, int64_t previous);

int record_spare(struct record *record, struct range steps);

/* Keeps the milestones of this interval, if it is not 0, from that step on. */
int record_keep_milestones(struct record *record, int64_t every, int64_t step);

/* Keeps nothing above this step any more. */
void record_cut(struct record *record, int64_t step);

#endif
