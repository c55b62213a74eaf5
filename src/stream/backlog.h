/* Writes that a task keeps in memory, so that its collector can make them at the close, together
 * with those of the neighbours. */
#ifndef STREAM_BACKLOG_H
#define STREAM_BACKLOG_H

#include "format/extents.h"

struct backlog {
    struct extents extents;
    struct buffer bytes; /* of all extents, in their order */
};

/* A task with more than this to write gains nothing from a collector. */
bool backlog_has_room(const struct backlog *backlog, size_t size);
int backlog_add(struct backlog *backlog, const void *data, size_t size, int64_t at);
void backlog_free(struct backlog *backlog);

#endif
