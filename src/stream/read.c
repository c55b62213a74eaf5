/* Reading a stream. No byte of a piece is delivered before the whole piece has matched its
 * checksum, wherever the read starts and however small it is. */
#include "stream/stream.h"

#include "format/crc.h"
#include "stream/cold.h"

/* A run of the current chunk that is one piece, or that lies between pieces. */
struct run {
    struct piece *piece;
    int64_t begin, end; /* offsets in the chunk */
};

static struct run run_at(struct stream *stream, int64_t offset)
{
    const struct contents *contents = &stream->contents;
    int64_t at = stream->base + offset, found = stream->piece;
    if (found >= contents->npieces || contents->pieces[found].at > at ||
        piece_end(&contents->pieces[found]) <= at)
        found = stream->piece = contents_find_piece(contents, at);
    if (found == contents->npieces)
        return (struct run){NULL, offset, stream_fill(stream)};
    struct piece *piece = &contents->pieces[found];
    int64_t begin = piece->at - stream->base;
    if (begin > offset)
        return (struct run){NULL, offset, min64(begin, stream_fill(stream))};
    return (struct run){piece, begin, begin + piece->length};
}

static int verify(const struct stream *stream, struct piece *piece, const void *bytes)
{
    piece->verified = crc32c(0, bytes, piece->length) == piece->crc;
    if (piece->verified)
        return 0;
    return damaged(stream->channel->part.path,
                   "damaged data: bytes %" PRId64 " to %" PRId64 " of task %d fail their checksum",
                   piece->at, piece_end(piece) - 1, stream->task);
}

/* Brings the run's bytes from `offset` on into the buffer: at least one, and all verified. */
static int fetch(struct stream *stream, struct run run, int64_t offset, const char **bytes,
                 int64_t *size)
{
    int64_t chunk_start = stream_chunk_start(stream, stream->chunk);
    /* Small chunks are worth reading past, for the next chunk or the next stream. */
    int64_t limit =
        stream->capacity < DIRECT_TRANSFER ? INT64_MAX : chunk_start + stream_fill(stream);
    bool whole = run.piece && !run.piece->verified;
    int64_t from = whole ? run.begin : offset;
    int64_t needed = whole ? run.end - from : 1;
    size_t held = 0;
    if (reads_uncached(stream) && !channel_holds(stream->channel, chunk_start + from, needed))
        cold_prepare_fetch(stream, from, &needed, &limit);
    int err = channel_fetch(stream->channel, chunk_start + from, needed, limit,
                            reads_uncached(stream), bytes, &held);
    if (!err && whole)
        err = verify(stream, run.piece, *bytes);
    if (err)
        return err;
    *bytes += offset - from;
    *size = min64(from + (int64_t)held, run.end) - offset;
    return 0;
}

/* The bytes of the whole, adjoining pieces from this one on that a read of `size` bytes takes in;
 * no more than stays in the cache for the checksums. */
static int64_t whole_pieces(const struct stream *stream, const struct piece *piece, int64_t size)
{
    const struct piece *end = stream->contents.pieces + stream->contents.npieces;
    int64_t at = stream_tell(stream),
            limit = at + min64(min64(size, 2 * MAX_PIECE), stream_fill(stream) - stream->offset);
    for (; piece < end && piece->at == at && piece_end(piece) <= limit; piece++)
        at = piece_end(piece);
    return at - stream_tell(stream);
}

/* Reads those straight to the caller. */
static int read_pieces(struct stream *stream, struct piece *piece, char *data, int64_t size,
                       int64_t *step)
{
    int err = part_read(&stream->channel->part, data, size, stream_position(stream));
    for (; !err && *step < size; piece++)
        if (!(err = verify(stream, piece, data + *step)))
            *step += piece->length;
    return err;
}

/* Reads some of `size` bytes from the current chunk, which has some left. */
static int read_step(struct stream *stream, char *data, int64_t size, int64_t *step)
{
    struct channel *channel = stream->channel;
    struct run run = run_at(stream, stream->offset);
    int64_t wanted = min64(size, run.end - stream->offset);
    *step = 0;
    bool is_large = size >= DIRECT_TRANSFER && !reads_uncached(stream);
    int64_t whole = is_large && run.piece ? whole_pieces(stream, run.piece, size) : 0;
    if (whole >= DIRECT_TRANSFER)
        return read_pieces(stream, run.piece, data, whole, step);
    if (is_large && wanted >= DIRECT_TRANSFER && (!run.piece || run.piece->verified)) {
        int err = part_read(&channel->part, data, wanted, stream_position(stream));
        *step = err ? 0 : wanted;
        return err;
    }

    const char *bytes;
    int64_t held;
    int err = fetch(stream, run, stream->offset, &bytes, &held);
    if (err)
        return err;
    *step = min64(wanted, held);
    memcpy(data, bytes, *step);
    if (*step == size)
        channel_offer_bytes(channel, bytes + *step, held - *step);
    return 0;
}

