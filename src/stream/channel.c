/* Buffering. Bytes wait in the channel's buffer, unless something is exported. With a FILE they
 * must keep their order with the program's own, so small writes go through that. An exported
 * descriptor allows no buffering at all. */
#include "stream/channel.h"

enum { LEAST_READ = 4 * KiB, WRITEBACK = 8 * MiB };

static int need_buffer(struct channel *channel)
{
    return channel->buffer ? 0 : allocate_pages(&channel->buffer, CHANNEL_BUFFER);
}

/* A buffer ends on a multiple of its size in the file, so that the system can use large pages. */
static int64_t room_in_buffer(const struct channel *channel)
{
    return CHANNEL_BUFFER - channel->buffer_at % CHANNEL_BUFFER - (int64_t)channel->held;
}

static void open_window(struct channel *channel, char *begin, int64_t size)
{
    if (channel->exported.active)
        size = min64(size, exported_fast_bytes(&channel->exported, channel_writes(channel)));
    channel->window = (struct window){begin, begin + size, begin};
}

/* While the background has bytes for this file, it holds the lock of the exported FILE. */
static bool writes_through_file(const struct channel *channel)
{
    return channel->exported.file && async_is_idle(&channel->async);
}

void channel_offer_room(struct channel *channel, int64_t at, int64_t size)
{
    if (!channel->held)
        channel->buffer_at = at;
    if (!channel->buffer || at != channel->buffer_at + (int64_t)channel->held)
        return;
    if (!channel->exported.active)
        open_window(channel, channel->buffer + channel->held, min64(room_in_buffer(channel), size));
    else if (writes_through_file(channel))
        open_window(channel, channel->buffer, min64(CHANNEL_BUFFER, size));
}

void channel_offer_bytes(struct channel *channel, const char *bytes, int64_t size)
{
    open_window(channel, (char *)bytes, size);
}

size_t channel_close_window(struct channel *channel, const char **bytes)
{
    size_t size = channel->window.next - channel->window.begin;
    *bytes = channel->window.begin;
    if (channel_writes(channel) && !channel->exported.active)
        channel->held += size;
    channel_drop_window(channel);
    return size;
}

int channel_notice(struct channel *channel)
{
    int err = async_status(&channel->async, &channel->part);
    return err || !channel->exported.active ? err
                                            : exported_notice(&channel->exported, &channel->part);
}

/* A descriptor, or a FILE of the program's, cannot be guarded against patches. */
static bool is_async(const struct channel *channel)
{
    const struct exported *exported = &channel->exported;
    return channel->async.in_use &&
           (!exported->active || (exported->file && exported->file == exported->own));
}

void channel_reserve(struct channel *channel, int64_t at, int64_t size, int64_t ahead)
{
    if (channel->async.in_use || channel->defers ||
        (at >= channel->reserved_at && at + size <= channel->reserved_end))
        return;
    part_reserve(&channel->part, at, size + ahead);
    channel->reserved_at = at;
    channel->reserved_end = at + size + ahead;
}

/* The disk can work on what is finished while the program makes more. */
static void write_behind(struct channel *channel, int64_t at, int64_t size)
{
    if (!channel->unsynced || at < channel->unsynced_at)
        channel->unsynced_at = at;
    channel->unsynced += size;
    if (channel->unsynced < WRITEBACK)
        return;
    part_start_writeback(&channel->part, channel->unsynced_at, at + size - channel->unsynced_at);
    channel->unsynced = 0;
}

/* From here on the task makes its own writes. */
static int end_backlog(struct channel *channel)
{
    const struct extents *extents = &channel->backlog.extents;
    const char *bytes = channel->backlog.bytes.data;
    int err = 0;
    for (size_t i = 0; !err && i < extents->count; bytes += extents->items[i++].size)
        err = part_write(&channel->part, bytes, extents->items[i].size, extents->items[i].at);
    backlog_free(&channel->backlog);
    channel->defers = false;
    return err;
}

