/* Buffering. Without a loan, bytes wait in the channel's buffer. With a FILE on loan they must keep
 * their order with the program's own, so small writes go through that, and the channel's buffer
 * only gathers a copy to be summed in bulk. A lent descriptor allows no buffering at all. */
#include "stream/channel.h"

enum {
    COPY_FOR_SUMS = 16 * KiB, /* stays in the first-level cache */
    LEAST_READ = 4 * KiB,
    WRITEBACK = 8 * MiB,
};

static int need_buffer(struct channel *channel)
{
    if (!channel->buffer)
        channel->buffer = malloc(CHANNEL_BUFFER);
    return channel->buffer ? 0 : out_of_memory();
}

/* A buffer ends on a multiple of its size in the file, so that the system can use large pages. */
static int64_t room_in_buffer(const struct channel *channel)
{
    return CHANNEL_BUFFER - channel->buffer_at % CHANNEL_BUFFER - (int64_t)channel->held;
}

static void open_window(struct channel *channel, char *begin, int64_t size)
{
    if (!channel->loan.active || channel->loan.file)
        channel->window = (struct window){begin, begin + size, begin, channel->loan.active};
}

void channel_offer_room(struct channel *channel, int64_t at, int64_t size)
{
    if (!channel->held)
        channel->buffer_at = at;
    if (!channel->buffer || at != channel->buffer_at + (int64_t)channel->held)
        return;
    int64_t room = channel->loan.file ? COPY_FOR_SUMS : room_in_buffer(channel);
    open_window(channel, channel->buffer + channel->held, min64(room, size));
}

void channel_offer_bytes(struct channel *channel, const char *bytes, int64_t size)
{
    open_window(channel, (char *)bytes, size);
}

size_t channel_close_window(struct channel *channel, const char **bytes)
{
    size_t size = channel->window.next - channel->window.begin;
    *bytes = channel->window.begin;
    if (channel_writes(channel) && !channel->window.is_copy)
        channel->held += size;
    channel_drop_window(channel);
    return size;
}

int channel_notice(struct channel *channel, int64_t expected)
{
    struct loan *loan = &channel->loan;
    int err = outlet_status(&channel->outlet, &channel->part);
    if (!err && loan->active)
        err = loan_notice(loan, &channel->part, expected);
    channel->suspect |= loan->may_have_patched && channel->has_sums;
    channel->suspect_inherited |= loan->has_sought;
    loan->may_have_patched = false;
    return err;
}

/* A descriptor, or a FILE of the program's, cannot be guarded against patches. */
static bool in_background(const struct channel *channel)
{
    return channel->outlet.in_use && (!channel->loan.active || loan_can_surrender(&channel->loan));
}

void channel_reserve(struct channel *channel, int64_t at, int64_t size)
{
    if (channel->outlet.in_use ||
        (at >= channel->reserved_at && at + size <= channel->reserved_end))
        return;
    part_reserve(&channel->part, at, size);
    channel->reserved_at = at;
    channel->reserved_end = at + size;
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

static int send(struct channel *channel, const void *data, size_t size, int64_t at)
{
    if (in_background(channel))
        return outlet_post(&channel->outlet, &channel->part, channel->loan.file, data, size, at);
    if (!size)
        return 0;
    channel_reserve(channel, at, (int64_t)size);
    int err = part_write(&channel->part, data, size, at);
    if (!err && channel->will_sync)
        write_behind(channel, at, (int64_t)size);
    return err;
}

/* Empties the channel's buffer and the FILE's, without waiting for the background. */
static int push(struct channel *channel)
{
    struct loan *loan = &channel->loan;
    size_t size = channel->held;
    channel->held = 0;
    int err = send(channel, channel->buffer, size, channel->buffer_at);
    if (err || !loan->file || !in_background(channel))
        return first_error(err, loan_flush(loan, &channel->part));
    const char *bytes;
    err = loan_surrender(loan, &channel->part, &bytes, &size);
    return err ? err : send(channel, bytes, size, loan->position - (int64_t)size);
}

int channel_present(struct channel *channel, int64_t position)
{
    bool would_flush = in_background(channel) && position != channel->loan.position;
    int err = would_flush ? push(channel) : 0;
    return err ? err
               : loan_leave(&channel->loan, &channel->part, position, channel->window.next != NULL);
}

int channel_flush(struct channel *channel)
{
    if (!channel_writes(channel))
        return 0;
    size_t held = channel->held;
    channel->held = 0;
    int err = outlet_drain(&channel->outlet, &channel->part);
    if (!err)
        err = part_write(&channel->part, channel->buffer, held, channel->buffer_at);
    return first_error(err, loan_flush(&channel->loan, &channel->part));
}

static int gather(struct channel *channel, const char *data, size_t size, int64_t at)
{
    while (size) {
        if (!room_in_buffer(channel) || at != channel->buffer_at + (int64_t)channel->held) {
            int err = push(channel);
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
    struct loan *loan = &channel->loan;
    bool direct = size >= DIRECT_TRANSFER || (loan->active && !loan->file);
    bool would_flush = loan->file && in_background(channel) &&
                       (at != loan->position || !peek_has_room(loan->file, size));
    int err = direct || would_flush ? push(channel) : 0;
    if (!err && !direct)
        err = need_buffer(channel);
    if (err)
        return err;
    if (direct)
        return send(channel, data, size, at);
    return loan->file ? loan_write(loan, &channel->part, data, size, at)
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
    return first_error(err, part_close(&channel->part));
}

int channel_close(struct channel *channel)
{
    int err = outlet_drain(&channel->outlet, &channel->part);
    err = first_error(err, loan_end(&channel->loan, &channel->part));
    return first_error(err, channel_rest(channel));
}

void channel_free(struct channel *channel)
{
    outlet_close(&channel->outlet);
    loan_free(&channel->loan);
    free(channel->buffer);
    part_free(&channel->part);
}
