/* Each entry of the log becomes the write that the program has asked for. */
#include "background/replay.h"

#include "array/write.h"
#include "stream/keys.h"

/* Followed by the path of the file. */
struct start {
    struct mode mode;
    int64_t start, stride, capacity, limit, identity;
    int task;
    bool big_endian, summing, shares_pages;
};

/* Followed by the stream's contents, and by what the close needs of its arrays. */
struct result {
    struct cursor cursor;
    bool new_piece, room_spans_chunks;
};

void replay_put_start(const struct container *container, struct buffer *state)
{
    const struct stream *stream = container->current;
    const struct channel *channel = stream->channel;
    struct start it = {container->mode,  stream->start,
                       stream->stride,   stream->capacity,
                       stream->limit,    channel->part.identity,
                       stream->task,     channel->big_endian,
                       channel->summing, channel->part.shares_pages};
    put(state, &it, sizeof it);
    put_text(state, channel->part.path);
}

int replay_open(struct replay *replay, struct reader state, int64_t buffer_size)
{
    struct container *container = &replay->container;
    struct start it;
    take(&state, &it, sizeof it);
    *replay = (struct replay){.alone = solo_team()};
    container_init(container, PARALLEL, &replay->alone);
    container->mode = it.mode;
    if (ALLOCATE(container->files, 1) || ALLOCATE(container->streams, 1))
        return -ENOMEM;
    container->nfiles = container->nstreams = 1;
    struct channel *channel = container->channel = &container->files->channel;
    *channel = (struct channel){.big_endian = it.big_endian,
                                .summing = it.summing,
                                .will_sync = it.mode.sync,
                                .large_size = mode_needs_no_cache(&it.mode) ? buffer_size : 0};
    *(container->current = container->streams) =
        (struct stream){channel, it.start, it.stride, it.capacity, it.limit, .task = it.task};
    int err = contents_add_chunk(&container->current->contents, 0);
    if (err || (err = part_prepare(&channel->part, take_text(&state), READ_WRITE)))
        return err;
    part_expect(&channel->part, it.identity);
    channel->part.shares_pages = it.shares_pages;
    return part_reopen(&channel->part);
}

static int begin_entry(struct replay *replay)
{
    struct container *container = &replay->container;
    const struct logged *it = &replay->current;
    struct reader kept = reader_of(&replay->kept);
    struct description description;
    int err;
    switch (it->kind) {
    case LOGGED_BYTES:
        return container_begin_write(container, it->size);
    case LOGGED_ROOM:
        return container_make_room(container, (int64_t)it->number);
    case LOGGED_VALUE:
        return keys_begin_value(container->current, it->number, it->size);
    case LOGGED_ELEMENTS:
        err = description_take(&kept, &description, &(int64_t){0});
        return err ? err : box_begin(container, &description, it->size);
    default:
        replay->kept.size = 0;
        return 0;
    }
}

static int add_bytes(struct replay *replay, const char *bytes, int64_t size)
{
    enum logged_kind kind = replay->current.kind;
    if (kind == LOGGED_ELEMENTS)
        return box_add(&replay->container, bytes, size);
    if (kind == LOGGED_BYTES || kind == LOGGED_VALUE)
        return stream_write(replay->container.current, bytes, size);
    put(&replay->kept, bytes, size);
    return buffer_status(&replay->kept);
}

static int end_entry(struct replay *replay)
{
    struct reader kept = reader_of(&replay->kept);
    struct attribute attribute;
    if (replay->current.kind == LOGGED_VALUE)
        keys_end_value(replay->container.current, replay->current.size);
    if (replay->current.kind != LOGGED_ATTRIBUTE)
        return 0;
    int err = attribute_take(&kept, &attribute);
    return err ? err : attribute_write(&replay->container, &attribute);
}

void replay_add(struct replay *replay, struct reader part)
{
    while (part.left) {
        int err = replay->failure.code;
        if (!replay->left) {
            take(&part, &replay->current, sizeof replay->current);
            replay->left = replay->current.size;
            replay->has_ended = replay->current.kind == LOGGED_END;
            err = err ? err : begin_entry(replay);
        }
        int64_t size = min64(replay->left, (int64_t)part.left);
        const char *bytes = view(&part, size);
        replay->left -= size;
        if (!err && size)
            err = add_bytes(replay, bytes, size);
        if (!err && !replay->left)
            err = end_entry(replay);
        if (err && !replay->failure.code) {
            replay->failure = error_take();
            /* The checkpoint lacks what was refused. */
            replay->failure.code = err == REFUSED ? -E_REJECTED : err;
        }
    }
}

int replay_finish(struct replay *replay, struct buffer *result)
{
    struct container *container = &replay->container;
    const struct stream *stream = container->current;
    if (replay->failure.code)
        return error_adopt(&replay->failure);
    channel_drop_window(container->channel);
    int err = channel_flush(container->channel);
    if (!err && container->mode.sync)
        err = part_sync(&container->channel->part);
    if ((err = first_error(err, channel_close(container->channel))))
        return err;
    struct result it = {stream_cursor(stream), stream->new_piece, container->room_spans_chunks};
    put(result, &it, sizeof it);
    contents_put(result, &stream->contents);
    arrays_put_written(container, result);
    return buffer_status(result);
}

int replay_take_result(struct container *container, struct reader result)
{
    struct stream *stream = container->current;
    struct result it;
    take(&result, &it, sizeof it);
    int err = contents_take(&result, &stream->contents);
    if (err)
        return err;
    stream_return(stream, it.cursor);
    stream->new_piece = it.new_piece;
    container->room_spans_chunks = it.room_spans_chunks;
    /* The bytes may have been written on another node. */
    err = part_check(&stream->channel->part);
    return err ? err : arrays_take_written(container, result);
}

void replay_clear(struct replay *replay)
{
    container_clear(&replay->container);
    buffer_free(&replay->kept);
}
