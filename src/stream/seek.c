/* Moving the cursor of a stream that is being read. */
#include "stream/stream.h"

void stream_next_chunk(struct stream *stream)
{
    stream->base += stream_fill(stream);
    stream->astray = false;
    stream->chunk++;
    stream->offset = 0;
}

void stream_resume(struct stream *stream)
{
    if (stream->offset == stream_fill(stream) && stream->chunk + 1 < stream->contents.chunks)
        stream_next_chunk(stream);
}

/* One more than there are chunks: the last is the stream's length. */
static int need_bases(struct stream *stream)
{
    const struct contents *contents = &stream->contents;
    if (stream->bases)
        return 0;
    int err = ALLOCATE(stream->bases, (size_t)contents->chunks + 1);
    for (int chunk = 0; !err && chunk < contents->chunks; chunk++)
        stream->bases[chunk + 1] = stream->bases[chunk] + contents->fills[chunk];
    return err;
}

int stream_length(struct stream *stream, int64_t *length)
{
    int err = need_bases(stream);
    *length = err ? 0 : stream->bases[stream->contents.chunks];
    return err;
}

int stream_seek(struct stream *stream, int chunk, int64_t offset)
{
    const struct contents *contents = &stream->contents;
    if (chunk < 0 || chunk >= contents->chunks)
        return refuse("task %d has no chunk %d, only %d", stream->task, chunk, contents->chunks);
    if (offset < 0 || offset > contents->fills[chunk])
        return refuse("chunk %d of task %d has %" PRId64 " bytes, so no position %" PRId64, chunk,
                      stream->task, contents->fills[chunk], offset);
    int err = need_bases(stream);
    if (err)
        return err;
    channel_drop_window(stream->channel);
    stream->chunk = chunk;
    stream->offset = offset;
    stream->base = stream->bases[chunk];
    stream->failed = stream->astray = false;
    return 0;
}

int stream_seek_joined(struct stream *stream, int64_t at, enum side side)
{
    if (at > stream->base && at - stream->base < stream_fill(stream)) {
        stream_return(stream,
                      (struct cursor){stream->chunk, at - stream->base, .base = stream->base});
        return 0;
    }
    int64_t length;
    int err = stream_length(stream, &length);
    if (err)
        return err;
    if (at < 0 || at > length)
        return refuse("task %d has %" PRId64 " bytes, so no position %" PRId64, stream->task,
                      length, at);
    int64_t chunk;
    bisect(chunk, stream->contents.chunks - 1, stream->bases[chunk + 1] < at + (side != EARLIER));
    return stream_seek(stream, (int)chunk, at - stream->bases[chunk]);
}

void stream_return(struct stream *stream, struct cursor cursor)
{
    channel_drop_window(stream->channel);
    stream->chunk = cursor.chunk;
    stream->offset = cursor.offset;
    stream->base = cursor.base;
    stream->failed = cursor.failed;
    stream->astray = cursor.astray;
}