int refuse_out_of_reach(const struct stream *stream)
{
    return fail(
        E_OUT_OF_REACH,
        "the stream of task %d lies on another node, and has not been fetched; in a series, "
        "call the end and restart again, which fetches it; else read arrays with "
        "sion_coll_box_read",
        stream->task);
}

int stream_check_in_reach(struct stream *stream)
{
    stream->was_missed |= stream->out_of_reach;
    stream->failed |= stream->out_of_reach; /* so that a loop up to its end does end */
    return stream->out_of_reach ? refuse_out_of_reach(stream) : 0;
}

int stream_load_pieces(struct stream *stream)
{
    const struct stored_pieces *stored = &stream->contents.stored;
    if (!contents_lack_pieces(&stream->contents) || stream->out_of_reach)
        return 0;
    const struct part *part = &stream->channel->part;
    struct buffer bytes = {0};
    int err = buffer_extend(&bytes, stored->count * PIECE_SIZE) ? 0 : out_of_memory();
    if (!err && !(err = part_read(part, bytes.data, bytes.size, stored->at)))
        err = crc32c(0, bytes.data, bytes.size) == stored->crc
                  ? contents_take_stored(&stream->contents, &bytes)
                  : fail_in(part->path, ESTALE,
                            "the checksums of task %d have changed since the open", stream->task);
    buffer_free(&bytes);
    return err;
}

int stream_read(struct stream *stream, void *data, int64_t size, int64_t *done)
{
    *done = 0;
    channel_drop_window(stream->channel);
    if (stream->out_of_reach)
        return stream_check_in_reach(stream);
    if (stream->failed)
        return fail_in(stream->channel->part.path, EIO,
                       "task %d cannot be read on after an error, except by seeking", stream->task);
    int unloaded = size && contents_lack_pieces(&stream->contents) ? stream_load_pieces(stream) : 0;
    if (unloaded)
        return unloaded;
    if (stream->is_cold)
        cold_note_read(stream, size);
    while (*done < size) {
        if (stream->offset < stream_fill(stream)) {
            int64_t step;
            int err = read_step(stream, (char *)data + *done, size - *done, &step);
            stream->failed = err != 0;
            stream->astray = false;
            stream->offset += step;
            stream->delivered += step;
            *done += step;
            if (err)
                return err;
        } else if (stream->chunk + 1 < stream->contents.chunks) {
            stream_next_chunk(stream);
        } else {
            break;
        }
    }
    return 0;
}

/* The program's own reads cannot be held back, but it can be told afterwards. */
static int verify_up_to(struct stream *stream, int64_t end)
{
    if (end <= stream->offset)
        return 0;
    int unloaded =
        stream->out_of_reach ? stream_check_in_reach(stream) : stream_load_pieces(stream);
    if (unloaded)
        return unloaded;
    for (int64_t offset = stream->offset; offset < end && !stream->failed;) {
        struct run run = run_at(stream, offset);
        const char *bytes;
        int64_t size;
        int err = run.piece && !run.piece->verified ? fetch(stream, run, offset, &bytes, &size) : 0;
        stream->failed = err != 0;
        if (err)
            return err;
        offset = run.end;
    }
    return 0;
}

int stream_follow_reader(struct stream *stream, int64_t position)
{
    int64_t offset = position - stream_chunk_start(stream, stream->chunk);
    if ((offset < 0 || offset > stream->capacity) && position >= stream->start && stream->stride) {
        int64_t chunk = (position - stream->start) / stream->stride;
        int64_t within = position - stream_chunk_start(stream, chunk);
        if (chunk < stream->contents.chunks && within <= stream->contents.fills[chunk])
            return stream_seek(stream, (int)chunk, within);
    }
    /* A decompressor on the descriptor reads ahead, beyond the data. */
    stream->astray = offset < 0 || offset > stream_fill(stream);
    offset = max64(0, min64(offset, stream_fill(stream)));
    int err = verify_up_to(stream, offset);
    stream->delivered += max64(0, offset - stream->offset);
    stream->offset = offset;
    return err;
}

int stream_verify(struct stream *stream, void on_damage(void *, sion_int64, sion_int64),
                  void *context)
{
    int first = stream_check_in_reach(stream);
    if (first || (first = stream_load_pieces(stream)))
        return first;
    struct stream walker = *stream;
    walker.base = 0;
    for (walker.chunk = 0; walker.chunk < stream->contents.chunks; walker.chunk++) {
        for (int64_t offset = 0, size = 0; offset < stream_fill(&walker); offset += size) {
            struct run run = run_at(&walker, offset);
            const char *bytes;
            if (run.piece)
                run.piece->verified = false;
            int err = fetch(&walker, run, offset, &bytes, &size);
            if (err && (!on_damage || err == -ENOMEM))
                return err;
            if (err) {
                size = min64(run.end - offset, MAX_PIECE);
                on_damage(context, walker.base + offset, size);
            }
            first = first_error(first, err);
        }
        walker.base += stream_fill(&walker);
    }
    return first;
}
