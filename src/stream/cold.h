/* A *cold* stream is one that is read once, and is not in the system's cache. It is read past that
 * cache, so the system does not read ahead for it. These calls decide what to fetch instead. */
#ifndef STREAM_COLD_H
#define STREAM_COLD_H

#include "stream/stream.h"

/* What the program has been given reads through the same descriptor. */
static inline bool reads_uncached(const struct stream *stream)
{
    return stream->is_cold && stream->channel->is_uncached && !stream->channel->exported.active;
}

/* Comes before each read, of `size` bytes at the cursor. */
void cold_note_read(struct stream *stream, int64_t size);

/* Comes before a fetch of `*needed` bytes at `from` in the current chunk, which the buffer lacks.
 * Either it brings them there, or it sets the channel_fetch's `needed` and `limit`. */
void cold_prepare_fetch(struct stream *stream, int64_t from, int64_t *needed, int64_t *limit);

#endif
