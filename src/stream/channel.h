/* A channel is a handle's way into one physical file: a buffer, and what has been exported to the
 * program. All the handle's streams in that file share it.
 *
 * Between calls, the current stream may leave a window open on the buffer: room that can be
 * written, or verified bytes that can be read, with no rule to apply. A small transfer is then a
 * copy. The stream accounts for what went through the window when it next settles. */
#ifndef STREAM_CHANNEL_H
#define STREAM_CHANNEL_H

#include "os/async.h"
#include "os/exported.h"
#include "os/prefetch.h"
#include "stream/backlog.h"

#define CHANNEL_BUFFER MAX_PIECE
#define UNCACHED_BUFFER HUGE_PAGE  /* the usual size */
#define DIRECT_TRANSFER (64 * KiB) /* from here on, a copy costs more than a system call */

/* The bytes from `begin` to `next` have been used, and those up to `end` may be. A writer whose
 * FILE is exported writes through the FILE, and its window only counts the bytes. */
struct window {
    char *next, *end, *begin;
};

/* For a stream that is read past the page cache. Offsets are those of the stream. */
struct cold_reads {
    int64_t last_end;         /* of the last read */
    int64_t fetch_end;        /* up to which the buffer is filled for it, or 0 to read ahead */
    int64_t last_fetch;       /* where it began */
    int64_t fetched_in_order; /* bytes up to there */
};

struct channel {
    struct window window;
    struct exported exported;
    struct part part;
    struct async_file async; /* in use if writes go to the background */

    char *buffer;
    int64_t buffer_at; /* the file offset of its first byte */
    size_t held;       /* bytes to be written, or that were read */
    size_t read_ahead;
    bool has_reached_limit; /* in its last fetch */

    struct cold_reads cold;
    struct prefetch *prefetch; /* or NULL */

    /* An uncached channel has a buffer of `large_size` bytes, and may bypass the page cache. A
     * writer whose `large_size` is not 0 becomes uncached once it has `written` 1 MiB. */
    bool is_uncached;
    int64_t large_size;
    int64_t written;
    int64_t reserved_at, reserved_end;
    int64_t unsynced_at, unsynced; /* since writeback was last started */

    bool defers; /* writes are kept in the backlog, until it is full or the channel is flushed */
    struct backlog backlog;

    bool big_endian; /* the file's metadata */
    bool summing;    /* keep checksums of what the library writes */
    bool sum_raw;    /* and of what the program writes */
    bool exposed;    /* the program knows where its bytes lie, and so could change them */
    bool will_sync;  /* at close */
    bool durable;    /* a flush syncs */
    int64_t mark;    /* the open file's, for progress records; 0 if none are kept */

    /* With `stage`: `largest` is the largest offset that the staged file can hold. Before a chunk
     * beyond it is used, `outgrow` moves the channel to the pending file. Else it is NULL. */
    int (*outgrow)(struct channel *channel);
    int64_t largest;
};

static inline bool channel_writes(const struct channel *channel)
{
    return channel->part.writable;
}

static inline int channel_reach(struct channel *channel, int64_t end)
{
    return channel->outgrow && end > channel->largest ? channel->outgrow(channel) : 0;
}

static inline bool window_fits(const struct window *window, size_t size)
{
    return size - 1 < (size_t)(window->end - window->next);
}

static inline bool channel_try_write(struct channel *channel, const void *data, size_t size)
{
    char *next = channel->window.next;
    bool through_file = channel->exported.file;
    if (!window_fits(&channel->window, size) || !channel_writes(channel) || channel->async.err ||
        (through_file && !exported_try_write(&channel->exported, data, size)))
        return false;
    channel->window.next = next + size;
    if (!through_file)
        memcpy(next, data, size);
    return true;
}

/* Reading from an exported FILE only moves it on. The bytes that count are the verified ones. */
static inline bool channel_try_read(struct channel *channel, void *data, size_t size)
{
    char *next = channel->window.next;
    if (!window_fits(&channel->window, size) || channel_writes(channel) ||
        (channel->exported.file && !exported_try_read(&channel->exported, data, size)))
        return false;
    channel->window.next = next + size;
    memcpy(data, next, size);
    return true;
}

/* The bytes that the window is good for, provided that the program has not moved. */
static inline size_t channel_window_left(const struct channel *channel)
{
    size_t left = channel->async.err ? 0 : channel->window.end - channel->window.next;
    if (!left || !channel->exported.file)
        return left;
    flockfile(channel->exported.file);
    bool unmoved = exported_is_unmoved(&channel->exported, channel_writes(channel));
    funlockfile(channel->exported.file);
    return unmoved ? left : 0;
}

/* Opens the window for writing up to `size` bytes at `at`, if that is possible. */
void channel_offer_room(struct channel *channel, int64_t at, int64_t size);
void channel_offer_bytes(struct channel *channel, const char *bytes, int64_t size);

/* What a reader's window offers, without taking it. */
static inline struct reader channel_window_bytes(const struct channel *channel)
{
    return (struct reader){channel->window.next,
                           .left = channel->window.end - channel->window.next};
}

/* Closes the window, and gives the bytes that went through it. */
size_t channel_close_window(struct channel *channel, const char **bytes);

/* For a window that was opened during the present call, and so is still unused. */
static inline void channel_drop_window(struct channel *channel)
{
    channel->window = (struct window){0};
}

/* Finds where the program has left the file position, and whether the background has failed. */
int channel_notice(struct channel *channel);

/* Replaces the buffer, which must not hold bytes to be written. Without memory it does nothing. */
void channel_make_uncached(struct channel *channel, int64_t size);

/* Announces a run of writes, and that `ahead` bytes more are likely to follow. */
void channel_reserve(struct channel *channel, int64_t at, int64_t size, int64_t ahead);
int channel_write(struct channel *channel, const void *data, size_t size, int64_t at);

/* Empties the buffers, without waiting for the background and without ending a backlog. */
int channel_push(struct channel *channel);

/* Hands every byte written so far to the system. */
int channel_flush(struct channel *channel);

static inline bool channel_holds(const struct channel *channel, int64_t at, int64_t size)
{
    return at >= channel->buffer_at && at + size <= channel->buffer_at + (int64_t)channel->held;
}

/* Brings the `needed` bytes at `at` into the buffer, and perhaps more, but none from `limit` on.
 * `*size` is how many there are. `is_cold` bytes are not in the system's cache, and stay out. */
int channel_fetch(struct channel *channel, int64_t at, size_t needed, int64_t limit, bool is_cold,
                  const char **bytes, size_t *size);

/* The same if the prefetch has the bytes next. Otherwise that is ended. */
bool channel_take_prefetched(struct channel *channel, struct extent wanted);

/* Reads up to CHANNEL_BUFFER bytes of a flushed file; what lies past its end reads as zero. */
int channel_read_back(struct channel *channel, int64_t at, size_t size, const char **bytes);

/* Gives up the buffer and the descriptor, until the part is reopened. A temporary part, which
 * cannot be, keeps its descriptor. */
int channel_rest(struct channel *channel);
int channel_close(struct channel *channel);

/* For a channel that is closed, or that has nothing to lose. */
void channel_free(struct channel *channel);

#endif
