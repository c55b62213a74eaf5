/* The local level of a series: a folder on each node's own disk, and the queue of copies from there
 * to the series' folder. All calls are collective and have one outcome, unless they say so. */
#ifndef SERIES_LOCAL_H
#define SERIES_LOCAL_H

#include "mode/mode.h"
#include "series/queue.h"
#include "series/retention.h"

struct local {
    struct folder folder;
    struct copy_queue copies;
    struct retention retention;          /* as of the last time that the queue was empty */
    int64_t identities[MOST_QUEUED + 1]; /* of those in the queue */
    bool quiet;
    struct buffer copied; /* the identities that are known to be in the series' folder */
};

/* It must be freed, even after an error. `shared` has been listed. */
int local_open(struct local *local, struct team *team, const struct words *words,
               const char *working_folder, const struct folder *shared);

/* Not collective. Unless this is a forked child, the queue must be empty. */
void local_free(struct local *local);

/* Queues the copy of a checkpoint in the folder's present list. */
int local_copy(struct local *local, struct team *team, const struct checkpoint *checkpoint,
               const struct retention *retention);

/* Takes finished copies from the queue, and waits until it has at most `most`. Stops at one that
 * has failed, and gives its error. */
int local_collect(struct local *local, struct team *team, int most);

/* Neither is collective. */
bool local_is_copied(const struct local *local, int64_t identity);

/* Removes from the listed folder what is not kept, nor being copied. A milestone goes like any
 * other, once it is in the series' folder. */
int local_prune(struct local *local, struct team *team, const struct retention *retention);

#endif
