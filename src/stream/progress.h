/* Keeping a stream's progress record. A stream that is never flushed has none. */
#ifndef STREAM_PROGRESS_H
#define STREAM_PROGRESS_H

#include "format/progress.h"
#include "stream/stream.h"

struct progress {
    struct progress_place place;
    struct progress_head head; /* as last written */
    int fills;                 /* how much of the contents its entries hold */
    int64_t pieces;
};

/* Flushes the stream and records all of it. A first record goes beyond file offset `clear_of`. */
int progress_flush(struct stream *stream, int64_t clear_of);

/* What the record must be told of, if there is one: the cursor is about to enter the next chunk;
 * the stream has been cut; pieces that it lists have become stale. */
int progress_make_way(struct stream *stream);
int progress_cut(struct stream *stream);
int progress_rewrite(struct stream *stream);

/* Zeroes what a record occupies before chunk number `end`. */
int progress_erase(const struct part *part, struct row row, struct progress_place place,
                   int64_t end);

#endif
