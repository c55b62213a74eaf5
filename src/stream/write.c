/* Writing a stream. The cursor is always in the last chunk. The program can move it back within
 * that chunk, to patch, but a fill never falls except by stream_truncate. */
#include "stream/stream.h"

#include "stream/progress.h"
#include "stream/sums.h"

static int roll_over(struct stream *stream)
{
    if (stream->contents.chunks == MAX_CHUNKS ||
        stream->stride > (MAX_OFFSET - stream->start) / (stream->chunk + (int64_t)2))
        return refuse("task %d cannot have more than %d chunks", stream->task, stream->chunk + 1);
    int err = channel_reach(stream->channel,
                            stream_chunk_start(stream, stream->chunk + 1) + stream->capacity);
    if (!err)
        err = progress_make_way(stream);
    if (!err)
        err = contents_add_chunk(&stream->contents, 0);
    if (err)
        return err;
    channel_drop_window(stream->channel);
    stream->base += stream_fill(stream);
    stream->chunk++;
    stream->offset = 0;
    return 0;
}

static int too_large(const struct stream *stream, int64_t size)
{
    return refuse("%" PRId64 " bytes do not fit the chunk size of task %d, which is %" PRId64, size,
                  stream->task, stream->limit);
}

int stream_make_room(struct stream *stream, int64_t size)
{
    if (size > stream->limit)
        return too_large(stream, size);
    return size && size > stream->limit - stream->offset && !stream->astray ? roll_over(stream) : 0;
}

int stream_advance(struct stream *stream, const void *data, int64_t size)
{
    int64_t patched = min64(size, stream_fill(stream) - stream->offset);
    int err = sums_add(stream, (const char *)data + patched, size - patched);
    mirror_add(&stream->mirror, stream_tell(stream), data, size);
    stream->offset += size;
    stream->contents.fills[stream->chunk] += size - patched;
    return err;
}

int stream_choose_framing(struct stream *stream, enum framing framing)
{
    if (stream->framing == UNDECIDED)
        stream->framing = framing;
    if (stream->framing == framing)
        return 0;
    return refuse(framing == PLAIN ? "task %d writes key-value records, which plain bytes among "
                                     "them would make unreadable"
                                   : "task %d has written plain bytes, so key-value records after "
                                     "them could not be found",
                  stream->task);
}

/* Slice by slice, so that the checksum and the system's copy fetch the bytes from memory only once.
 * Tasks that share a file take turns at the copy, so there the checksum does the fetching. */
static int write_in_chunk(struct stream *stream, const char *data, int64_t size)
{
    bool shared = stream->stride > stream->capacity;
    int64_t slice = shared ? MiB : MiB / 2;
    int err = 0;
    /* Reserving takes the file's lock too, so a stream that keeps growing reserves a little ahead.
     */
    if (size >= DIRECT_TRANSFER)
        channel_reserve(
            stream->channel, stream_position(stream), size,
            min64(min64(stream->offset / 8, 8 * MiB), stream->limit - stream->offset - size));
    for (int64_t done = 0, step; !err && done < size; done += step) {
        int64_t at = stream_position(stream);
        step = size > slice ? min64(size - done, slice - at % slice) : size;
        if (shared)
            err = stream_advance(stream, data + done, step);
        if (!err)
            err = channel_write(stream->channel, data + done, step, at);
        if (!err && !shared)
            err = stream_advance(stream, data + done, step);
    }
    return err;
}

int stream_write(struct stream *stream, const void *data, int64_t size)
{
    struct channel *channel = stream->channel;
    channel_drop_window(channel);
    if (size && !stream->limit)
        return too_large(stream, size);
    if (size && stream->astray)
        return refuse("task %d has left the file position before its current chunk", stream->task);
    mirror_expect(&stream->mirror, stream_tell(stream), size);
    for (int64_t done = 0, step; done < size; done += step) {
        int err = stream_make_room(stream, 1);
        if (err)
            return done ? as_loss(err) : err;
        step = min64(size - done, stream->limit - stream->offset);
        err = write_in_chunk(stream, (const char *)data + done, step);
        if (err)
            return err;
    }
    if (size && stream->offset < stream->limit)
        channel_offer_room(channel, stream_position(stream), stream->limit - stream->offset);
    return 0;
}

int stream_follow_writer(struct stream *stream, int64_t offset)
{
    if (offset > stream->capacity)
        return fail_in(stream->channel->part.path, EOVERFLOW,
                       "task %d has written %" PRId64 " bytes to a chunk of %" PRId64
                       "; call sion_ensure_free_space first",
                       stream->task, offset, stream->capacity);
    stream->astray = offset < 0;
    if (stream->astray)
        return 0; /* at work in an earlier chunk, which changes no fill */

    stream->offset = offset;
    if (offset <= stream_fill(stream))
        return 0;
    /* Too late for a refusal: the bytes are there. */
    int err = stream_choose_framing(stream, PLAIN)
                  ? -EILSEQ
                  : sums_add_raw(stream, offset - stream_fill(stream));
    stream->contents.fills[stream->chunk] = offset;
    return err;
}

void stream_go_to_end(struct stream *stream)
{
    stream->chunk = stream->contents.chunks - 1;
    stream->offset = stream_fill(stream);
    stream->inherited = contents_length(&stream->contents);
    stream->base = stream->inherited - stream->offset;
    stream->new_piece = true;
}

int stream_truncate(struct stream *stream, int64_t length)
{
    int64_t base = stream->base;
    int chunk = stream->chunk;
    if (length < 0 || length > base + stream_fill(stream))
        return refuse("task %d has %" PRId64 " bytes, and cannot be cut to %" PRId64, stream->task,
                      base + stream_fill(stream), length);
    if (length == base + stream_fill(stream) && length == stream_tell(stream) && !stream->astray)
        return 0;
    while (chunk && base >= length)
        base -= stream->contents.fills[--chunk];

    int err = channel_flush(stream->channel);
    if (!err)
        err = sums_cut(stream, stream_chunk_start(stream, chunk) - base, length);
    if (err)
        return err;
    stream->contents.chunks = chunk + 1;
    stream->chunk = chunk;
    stream->base = base;
    stream->offset = stream->contents.fills[chunk] = length - base;
    stream->inherited = min64(stream->inherited, length);
    stream->last_cut = length;
    stream->new_piece = true;
    stream->astray = false;
    return progress_cut(stream);
}
