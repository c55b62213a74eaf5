/* A snapshot holds a task's log in memory, and has a worker replay it.
 *
 * Its blocks are taken as they are needed, and serve every later checkpoint too. The worker sleeps
 * until it is released, or until no block is left, so that it does not slow the one who fills them.
 */
#ifndef BACKGROUND_SNAPSHOT_H
#define BACKGROUND_SNAPSHOT_H

#include <pthread.h>

#include "background/replay.h"
#include "os/worker.h"

struct block {
    struct block *next;
    char *bytes;
    int64_t used;
};

struct snapshot {
    struct worker worker;
    int64_t block_size;
    int64_t most_blocks, blocks;
    struct replay replay;
    struct buffer result;
    atomic_bool is_whole; /* set by the one who has added the end of the log, and has released it */

    pthread_mutex_t mutex; /* for the rest */
    pthread_cond_t changed;
    struct block *spare, *first, *last; /* from the first to the last they wait for the worker */
    bool is_released, is_cancelled;
};

/* `most` bounds its memory. It takes none yet. */
void snapshot_init(struct snapshot *snapshot, int64_t most) SHARED(snapshot_init);
void snapshot_free(struct snapshot *snapshot) SHARED(snapshot_free);

/* Starts the worker, for a stream in this state. From then on there is at least one block. */
int snapshot_begin(struct snapshot *snapshot, struct reader state) SHARED(snapshot_begin);

/* Gives an empty block. If there is none, it waits for one; or without `waits` gives NULL. */
struct block *snapshot_take(struct snapshot *snapshot, bool waits) SHARED(snapshot_take);

/* Hands a block that has been filled to the worker. */
void snapshot_add(struct snapshot *snapshot, struct block *block) SHARED(snapshot_add);
void snapshot_release(struct snapshot *snapshot) SHARED(snapshot_release);

/* Makes the worker fail soon, without the end of the log. */
void snapshot_cancel(struct snapshot *snapshot) SHARED(snapshot_cancel);

bool snapshot_is_written(const struct snapshot *snapshot) SHARED(snapshot_is_written);

/* Waits for the worker. Without an error, `result` then has the new state of the stream. */
int snapshot_end(struct snapshot *snapshot) SHARED(snapshot_end);

#endif