static int send(struct channel *channel, const void *data, size_t size, int64_t at)
{
    if (!size)
        return 0;
    if (channel->defers && backlog_has_room(&channel->backlog, size))
        return backlog_add(&channel->backlog, data, size, at);
    int err = end_backlog(channel);
    if (err)
        return err;
    if (is_async(channel))
        return async_post(&channel->async, &channel->part, channel->exported.file, data, size, at);
    channel_reserve(channel, at, (int64_t)size, 0);
    err = part_write(&channel->part, data, size, at);
    if (!err && channel->will_sync)
        write_behind(channel, at, (int64_t)size);
    return err;
}

int channel_push(struct channel *channel)
{
    size_t size = channel->held;
    channel->held = 0;
    int err = send(channel, channel->buffer, size, channel->buffer_at);
    return first_error(err, exported_flush(&channel->exported, &channel->part));
}

int channel_flush(struct channel *channel)
{
    if (!channel_writes(channel))
        return 0;
    size_t held = channel->held;
    channel->held = 0;
    int err = async_drain(&channel->async, &channel->part);
    err = first_error(err, end_backlog(channel));
    if (!err)
        err = part_write(&channel->part, channel->buffer, held, channel->buffer_at);
    return first_error(err, exported_flush(&channel->exported, &channel->part));
}

static int gather(struct channel *channel, const char *data, size_t size, int64_t at)
{
    while (size) {
        if (!room_in_buffer(channel) || at != channel->buffer_at + (int64_t)channel->held) {
            int err = channel_push(channel);
            if (err)
                return err;
            channel->buffer_at = at;
        }
        size_t step = min64((int64_t)size, room_in_buffer(channel));
        memcpy(channel->buffer + channel->held, data, step);
        channel->held += step;
        data += step;
        size -= step;
        at += (int64_t)step;
    }
    return 0;
}

int channel_write(struct channel *channel, const void *data, size_t size, int64_t at)
{
    bool exported = channel->exported.active;
    bool direct = size >= DIRECT_TRANSFER || (exported && !writes_through_file(channel));
    int err = direct ? channel_push(channel) : need_buffer(channel);
    if (err)
        return err;
    if (direct)
        return send(channel, data, size, at);
    return exported ? exported_write(&channel->exported, &channel->part, data, size, at)
                    : gather(channel, data, size, at);
}

int channel_fetch(struct channel *channel, int64_t at, size_t needed, int64_t limit,
                  const char **bytes, size_t *size)
{
    int64_t end = channel->buffer_at + (int64_t)channel->held;
    if (at < channel->buffer_at || at + (int64_t)needed > end) {
        /* Reading ahead grows while it pays, and starts small again after a jump. */
        bool onward = channel->held && at >= channel->buffer_at && at <= end + LEAST_READ;
        channel->read_ahead =
            onward ? min64(2 * (int64_t)channel->read_ahead, CHANNEL_BUFFER) : LEAST_READ;
        size_t wanted = max64((int64_t)needed, min64((int64_t)channel->read_ahead, limit - at));
        channel->held = 0;
        int err = need_buffer(channel);
        if (!err)
            err = part_read_some(&channel->part, channel->buffer, needed, &wanted, at);
        if (err)
            return err;
        channel->buffer_at = at;
        channel->held = wanted;
    }
    *bytes = channel->buffer + (at - channel->buffer_at);
    *size = channel->held - (at - channel->buffer_at);
    return 0;
}

int channel_read_back(struct channel *channel, int64_t at, size_t size, const char **bytes)
{
    size_t found = size;
    int err = need_buffer(channel);
    if (!err)
        err = part_read_some(&channel->part, channel->buffer, 0, &found, at);
    if (!err)
        memset(channel->buffer + found, 0, size - found);
    *bytes = channel->buffer;
    return err;
}

int channel_rest(struct channel *channel)
{
    int err = channel_flush(channel);
    free(channel->buffer);
    channel->buffer = NULL;
    channel->held = 0;
    return err || channel->part.temporary ? err : part_close(&channel->part);
}

int channel_close(struct channel *channel)
{
    int err = async_drain(&channel->async, &channel->part);
    err = first_error(err, exported_end(&channel->exported, &channel->part));
    err = first_error(err, channel_rest(channel));
    return first_error(err, part_close(&channel->part));
}

void channel_free(struct channel *channel)
{
    async_close(&channel->async);
    exported_free(&channel->exported);
    backlog_free(&channel->backlog);
    free(channel->buffer);
    part_free(&channel->part);
}
