/* Growing, cutting and completing the list of pieces. */
#include "stream/sums.h"

#include "format/crc.h"

/* A program that alternates small writes of its own with ours would get a piece for each. After
 * many such gaps they are covered too, which keeps the list short beside the data. */
enum { MANY_GAPS = 1024, SMALL_GAP = 4 * KiB };

/* The last piece, if bytes at `at` can join it. */
static struct piece *open_piece(const struct stream *stream, int64_t at)
{
    const struct contents *contents = &stream->contents;
    struct piece *last = contents->npieces ? &contents->pieces[contents->npieces - 1] : NULL;
    bool open = last && !stream->new_piece && piece_end(last) == at && last->at >= stream->base &&
                last->length < MAX_PIECE;
    return open ? last : NULL;
}

/* Without `data`, the bytes are summed later. */
static int cover(struct stream *stream, int64_t at, const char *data, int64_t size)
{
    stream->channel->has_sums = true;
    for (int64_t done = 0; done < size;) {
        struct piece *piece = open_piece(stream, at + done);
        if (!piece) {
            int err = contents_add_piece(&stream->contents, (struct piece){.at = at + done});
            if (err)
                return err;
            piece = &stream->contents.pieces[stream->contents.npieces - 1];
            stream->new_piece = false;
        }
        int64_t step = min64(size - done, MAX_PIECE - piece->length);
        if (data)
            piece->crc = crc32c(piece->crc, data + done, step);
        else
            piece->stale = true;
        piece->length += step;
        done += step;
    }
    return 0;
}

int sums_add(struct stream *stream, const void *data, int64_t size)
{
    return stream->channel->summing ? cover(stream, stream_tell(stream), data, size) : 0;
}

int sums_add_raw(struct stream *stream, int64_t offset)
{
    int64_t at = stream->base + stream_fill(stream), size = offset - stream_fill(stream);
    if (stream->channel->sum_raw)
        return cover(stream, at, NULL, size);
    if (size >= SMALL_GAP || !open_piece(stream, at))
        return 0;
    if (stream->gaps == MANY_GAPS)
        return cover(stream, at, NULL, size);
    stream->gaps++;
    return 0;
}

void sums_cut(struct stream *stream)
{
    struct contents *contents = &stream->contents;
    int64_t end = stream_tell(stream), kept = contents_find_piece(contents, end);
    if (kept < contents->npieces && contents->pieces[kept].at < end) {
        contents->pieces[kept].length = end - contents->pieces[kept].at;
        contents->pieces[kept++].stale = true;
    }
    contents->npieces = kept;
}

static bool is_doubted(const struct stream *stream, const struct piece *piece)
{
    const struct channel *channel = stream->channel;
    return piece->at < stream->inherited ? channel->suspect_inherited : channel->suspect;
}

int sums_shorten(struct stream *stream, int64_t shift, int64_t length)
{
    struct channel *channel = stream->channel;
    int64_t found = contents_find_piece(&stream->contents, length);
    struct piece *piece = found < stream->contents.npieces ? &stream->contents.pieces[found] : NULL;
    if (!piece || piece->at >= length || piece->stale || is_doubted(stream, piece))
        return 0;
    const char *bytes;
    int err = channel_read_back(channel, piece->at + shift, piece->length, &bytes);
    if (err)
        return err;
    if (crc32c(0, bytes, piece->length) != piece->crc)
        return fail_in(channel->part.path, -REFUSED,
                       "damaged data: bytes %" PRId64 " to %" PRId64 " of task %d fail their "
                       "checksum, so the stream can be cut only before them",
                       piece->at, piece_end(piece) - 1, stream->task);
    piece->length = length - piece->at;
    piece->crc = crc32c(0, bytes, piece->length);
    /* The pieces after it lie beyond the cut. */
    stream->contents.npieces = found + 1;
    return 0;
}

bool sums_need_file(const struct stream *stream)
{
    for (int64_t i = 0; i < stream->contents.npieces; i++)
        if (stream->contents.pieces[i].stale || is_doubted(stream, &stream->contents.pieces[i]))
            return true;
    return false;
}

/* In bytes of an earlier run, a patch cannot be told from damage that came in between. */
static void warn_of_change(const struct stream *stream, const struct piece *piece)
{
    error_note(-EBADMSG, stream->channel->part.path,
               "bytes %" PRId64 " to %" PRId64 " of task %d have changed since they were summed; "
               "unless the program patched them, they are damaged",
               piece->at, piece_end(piece) - 1, stream->task);
    error_warn(-1);
}

int sums_finish(struct stream *stream)
{
    struct channel *channel = stream->channel;
    struct contents *contents = &stream->contents;
    int64_t kept = 0, base = 0;
    int chunk = 0;
    for (int64_t i = 0; i < contents->npieces; i++) {
        struct piece piece = contents->pieces[i];
        while (base + contents->fills[chunk] <= piece.at)
            base += contents->fills[chunk++];
        if (piece.stale || is_doubted(stream, &piece)) {
            const char *bytes;
            int64_t at = stream_chunk_start(stream, chunk) + piece.at - base;
            int err = channel_read_back(channel, at, piece.length, &bytes);
            if (err)
                return err;
            uint32_t crc = crc32c(0, bytes, piece.length);
            bool changed = crc != piece.crc && !piece.stale;
            if (changed && piece.at < stream->inherited)
                warn_of_change(stream, &piece);
            if (changed && !channel->sum_raw)
                continue;
            piece.crc = crc;
            piece.stale = false;
        }
        contents->pieces[kept++] = piece;
    }
    contents->npieces = kept;
    return 0;
}
