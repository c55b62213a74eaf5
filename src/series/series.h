/* A series of numbered checkpoints: which to restart from, and which to keep.
 *
 * The folder is the only lasting state. This layer decides and the edge opens and closes, so a
 * checkpoint is a container like any other. Every member holds the same list of checkpoints and
 * comes to the same decisions. All calls are collective and have one outcome, unless they say so.
 */
#ifndef SERIES_SERIES_H
#define SERIES_SERIES_H

#include "series/local.h"
#include "series/schedule.h"

struct series {
    struct team *team;
    struct words words; /* for a writer */
    struct mode reading;
    struct schedule schedule;
    char *working_folder; /* at the open */
    struct folder folder;
    struct retention retention;
    bool quiet;

    /* With two levels. */
    struct local local;
    int64_t commits;
    int64_t newest_local; /* the step that this run has last written or restored there, or -1 */

    int64_t generation; /* the highest of any checkpoint */
    bool must_restore;  /* before it may write, since the folder holds checkpoints */

    /* A restart goes through these, newest first. */
    struct checkpoint *candidates;
    size_t ncandidates, tried;
    struct error first_failure;
};

/* It must be cleared, even after an error. `series` is zeroed, but has its team. */
int series_open(struct series *series, int err, const char *folder, const char *mode);

/* Not collective. */
int series_clear(struct series *series);

/* Turns an error that all members have into one warning. */
void series_warn(const struct series *series);

/* The next checkpoint to restart from. NULL without an error means that the program starts afresh.
 */
int series_next(struct series *series, const struct checkpoint **next);

/* What has become of the one that series_next gave last. The first is not collective. */
void series_restored(struct series *series);
void series_passed_over(struct series *series, const char *reason);

/* Refuses a step that may not be written. */
int series_begin(struct series *series, int err, int64_t step);

/* After a commit. Nothing can undo that any more, so a failure to prune is a warning. */
void series_committed(struct series *series, int64_t step);

/* Waits for the copies in the background. Fails if the newest checkpoint cannot be copied. */
int series_finish(struct series *series);

static inline bool has_two_levels(const struct series *series)
{
    return *series->words.series.local;
}

/* Where new checkpoints go. */
static inline const struct folder *first_level(const struct series *series)
{
    return has_two_levels(series) ? &series->local.folder : &series->folder;
}

#endif
