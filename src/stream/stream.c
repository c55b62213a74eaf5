/* Keeping the cursor, the window and the program's file position in step. */
#include "stream/stream.h"

#include "stream/keys.h"

int stream_settle(struct stream *stream)
{
    struct channel *channel = stream->channel;
    struct loan *loan = &channel->loan;
    const char *bytes;
    int64_t size = (int64_t)channel_close_window(channel, &bytes);
    int err = 0;
    stream->astray = false;
    if (!channel_writes(channel))
        stream->offset += size;
    else if (size)
        err = stream_advance(stream, bytes, size);

    int64_t expected = stream_position(stream);
    if (!err)
        err = channel_notice(channel, expected);
    if (err || !loan->active || loan->position == expected)
        return err;
    if (channel_writes(channel))
        return stream_follow_writer(stream, loan->position - expected + stream->offset);
    return stream_follow_reader(stream, loan->position);
}

int stream_present(struct stream *stream)
{
    struct channel *channel = stream->channel;
    int err = 0;
    if (channel->loan.active)
        err = channel_present(channel,
                              stream->astray ? channel->loan.position : stream_position(stream));
    outlet_dispatch(&channel->outlet);
    return err;
}

int stream_copy(struct stream *copy, const struct stream *stream, struct channel *channel)
{
    *copy = *stream;
    copy->channel = channel;
    copy->contents = (struct contents){0};
    copy->bases = NULL;
    copy->keys = NULL;
    copy->astray = false;
    int err = contents_copy(&copy->contents, &stream->contents);
    return err || !stream->keys ? err : keys_copy(&copy->keys, stream->keys);
}

void stream_free(struct stream *stream)
{
    contents_free(&stream->contents);
    free(stream->bases);
    free(stream->log);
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
