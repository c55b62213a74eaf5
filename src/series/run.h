/* A run: a folder of checkpoints with its record. Reading one changes nothing in it.
 * Functions that take a team are collective, and have one outcome. */
#ifndef SERIES_RUN_H
#define SERIES_RUN_H

#include "series/record.h"

struct run {
    struct folder folder;
    struct record record; /* the same on all members */
    int64_t reader;       /* this job's ID; a run without a record gets it as its own */
    int64_t wanted;       /* the STEP of restart=STEP, if any; an adoption keeps all up to it */
    bool is_adopted;      /* no disk has a sound record, so `record` is a new one */
    bool is_damaged;      /* and one has a damaged record */
    bool is_mixed;        /* the disks have the records of different runs */

    int64_t last_on_disk; /* the last job in the record on this member's disk, or 0 */
};

/* Finds the disks, and reads the record. It must be freed, even after an error. */
int run_open(struct run *run, struct team *team, int err, int64_t machine, enum probing probing);
void run_free(struct run *run);

/* Makes the record that of a new run, which has no local checkpoints. */
static inline void run_renew(const struct run *run, struct record *record)
{
    record->run = run->reader;
    record->claim = 0;
}

/* Reads the record again, and sets the folder's horizon. */
int run_read(struct run *run, struct team *team, int err);

/* Reads the record on this member's disk into `own`. Fails with EBUSY if a job has taken the run
 * after that one, unless it is this job. */
int run_check_unchanged(const struct run *run, int64_t last_job, struct record *own);

#define START_AGAIN "; start this job again, and it goes on from there"

/* After run_read: lists the folder, and adopts it if it has no record. `local` is NULL, or the
 * local level, which has been listed. */
int run_list(struct run *run, struct team *team, int err, struct folder *local);

/* At a caretaker that has the lease. */
int run_store_own(struct run *run);

/* Writes the next revision of the record to all disks. */
int run_store(struct run *run, struct team *team, int err);

/* At a caretaker: whether a job has a lease in the listed folder, and may be alive. */
bool run_may_have_writer(const struct run *run);

/* The job that the record shows to have closed, or 0. */
static inline int64_t run_ended_job(const struct run *run)
{
    const struct job *last = record_last_job(&run->record);
    return last && last->end != UNKNOWN_END ? last->id : 0;
}

/* adoption.c, for a folder without a record: finds the checkpoint that was written last, and drops
 * all higher steps from the lists, since the run had gone back below them. */
int run_adopt(struct run *run, struct team *team, struct folder *local);

#endif
