/* Keeping writes for a collector. */
#include "stream/backlog.h"

#define MAX_BYTES (4 * MiB)
#define MAX_EXTENTS 1024 /* each takes a round of messages */

bool backlog_has_room(const struct backlog *backlog, size_t size)
{
    return backlog->extents.count < MAX_EXTENTS && size <= MAX_BYTES - backlog->bytes.size;
}

int backlog_add(struct backlog *backlog, const void *data, size_t size, int64_t at)
{
    put(&backlog->bytes, data, size);
    return buffer_status(&backlog->bytes) ? -ENOMEM
                                          : extents_add(&backlog->extents, at, (int64_t)size);
}

void backlog_free(struct backlog *backlog)
{
    buffer_free(&backlog->bytes);
    extents_free(&backlog->extents);
}
