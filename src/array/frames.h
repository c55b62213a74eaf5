/* A compressed box. Its bytes are cut into runs of one size, so that reading a slice stays cheap,
 * and each run is a record of its own: a frame, or the bytes as they are if they do not shrink.
 * Those records come first. The description follows, and in place of the data a table of where they
 * lie. */
#ifndef ARRAY_FRAMES_H
#define ARRAY_FRAMES_H

#include "array/description.h"
#include "array/region.h"
#include "format/codec.h"
#include "stream/keys.h"

/* The bytes in each run but the last: whole elements, where those are small. Part of the format. */
static inline int64_t run_size(int type)
{
    int64_t most = 256 * KiB;
    return element_size(type) < 256 ? most - most % element_size(type) : most;
}

/* The table has the distance back to each record, and to the end of the last. */
static inline int64_t frame_table_size(int type, int64_t bytes)
{
    return 8 * (divide_up(bytes, run_size(type)) + 1);
}

struct frame_writer {
    struct buffer frame;
    struct buffer table; /* of offsets in the stream, until it is written */
};

/* Gives what is to be stored of a run. It lasts until the next call. */
int frame_make(struct frame_writer *writer, enum codec codec, int type, struct reader run,
               struct reader *stored);
int frame_write(struct frame_writer *writer, struct stream *stream, struct reader stored);

/* Around the writing of the description. */
int frames_end(struct frame_writer *writer, const struct stream *stream);
int frames_write_table(struct frame_writer *writer, struct stream *stream);

/* The run that was last expanded only in part, since the next read will want the rest. */
struct frame_cache {
    const struct stream *stream; /* NULL: there is none */
    int64_t box_at, number;
    struct buffer run, frame;
};

/* A compressed box, whose stream is the current one. */
struct framed_box {
    struct stream *stream;
    const struct box *box;
    int type;
    int64_t bytes;
};

/* Both move the stream's cursor. The second gives the bytes that the box takes up. */
int frames_read(struct frame_cache *cache, struct framed_box from, int64_t offset, int64_t size,
                char *to);
int frames_measure(struct framed_box from, int64_t *stored);

void frame_cache_free(struct frame_cache *cache);

#endif
