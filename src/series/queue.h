/* The queue of checkpoints that are being copied from the nodes' own disks to the series' folder.
 * Each copy is a drain. All calls are collective and have one outcome, unless they say otherwise.
 */
#ifndef SERIES_QUEUE_H
#define SERIES_QUEUE_H

#include "commit/drain.h"

/* With more copies waiting, the program waits too, or the local disks would fill. */
enum { MOST_QUEUED = 8 };

struct copy_queue {
    const char *to;     /* the series' folder */
    const char *permit; /* as in the hints of a fileset */
    struct striping striping;

    /* Runs in the root's thread, after each copy has been committed. */
    void (*on_arrival)(void *context, int64_t step, const struct summary *container);
    void *context;

    /* The oldest first. A member that has no part in a copy has no drain for it. */
    struct queued_copy {
        int64_t step;
        struct drain *drain;
    } entries[MOST_QUEUED + 1];
    int count;

    /* At the root: when the latest copy began, or 0; and the longest that one has taken. */
    _Atomic int64_t began, longest;
};

/* Queues a copy, for which there must be room. `originals` has the paths, as texts, of those of the
 * checkpoint's originals that this member has listed. */
int queue_add(struct copy_queue *queue, struct team *team, int err, int64_t step,
              const struct buffer *originals);

/* Takes the oldest copy from the queue if it has ended, and gives its error. It waits for that if
 * the queue has more than `most`. Sets *step to the copy's, or to -1 if it has taken none. */
int queue_collect(struct copy_queue *queue, struct team *team, int most, int64_t *step);

/* Not collective: a generous guess at the time until one more copy would have arrived. It is 0 but
 * at the root. */
int64_t queue_time_to_finish(const struct copy_queue *queue);

/* Not collective. */
bool queue_has(const struct copy_queue *queue, int64_t step);

#endif
