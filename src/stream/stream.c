/* Keeping the cursor, the window and the program's file position in step. */
#include "stream/stream.h"

#include "stream/keys.h"

static int close_window(struct stream *stream)
{
    const char *bytes;
    int64_t size = (int64_t)channel_close_window(stream->channel, &bytes);
    stream->astray = false;
    if (channel_writes(stream->channel))
        return size ? stream_advance(stream, bytes, size) : 0;
    stream->offset += size;
    stream->delivered += size;
    return 0;
}

static int follow_program(struct stream *stream)
{
    int64_t position = stream->channel->exported.position;
    if (position == stream_position(stream))
        return 0;
    if (channel_writes(stream->channel))
        return stream_follow_writer(stream, position - stream_chunk_start(stream, stream->chunk));
    return stream_follow_reader(stream, position);
}

int stream_settle(struct stream *stream)
{
    int err = close_window(stream);
    if (!err)
        err = channel_notice(stream->channel);
    return err || !stream->channel->exported.active ? err : follow_program(stream);
}

int stream_settle_closed(struct stream *stream)
{
    struct channel *channel = stream->channel;
    bool was_active = channel->exported.active;
    int err = close_window(stream);
    err = first_error(err, exported_was_closed(&channel->exported, &channel->part));
    if (err || !was_active)
        return err;

    /* Only the program has seen the result of its fclose, which wrote bytes of ours too. */
    int64_t end = stream_position(stream), size = end;
    if (channel_writes(channel) && channel->exported.position < end && stream->offset)
        err = part_size(&channel->part, &size);
    if (!err && size < end)
        err = fail_in(channel->part.path, EIO, "bytes were lost when the program closed the FILE");
    if (!err)
        err = follow_program(stream);
    stream->astray = false;
    return err;
}

int stream_present(struct stream *stream)
{
    struct channel *channel = stream->channel;
    struct exported *exported = &channel->exported;
    int err = 0;
    if (exported->active)
        err = exported_leave(exported, &channel->part,
                             stream->astray ? exported->position : stream_position(stream),
                             channel->window.next != NULL);
    async_dispatch(&channel->async);
    return err;
}

int stream_copy(struct stream *copy, const struct stream *stream, struct channel *channel)
{
    *copy = *stream;
    copy->channel = channel;
    copy->contents = (struct contents){0};
    copy->mirror = (struct mirror){0};
    copy->bases = NULL;
    copy->keys = NULL;
    copy->astray = false;
    int err = contents_copy(&copy->contents, &stream->contents);
    return err || !stream->keys ? err : keys_copy(&copy->keys, stream->keys);
}

void stream_free(struct stream *stream)
{
    contents_free(&stream->contents);
    mirror_free(&stream->mirror);
    free(stream->bases);
    free(stream->progress);
    keys_free(stream->keys);
}

struct stream stream_of_slot(struct channel *channel, const struct index *index, int slot)
{
    const struct slot *own = &index->slots[slot];
    return (struct stream){.channel = channel,
                           .start = own->start,
                           .stride = index->stride,
                           .capacity = slot_capacity(index, own),
                           .contents = own->contents,
                           .task = (int)own->label};
}
