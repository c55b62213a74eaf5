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
    const char *permit; /* as in a fileset */
    struct striping striping;

    /* Runs in the root's thread, after each copy has been committed. */
    void (*on_arrival)(void *context, int64_t step, int files);
    void *context;

    /* The oldest first. A member that has no part in a copy has no drain for it. */
    struct queued_copy {
        int64_t step;
        struct drain *drain;
    } entries[MOST_QUEUED + 1];
    int count;
};

/* Queues a copy, for which there must be room. `originals` has the paths, as texts, of those of the
 * checkpoint's originals that this member has listed. */
int queue_add(struct copy_queue *queue, struct team *team, int err, int64_t step,
              const struct buffer *originals);

/* Takes finished copies from the queue, and waits until it has at most `most`. Stops at one that
 * has failed, and gives its error. */
int queue_collect(struct copy_queue *queue, struct team *team, int most);

/* Not collective. */
bool queue_has(const struct copy_queue *queue, int64_t step);

#endif
