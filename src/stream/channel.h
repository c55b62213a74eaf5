/* A channel is a handle's way into one physical file: a buffer, and the loan if the program has
 * asked for the FILE or the descriptor. All the handle's streams in that file share it.
 *
 * Between calls, the current stream may leave a window open on the buffer: room that can be
 * written, or verified bytes that can be read, with no rule to apply. A small transfer is then a
 * copy. The stream accounts for what went through the window when it next settles. */
#ifndef STREAM_CHANNEL_H
#define STREAM_CHANNEL_H

#include "os/courier.h"
#include "os/loan.h"

#define CHANNEL_BUFFER MAX_PIECE
#define DIRECT_TRANSFER (64 * KiB) /* from here on, a copy costs more than a system call */

struct window {
    char *next, *end, *begin;
    bool is_copy; /* of bytes that go through the FILE */
};

struct channel {
    struct window window;
    struct loan loan;
    struct part part;
    struct outlet outlet; /* in use if writes go to the background */

    char *buffer;
    int64_t buffer_at; /* the file offset of its first byte */
    size_t held;       /* bytes to be written, or that were read */
    size_t read_ahead;
    int64_t reserved_at, reserved_end;
    int64_t unsynced_at, unsynced; /* since writeback was last started */

    bool big_endian; /* the file's metadata */
    bool summing;    /* keep checksums of what the library writes */
    bool sum_raw;    /* and of what the program writes */
    bool will_sync;  /* at close */
    bool durable;    /* a flush syncs */
    bool relayed;    /* a collector writes to these chunks too */
    int64_t mark;    /* the open file's, for progress records */
    bool has_sums;
    bool suspect;           /* the program may have changed bytes that are already summed */
    bool suspect_inherited; /* and there is evidence enough to doubt those of an earlier run */
};

static inline bool channel_writes(const struct channel *channel)
{
    return channel->part.writable;
}

static inline bool channel_try_write(struct channel *channel, const void *data, size_t size)
{
    char *next = channel->window.next;
    struct loan *loan = &channel->loan;
    if (size - 1 >= (size_t)(channel->window.end - next) || !channel_writes(channel) ||
        channel->outlet.err || (loan->file && !peek_write(loan->file, &loan->mark, data, size)))
        return false;
    channel->window.next = next + size;
    memcpy(next, data, size);
    return true;
}

static inline bool channel_try_read(struct channel *channel, void *data, size_t size)
{
    char *next = channel->window.next;
    struct loan *loan = &channel->loan;
    if (size - 1 >= (size_t)(channel->window.end - next) || channel_writes(channel) ||
        (loan->file && !peek_skip(loan->file, &loan->mark, size)))
        return false;
    channel->window.next = next + size;
    memcpy(data, next, size);
    return true;
}

/* The bytes that the window is good for, provided that the program has not moved. */
static inline size_t channel_window_left(const struct channel *channel)
{
    const struct loan *loan = &channel->loan;
    if (channel->outlet.err ||
        (loan->file && !peek_is_at(loan->file, &loan->mark, channel_writes(channel))))
        return 0;
    return channel->window.end - channel->window.next;
}

/* Opens the window for writing up to `size` bytes at `at`, if that is possible. */
void channel_offer_room(struct channel *channel, int64_t at, int64_t size);
void channel_offer_bytes(struct channel *channel, const char *bytes, int64_t size);

/* Closes the window, and gives the bytes that went through it. */
size_t channel_close_window(struct channel *channel, const char **bytes);

/* For a window that was opened during the present call, and so is still unused. */
static inline void channel_drop_window(struct channel *channel)
{
    channel->window = (struct window){0};
}

/* Finds where the program has left the loan, and whether it may have patched. */
int channel_notice(struct channel *channel, int64_t expected);

int channel_present(struct channel *channel, int64_t position);

/* Announces a run of writes. */
void channel_reserve(struct channel *channel, int64_t at, int64_t size);
int channel_write(struct channel *channel, const void *data, size_t size, int64_t at);

/* Hands every byte written so far to the system. */
int channel_flush(struct channel *channel);

/* Brings the `needed` bytes at `at` into the buffer, and perhaps more, but none from `limit` on.
 * `*size` is how many there are. */
int channel_fetch(struct channel *channel, int64_t at, size_t needed, int64_t limit,
                  const char **bytes, size_t *size);

/* Reads up to CHANNEL_BUFFER bytes of a flushed file; what lies past its end reads as zero. */
int channel_read_back(struct channel *channel, int64_t at, size_t size, const char **bytes);

/* Gives up the buffer and the descriptor, until the part is reopened. */
int channel_rest(struct channel *channel);
int channel_close(struct channel *channel);

/* For a channel that is closed, or that has nothing to lose. */
void channel_free(struct channel *channel);

#endif
