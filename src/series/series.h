/* A series of numbered checkpoints: one job's time with a run. doc/series.md has the rules.
 *
 *   series.c      the open and the close, and listing both levels
 *   restart.c     which checkpoint to restore, and what a failure leads to
 *   surprises.c   warnings about that choice
 *   take.c        becoming the job that writes
 *   checkpoint.c  opening and closing one
 *   commit.c      committing one, and what follows from that
 *   background.c  writing and committing one while the program computes
 *   going_back.c  setting aside the steps that the run has left
 *   copying.c     the copies from the local level
 *   rescue.c      a job that only makes those
 *
 * Every member holds the same lists of steps and comes to the same decisions. All calls are
 * collective and have one outcome, unless they say otherwise. Errors stay pending for the edge. */
#ifndef SERIES_SERIES_H
#define SERIES_SERIES_H

#include "background/recorder.h"
#include "series/launch.h"
#include "series/lease.h"
#include "series/local.h"
#include "series/queue.h"
#include "series/schedule.h"
#include "team/proxy.h"

/* So many times a restart follows a job that prunes what it has just listed. */
enum { MOST_LISTINGS = 1000 };

/* How far a restart has come. It goes down the steps, and tries a local one before its copy. */
struct restart {
    bool is_under_way;
    struct run *run;    /* the series' own, or that of `from`; NULL for a container of `from` */
    int64_t top;        /* the highest step that is left to try */
    bool is_past_local; /* of that step, only the copy is left */
    int64_t step;       /* the one that was offered last */
    bool is_local;
    bool verifies_first; /* it is the second try of that one, after a read has found damage */
    bool has_writer;     /* another job, as far as the listing shows */
    int64_t listings;
    struct fetch_needs needs; /* of the one that was offered last */
    bool had_all_boxes;       /* among the needs, at its open */
    int fetches;              /* how often that has been offered again, for what was out of reach */
    struct error first_failure;
    struct error
        local_outage;  /* why the local checkpoint gave way to its copy, if not for damage */
    struct error stop; /* what the next call is to fail with */
};

/* The checkpoint that is being written, or that was last. */
struct writing {
    int64_t step;
    struct summary container;
    struct buffer ids; /* of the files that this member owns */
    char *staged;      /* its path, while it is on its way from a stage */
};

/* With the word `background`. While a checkpoint is under way, the rest of the series is its
 * worker's. The program's thread uses only the schedule, and what is here. */
struct background {
    struct worker worker;
    struct recorder recorder;
    struct proxy proxy;
    struct container *container; /* of the checkpoint that is under way, or NULL */
    bool is_started;             /* the worker; with a server that is only once it has the result */
    struct waits waits;
    int64_t copy_time;       /* as at the end of that checkpoint */
    _Atomic int64_t longest; /* that one has taken from its end on, without waiting for calls */
    struct error
        failure;  /* of the last checkpoint. The next begin gives it, and so does the close */
    bool is_told; /* by a begin, so the one after that goes ahead */
};

struct series {
    struct team *team;
    struct words words; /* for a writer */
    struct mode reading;
    struct schedule schedule;
    char *working_folder; /* at the open */
    int64_t machine;

    struct run run, source; /* the second is that of `from` */
    int64_t highest;        /* the step, on either level, or -1 */

    struct job job;
    struct lease lease;
    struct launch launch; /* at the root */
    struct progress_of_job progress;
    int64_t last_at_open; /* the last job in the record on this member's disk */
    int64_t highest_seen; /* `highest` when the job chose its restart; NEVER before that */

    struct restart restart;
    int64_t base;       /* the step of this run that the job goes on from, or -1 */
    int64_t previous;   /* the same, but it may be a step of `from` */
    struct buffer own;  /* the steps that this job has written, as int64_t in ascending order */
    int64_t generation; /* the highest that this member has seen */

    struct container *current; /* the checkpoint that is open */
    struct error fault;        /* of that one and its duplicates */
    int64_t stream_length;     /* this member's, in the last one that it wrote or read */
    struct writing writing;
    struct background background;

    /* With two levels. While the queue has copies, the list of the series' folder is theirs. */
    struct local local;
    const char *local_of_rescue; /* if not NULL, it takes the place of the word's path */
    struct buffer local_names;   /* for the record; the root's */
    struct copy_queue copies;
    int64_t commits;
    int64_t newest_local; /* the step that this job has last written or restored there, or -1 */
    bool copies_prune;    /* the series' folder, once they have arrived */

    bool quiet, is_requeued;
    bool is_listed;
    /* At the root: sion_series_due has tried to take the run; in vain. */
    bool has_asked, was_refused;
    bool has_taken;  /* the run, on all disks */
    bool has_state;  /* the program has restored a checkpoint, or committed one */
    bool must_leave; /* the steps above `base` must be set aside before the next commit */
    bool has_failed; /* in its last attempt to commit */
};

static inline bool has_two_levels(const struct series *series)
{
    return *series->words.series.local;
}

/* Where new checkpoints go. */
static inline struct folder *first_level(struct series *series)
{
    return has_two_levels(series) ? &series->local.folder : &series->run.folder;
}

/* series.c */

/* `series` is zeroed but for its team and a rescue's path, and must not move. It must be cleared,
 * even after an error.
 */
int series_open(struct series *series, int err, const char *folder, const char *mode);

/* Sets *due to a SION_DUE_ constant. It waits for no other member. */
int series_due(struct series *series, int *due);

