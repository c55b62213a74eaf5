/* The sizes of a cold stream's fetches, and when a worker is to make them ahead of time. */
#include "stream/cold.h"

#include "os/uncached.h"

/* Prefetching starts after this much has been read in order: as much as a jump would then waste. */
#define PREFETCH_AFTER (PREFETCH_DEPTH * UNCACHED_BUFFER)

/* The most fetches that are planned at a time. */
enum { MOST_PLANNED = 256 };

void stream_expect_one_pass(struct stream *stream)
{
    int middle = (stream->contents.chunks - 1) / 2;
    int64_t half = stream->contents.fills[middle] / 2;
    if (stream->out_of_reach || stream->capacity < MiB ||
        contents_length(&stream->contents) < 4 * UNCACHED_BUFFER ||
        !part_is_cold(&stream->channel->part, stream_chunk_start(stream, middle) + half, half))
        return;
    channel_make_uncached(stream->channel, UNCACHED_BUFFER);
    stream->is_cold = true;
}

/* A long read after a jump is fetched at once, and nothing beyond it: the next may well jump again,
 * as between the columns of a set. */
void cold_note_read(struct stream *stream, int64_t size)
{
    struct cold_reads *reads = &stream->channel->cold;
    int64_t at = stream_tell(stream), end = at + min64(size, INT64_MAX - at);
    reads->fetch_end = size >= MAX_PIECE && at != reads->last_end ? end : 0;
    reads->last_end = end;
}

/* Where in its chunk the fetch at `from` is to end: between two pieces, so that none is read twice.
 * `fetch_end` is as in struct cold_reads. */
static int64_t end_of_fetch(const struct stream *stream, struct cursor from, int64_t fetch_end)
{
    const struct contents *contents = &stream->contents;
    int64_t end = from.base + from.offset + stream->channel->large_size - uncached_unit();
    bool ends_read = fetch_end && fetch_end <= end - MAX_PIECE;
    int64_t last = contents_find_piece(contents, ends_read ? fetch_end - 1 : end);
    if (last < contents->npieces)
        end =
            min64(end, ends_read ? piece_end(&contents->pieces[last]) : contents->pieces[last].at);
    return min64(end - from.base, contents->fills[from.chunk]);
}

/* Lists the fetches that reading on from `next` would make, as extents of the file. */
static struct buffer plan_fetches(const struct stream *stream, struct cursor next)
{
    struct buffer plan = {0};
    int64_t unit = uncached_unit();
    for (int i = 0; i < MOST_PLANNED && next.chunk < stream->contents.chunks; i++) {
        int64_t start = stream_chunk_start(stream, next.chunk), end = end_of_fetch(stream, next, 0);
        int64_t at = (start + next.offset) / unit * unit;
        if (end > next.offset)
            put(&plan, &(struct extent){at, round_up(start + end - at, unit)},
                sizeof(struct extent));
        if (end > next.offset && end < stream->contents.fills[next.chunk])
            next.offset = end;
        else
            next = (struct cursor){next.chunk + 1,
                                   .base = next.base + stream->contents.fills[next.chunk]};
    }
    return plan;
}

/* Notes a fetch at this offset of the stream, and tells whether so much has now been fetched in
 * order that a prefetch is to start. A short skip, as from one box to the next, is still in order.
 */
static bool is_time_to_prefetch(struct channel *channel, int64_t at)
{
    struct cold_reads *reads = &channel->cold;
    int64_t advance = at - reads->last_fetch;
    bool is_in_order = advance >= 0 && advance < (int64_t)channel->held + DIRECT_TRANSFER;
    reads->last_fetch = at;
    reads->fetched_in_order = is_in_order ? reads->fetched_in_order + advance : 0;
    return reads->fetched_in_order >= PREFETCH_AFTER;
}

void cold_prepare_fetch(struct stream *stream, int64_t from, int64_t *needed, int64_t *limit)
{
    struct channel *channel = stream->channel;
    struct cursor next = {.chunk = stream->chunk, .offset = from, .base = stream->base};
    struct extent wanted = {stream_chunk_start(stream, stream->chunk) + from, *needed};
    bool is_time = is_time_to_prefetch(channel, stream->base + from);
    if (channel_take_prefetched(channel, wanted))
        return;
    if (is_time) {
        struct buffer plan = plan_fetches(stream, next);
        channel->prefetch = prefetch_start(&channel->part, &plan, channel->large_size);
        channel->cold.fetched_in_order = 0; /* a failure is not repeated at once */
        if (channel_take_prefetched(channel, wanted))
            return;
    }
    int64_t size = end_of_fetch(stream, next, channel->cold.fetch_end) - from;
    *limit = wanted.at + size;
    *needed = max64(*needed, channel->cold.fetch_end ? size : 0);
}
