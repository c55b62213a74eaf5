/* A mirror is a copy in memory of one run of the bytes that a stream has written. Parity and buddy
 * copies are made from it, which costs less than reading those bytes back from the file.
 *
 * It only saves time: it may hold any part of the stream or none, and nothing here can fail. */
#ifndef STREAM_MIRROR_H
#define STREAM_MIRROR_H

#include "base/base.h"

/* For a shorter stream, the fresh memory costs more than it saves. */
#define LEAST_MIRRORED (8 * MiB)

struct mirror {
    int64_t room; /* the most that it may hold; 0 for a stream without a mirror */
    char *bytes;
    int64_t at, size; /* in the joined stream */
};

/* Comes before a write of `size` bytes at `at`. The mirror starts with the first that makes the
 * stream long enough. */
void mirror_expect(struct mirror *mirror, int64_t at, int64_t size);

/* The stream now has these bytes at `at`. If they take the place of others, the mirror is freed. */
void mirror_add(struct mirror *mirror, int64_t at, const void *data, int64_t size);

/* NULL unless it has all these bytes. */
static inline char *mirror_find(const struct mirror *mirror, int64_t at, int64_t size)
{
    return size && at >= mirror->at && at + size <= mirror->at + mirror->size
               ? mirror->bytes + (at - mirror->at)
               : NULL;
}

/* From then on it holds nothing. */
static inline void mirror_free(struct mirror *mirror)
{
    free(mirror->bytes);
    *mirror = (struct mirror){0};
}

#endif