/* Ends what is under way and gives up the run, whatever has failed. Unless something has, the
 * record gets this ending; with UNKNOWN_END the schedule decides between CLOSED and STOPPED. */
int series_close(struct series *series, int err, enum ending ending);

/* Not collective. */
int series_clear(struct series *series);

/* Not collective: refuses words that need a shared folder, if it is known that this one is not. */
int series_check_shared(const struct series *series);

/* Lists both levels. Until the job has taken the run, it reads the record too. */
int series_list(struct series *series);

/* Turns an error that all members have into one warning. */
void series_warn(const struct series *series);

/* Not collective: whether this member prints the series' warnings. */
static inline bool series_speaks(const struct series *series)
{
    return series->team->rank == ROOT && !series->quiet;
}

/* restart.c */

/* Opens the next checkpoint to restart from. Without an error, `current` stays NULL if the program
 * is to start afresh. */
int series_restart(struct series *series);

/* Closes it, and decides what follows from a failure. */
int series_end_restore(struct series *series, int err);

/* Fails if the job would lose the run's state by writing without having restored it. */
int series_check_restored(struct series *series);

/* surprises.c. These only warn, and are not collective. `run` is the one to restart from, and
 * `highest` its highest step on either level. */
void tell_of_surprising_steps(const struct series *series, const struct run *run, int64_t highest);
void tell_of_unseen_disks(const struct series *series, const struct run *run);

/* take.c */

/* Not collective, at the root: the part of taking the run that it can do alone. */
int series_take_alone(struct series *series);

/* Does nothing if the job has taken the run. */
int series_take(struct series *series);

/* Not collective: fails if another job has taken this one's place. */
int series_check_writer(struct series *series);

/* Not collective, and no failure is more than a warning. */
void series_give_up(struct series *series, enum ending ending);

/* checkpoint.c */

/* Refuses the words if no checkpoint could be committed with them. */
int series_check_words(struct series *series);

enum { MAY_MEND = 1, VERIFY_FIRST = 2 };

/* Opens the container of that name for reading, and sets `current`. `folder` is NULL, or lists it.
 */
int series_open_reader(struct series *series, const char *name, const struct folder *folder,
                       int64_t step, int how);

/* Makes the lost and damaged files of a checkpoint again, if its redundancy can; and lists anew. */
int series_mend(struct series *series, const struct folder *folder, int64_t step);

/* Closes and frees `current`. */
int series_close_current(struct series *series, int err);

/* Its two halves. The first takes the handle from the program and its duplicates, and gives the
 * first fault that any of them has had. The second does not free the container. */
int series_withdraw_current(struct series *series, int err);
int series_close_container(struct series *series, struct container *container, int err);

/* Sets aside what is above the base, if the job has still to do that. */
int series_leave_if_due(struct series *series);

int series_begin(struct series *series, int64_t step);

/* commit.c */

int series_end_writing(struct series *series, int err);

/* Closes a checkpoint that the program no longer has, and sees to what follows. It does not free
 * it.
 */
int series_commit(struct series *series, struct container *container, int err);

/* Waits for a staged checkpoint, since older ones may go only once that has arrived. */
int series_await_staged(struct series *series);

/* background.c. These do nothing without the word. */

int series_open_background(struct series *series);

/* Not collective: hands the commit to the worker. */
void series_commit_later(struct series *series, struct container *container);

/* In sion_series_due: goes on with the checkpoint that is under way as far as that needs no
 * waiting, and adds to the outlook. */
int series_attend_background(struct series *series, bool all_are_ready, struct outlook *outlook);

/* All three wait until no checkpoint is in the background. series_finish_background also returns
 * the error of the last one. series_clear_background is for a begin, and returns that error only
 * once. */
void series_await_background(struct series *series);
int series_finish_background(struct series *series);
int series_clear_background(struct series *series);

/* going_back.c */

/* Moves to set-aside/ what does not count in the series' folder, and stores the record. */
int series_set_aside(struct series *series);

/* Goes back: the steps above `limit` no longer count, and are set aside or removed. It also notes
 * in the record that the steps of earlier jobs count only up to `began`. */
int series_leave(struct series *series, int64_t limit, int64_t began);

/* Not collective. */
bool series_has_written(const struct series *series, int64_t step);

/* copying.c */

void series_init_copies(struct series *series);

/* Not collective: after a listing, marks the local checkpoints that must have a copy. */
void series_mark_milestones(struct series *series);

/* Waits until at most so many copies are outstanding, and warns of those that have failed. */
void series_collect_copies(struct series *series, int most);

/* Before a step is written: waits for what would be in its way. */
void series_make_room(struct series *series, int64_t step);

/* Copies a local checkpoint unless its copy is whole, and waits for that. */
int series_copy_now(struct series *series, int64_t step);

/* The same for the usable milestones among these steps, and for `newest`. A failure is a warning.
 */
void series_copy_missed(struct series *series, struct range steps, int64_t newest);

/* After a local commit: queues its copy if it is due one, and prunes the local level. */
int series_committed_locally(struct series *series, int64_t step, bool is_milestone, bool is_again);

/* At the close. Fails if the newest checkpoint cannot be copied. */
int series_finish_copies(struct series *series);

/* rescue.c */

/* Not collective: sets the series' local_names. */
int series_name_local(struct series *series, const char *mode);

/* Copies the newest local checkpoint that the team's nodes can restore, and the milestones. Sets
 * *step to the one that a restart on those nodes takes, or to -1. */
int series_rescue(struct team *team, const char *folder, int64_t *step);

#endif
