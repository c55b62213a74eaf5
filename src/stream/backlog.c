/* Keeping writes for a collector. */
#include "stream/backlog.h"

#define MAX_BYTES (4 * MiB)
#define MAX_EXTENTS 1024 /* each takes a round of messages */

bool backlog_has_room(const struct backlog *backlog, size_t size)
{
    return backlog->count < MAX_EXTENTS && size <= MAX_BYTES - backlog->bytes.size;
}

int backlog_add(struct backlog *backlog, const void *data, size_t size, int64_t at)
{
    put(&backlog->bytes, data, size);
    if (buffer_status(&backlog->bytes) ||
        grow(&backlog->extents, &backlog->room, backlog->count + 1, sizeof *backlog->extents))
        return -ENOMEM;
    struct extent *last = backlog->count ? &backlog->extents[backlog->count - 1] : NULL;
    if (last && last->at + last->size == at)
        last->size += (int64_t)size;
    else
        backlog->extents[backlog->count++] = (struct extent){at, (int64_t)size};
    return 0;
}

void backlog_free(struct backlog *backlog)
{
    buffer_free(&backlog->bytes);
    free(backlog->extents);
    *backlog = (struct backlog){0};
}
