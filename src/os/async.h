/* Writing in the background: one thread and one bounded buffer for the whole process, for as long
 * as anybody uses them. Writes reach the file in the order in which they were posted.
 *
 * If the program has the FILE, it could patch bytes that are still on their way, and the thread
 * would then overwrite the patch. So the thread holds the FILE's lock while it has bytes for that
 * file, and the program's own stdio calls wait for it. */
#ifndef OS_ASYNC_H
#define OS_ASYNC_H

#include <stdatomic.h>
#include <stdio.h>

#include "os/part.h"

/* One file's dealings with the thread. */
struct async_file {
    bool in_use;
    int forks;      /* process_forks at the open */
    atomic_int err; /* the first; nothing is written after it */

    /* Under the writer's lock. */
    int64_t waiting; /* writes */
    FILE *locked;
};

/* The buffer's size is that of the first user. */
int async_open(struct async_file *async, int64_t buffer_size);
void async_close(struct async_file *async);

/* Copies the bytes, waiting only if the buffer is full. `guard` is the exported FILE, or NULL.
 * The thread is left asleep until async_dispatch, or it would compete with the caller's
 * copying.
 */
int async_post(struct async_file *async, const struct part *part, FILE *guard, const void *data,
               size_t size, int64_t at);

void async_dispatch(const struct async_file *async);
bool async_is_idle(const struct async_file *async);

/* Both give the error of a background write, if there was one. */
int async_status(const struct async_file *async, const struct part *part);
int async_drain(struct async_file *async, const struct part *part);

#endif
