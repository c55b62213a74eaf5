/* Buffering. Bytes wait in the channel's buffer, unless something is exported. With a FILE they
 * must keep their order with the program's own, so small writes go through that. An exported
 * descriptor allows no buffering at all. */
#include "stream/channel.h"

#include "os/quirks.h"
#include "os/uncached.h"

enum { LEAST_READ = 4 * KiB, WRITEBACK = 8 * MiB };

static int need_buffer(struct channel *channel)
{
    return channel->buffer ? 0 : allocate_pages(&channel->buffer, CHANNEL_BUFFER);
}

static void free_buffer(struct channel *channel)
{
    if (channel->is_uncached)
        uncached_buffer_free(channel->buffer, channel->large_size);
    else
        free(channel->buffer);
    channel->buffer = NULL;
    channel->is_uncached = false;
    channel->held = 0;
}

void channel_make_uncached(struct channel *channel, int64_t size)
{
    char *large = uncached_buffer_new(size);
    if (!large)
        return;
    free_buffer(channel);
    channel->buffer = large;
    channel->is_uncached = true;
    channel->large_size = size;
}

/* The usual buffer ends on a multiple of its size in the file, so that the system can use large
 * pages. The large one must start on a page to bypass the cache, and else ends on the next. */
static int64_t room_in_buffer(const struct channel *channel)
{
    int64_t at = channel->buffer_at, unit = channel->is_uncached ? uncached_unit() : CHANNEL_BUFFER;
    int64_t size = channel->is_uncached && !(at % unit) ? channel->large_size : unit - at % unit;
    return size - (int64_t)channel->held;
}

static bool writes_uncached(const struct channel *channel)
{
    return channel->is_uncached && !channel->exposed;
}

static int write_buffer(struct channel *channel, size_t size)
{
    return writes_uncached(channel)
               ? part_write_uncached(&channel->part, channel->buffer, size, channel->buffer_at)
               : part_write(&channel->part, channel->buffer, size, channel->buffer_at);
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
    if (channel->async.in_use || channel->defers || writes_uncached(channel) ||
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
    channel->written += (int64_t)size;
    return err;
}

int channel_push(struct channel *channel)
{
    size_t size = channel->held;
    channel->held = 0;
    int err = writes_uncached(channel) ? write_buffer(channel, size)
                                       : send(channel, channel->buffer, size, channel->buffer_at);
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
        err = write_buffer(channel, held);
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

static int become_uncached(struct channel *channel)
{
    int64_t size = channel->large_size;
    channel->large_size = 0;
    if (channel->exposed || channel->async.in_use || !(channel->part.quirks & LIKES_UNCACHED))
        return 0;
    int err = channel_push(channel);
    if (!err)
        channel_make_uncached(channel, size);
    return err;
}

int channel_write(struct channel *channel, const void *data, size_t size, int64_t at)
{
    int err = channel->large_size && !channel->is_uncached && channel->written >= MiB
                  ? become_uncached(channel)
                  : 0;
    bool exported = channel->exported.active;
    bool direct = (size >= DIRECT_TRANSFER && !writes_uncached(channel)) ||
                  (exported && !writes_through_file(channel));
    if (!err)
        err = direct ? channel_push(channel) : need_buffer(channel);
    if (err)
        return err;
    if (direct)
        return send(channel, data, size, at);
    return exported ? exported_write(&channel->exported, &channel->part, data, size, at)
                    : gather(channel, data, size, at);
}

static int fill_buffer(struct channel *channel, int64_t at, size_t needed, int64_t limit,
                       bool is_cold)
{
    /* Reading ahead grows while it pays, and starts small again after a jump. The system does not
     * read ahead for a cold stream, so there the way to its next chunk is no jump. */
    int64_t end = channel->buffer_at + (int64_t)channel->held, unit = is_cold ? uncached_unit() : 1;
    bool onward = channel->held && at >= channel->buffer_at &&
                  (at <= end + LEAST_READ || (is_cold && channel->has_reached_limit));
    channel->read_ahead =
        onward ? min64(2 * max64((int64_t)channel->read_ahead, is_cold ? (int64_t)needed : 0),
                       is_cold ? channel->large_size : CHANNEL_BUFFER)
               : LEAST_READ;
    int64_t from = at - at % unit;
    needed += at - from;
    size_t size =
        round_up(max64((int64_t)needed, min64((int64_t)channel->read_ahead, limit - from)), unit);
    channel->held = 0;
    int err = need_buffer(channel);
    if (!err)
        err = is_cold ? part_read_uncached(&channel->part, channel->buffer, needed, &size, from)
                      : part_read_some(&channel->part, channel->buffer, needed, &size, from);
    if (err)
        return err;
    channel->buffer_at = from;
    channel->held = size;
    channel->has_reached_limit = from + (int64_t)size >= limit;
    return 0;
}

int channel_fetch(struct channel *channel, int64_t at, size_t needed, int64_t limit, bool is_cold,
                  const char **bytes, size_t *size)
{
    int err = channel_holds(channel, at, (int64_t)needed)
                  ? 0
                  : fill_buffer(channel, at, needed, limit, is_cold);
    if (err)
        return err;
    *bytes = channel->buffer + (at - channel->buffer_at);
    *size = channel->held - (at - channel->buffer_at);
    return 0;
}

static void end_prefetch(struct channel *channel)
{
    prefetch_free(channel->prefetch);
    channel->prefetch = NULL;
}

bool channel_take_prefetched(struct channel *channel, struct extent wanted)
{
    struct extent held;
    if (!channel->prefetch || !prefetch_take(channel->prefetch, wanted, &channel->buffer, &held)) {
        end_prefetch(channel);
        return false;
    }
    channel->buffer_at = held.at;
    channel->held = held.size;
    return true;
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
    end_prefetch(channel);
    free_buffer(channel);
    return err ? err : part_rest(&channel->part, 0);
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
    end_prefetch(channel);
    async_close(&channel->async);
    exported_free(&channel->exported);
    backlog_free(&channel->backlog);
    free_buffer(channel);
    part_free(&channel->part);
}
