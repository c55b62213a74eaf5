/* One member's part in copying a local checkpoint to the series' folder, in a thread.
 *
 * The threads cannot use the team, so they talk through the files, as an atomic commit lays them
 * out. The *head*, which has file 0, creates the pending file 0 and holds its lock. Seeing that,
 * the others copy their files to pending ones. A copy is closed only once it is verified and
 * synced. When the head sees that all are closed, it commits, and prunes the folder. */
#ifndef SERIES_COPIER_H
#define SERIES_COPIER_H

#include <pthread.h>
#include <stdatomic.h>

#include "series/retention.h"

/* An earlier attempt may have left a pending file 0 of the same checkpoint, which the others would
 * take for the head's. So any copy but the first is AWAITED: the team keeps telling the threads
 * what the others have done, and they begin only once the head has. */
enum copy_kind { IN_BACKGROUND, AWAITED };

struct copier {
    const char *from, *to; /* the folders' paths */
    struct checkpoint checkpoint;
    struct buffer numbers; /* of this member's files, as int32_t and rising */
    struct retention retention;
    struct striping striping;
    enum copy_kind kind;
    bool quiet;

    /* Copies run one after the other: each thread first joins the one before. */
    bool has_predecessor;
    pthread_t predecessor;

    /* From the thread. The error may be read once it has finished. */
    atomic_bool has_begun, has_failed, has_finished;
    struct error error;

    /* To the thread, from what the members have told each other. */
    atomic_bool is_cancelled; /* another has failed */
    atomic_bool may_go_on;    /* what it waits for has happened, and so must come into sight */

    struct copier *next;
};

static inline bool copier_is_head(const struct copier *copier)
{
    return copier->numbers.size && !*(const int32_t *)copier->numbers.data;
}

/* The thread's function, which takes a copier. Its last use of that is to set has_finished. */
void *copier_run(void *argument);

#endif
