/* Growing, cutting and completing the list of pieces. */
#include "stream/sums.h"

#include "format/crc.h"

/* A program that alternates small writes of its own with ours would get a piece for each. After
 * many such gaps they are covered too, which keeps the list short beside the data. */
enum { MANY_GAPS = 1024, SMALL_GAP = 4 * KiB };

/* Every append starts a piece. Up to this size it is joined to the one before, at the close, or
 * each of many small appends would have to rewrite a longer list. */
#define SMALL_PIECE (32 * KiB)

static int64_t longest_piece(const struct stream *stream)
{
    return stream->short_pieces ? SHORT_PIECE : MAX_PIECE;
}

/* The last piece, if bytes at `at` can join it. */
static struct piece *open_piece(const struct stream *stream, int64_t at)
{
    const struct contents *contents = &stream->contents;
    struct piece *last = contents->npieces ? &contents->pieces[contents->npieces - 1] : NULL;
    bool open = last && !stream->new_piece && piece_end(last) == at && last->at >= stream->base &&
                last->length < longest_piece(stream);
    return open ? last : NULL;
}

/* Without `data`, the bytes are summed later. */
static int cover(struct stream *stream, int64_t at, const char *data, int64_t size)
{
    for (int64_t done = 0; done < size;) {
        struct piece *piece = open_piece(stream, at + done);
        if (!piece) {
            int err = contents_add_piece(&stream->contents, (struct piece){.at = at + done});
            if (err)
                return err;
            piece = &stream->contents.pieces[stream->contents.npieces - 1];
            stream->new_piece = false;
        }
        int64_t step = min64(size - done, longest_piece(stream) - piece->length);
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
    const struct channel *channel = stream->channel;
    return channel->summing
               ? cover(stream, stream_end(stream), channel->exposed ? NULL : data, size)
               : 0;
}

int sums_add_raw(struct stream *stream, int64_t size)
{
    int64_t at = stream_end(stream);
    if (stream->channel->sum_raw)
        return cover(stream, at, NULL, size);
    if (size >= SMALL_GAP || !open_piece(stream, at))
        return 0;
    if (stream->gaps == MANY_GAPS)
        return cover(stream, at, NULL, size);
    stream->gaps++;
    return 0;
}

static bool is_summed_at_close(const struct piece *piece)
{
    return piece->stale || piece->verified;
}

int sums_cut(struct stream *stream, int64_t shift, int64_t length)
{
    struct contents *contents = &stream->contents;
    int64_t found = contents_find_piece(contents, length);
    if (found == contents->npieces || contents->pieces[found].at >= length) {
        contents->npieces = found;
        return 0;
    }
    struct piece *piece = &contents->pieces[found];
    const char *bytes;
    int err = channel_read_back(stream->channel, piece->at + shift, piece->length, &bytes);
    if (err)
        return err;
    if (!is_summed_at_close(piece) && crc32c(0, bytes, piece->length) != piece->crc)
        return fail_in(stream->channel->part.path, -REFUSED,
                       "damaged data: bytes %" PRId64 " to %" PRId64 " of task %d fail their "
                       "checksum, so the stream can be cut only before them",
                       piece->at, piece_end(piece) - 1, stream->task);
    piece->length = length - piece->at;
    piece->crc = crc32c(0, bytes, piece->length);
    contents->npieces = found + 1;
    return 0;
}

/* For going through a stream's pieces in order: the chunk reached, and where it starts. */
struct walk {
    int chunk;
    int64_t base;
};

static int read_back(const struct stream *stream, struct walk *walk, int64_t at, size_t size,
                     const char **bytes)
{
    while (walk->base + stream->contents.fills[walk->chunk] <= at)
        walk->base += stream->contents.fills[walk->chunk++];
    return channel_read_back(
        stream->channel, stream_chunk_start(stream, walk->chunk) + at - walk->base, size, bytes);
}

int sums_expose(struct stream *stream)
{
    struct walk walk = {0};
    for (int64_t i = 0; i < stream->contents.npieces; i++) {
        struct piece *piece = &stream->contents.pieces[i];
        const char *bytes;
        piece->stale |= piece->at >= stream->inherited;
        if (piece->stale)
            continue;
        int err = read_back(stream, &walk, piece->at, piece->length, &bytes);
        if (err)
            return err;
        piece->verified = crc32c(0, bytes, piece->length) == piece->crc;
    }
    return 0;
}

bool sums_doubt_inherited(struct stream *stream)
{
    bool any = false;
    for (int64_t i = 0; !stream->doubts_inherited && i < stream->contents.npieces; i++) {
        struct piece *piece = &stream->contents.pieces[i];
        piece->stale |= piece->verified;
        any |= piece->verified;
    }
    stream->doubts_inherited = true;
    return any;
}

/* The last piece of the earlier runs, if it and the next one are small together. */
static struct piece *piece_to_join(const struct stream *stream)
{
    const struct contents *contents = &stream->contents;
    int64_t found = contents_find_piece(contents, stream->inherited);
    if (!found || found == contents->npieces)
        return NULL;
    struct piece *last = &contents->pieces[found - 1];
    bool small = piece_end(last) == last[1].at && last->length + last[1].length <= SMALL_PIECE;
    return small ? last : NULL;
}

static int join_pieces(struct stream *stream, struct piece *piece)
{
    struct contents *contents = &stream->contents;
    struct piece *next = piece + 1;
    struct walk walk = {0};
    const char *bytes;
    int err = read_back(stream, &walk, piece->at, piece->length + next->length, &bytes);
    if (err || piece_end(next) > walk.base + contents->fills[walk.chunk] ||
        crc32c(0, bytes, piece->length) != piece->crc ||
        crc32c(0, bytes + piece->length, next->length) != next->crc)
        return err;
    piece->crc = crc32c(piece->crc, bytes + piece->length, next->length);
    piece->length += next->length;
    memmove(next, next + 1, (contents->pieces + --contents->npieces - next) * sizeof *next);
    return 0;
}

bool sums_need_file(const struct stream *stream)
{
    for (int64_t i = 0; i < stream->contents.npieces; i++)
        if (is_summed_at_close(&stream->contents.pieces[i]))
            return true;
    return piece_to_join(stream);
}

int sums_finish(struct stream *stream)
{
    struct walk walk = {0};
    for (int64_t i = 0; i < stream->contents.npieces; i++) {
        struct piece *piece = &stream->contents.pieces[i];
        const char *bytes;
        if (!is_summed_at_close(piece))
            continue;
        int err = read_back(stream, &walk, piece->at, piece->length, &bytes);
        if (err)
            return err;
        *piece = (struct piece){
            .at = piece->at, .length = piece->length, .crc = crc32c(0, bytes, piece->length)};
    }
    struct piece *piece = piece_to_join(stream);
    return piece ? join_pieces(stream, piece) : 0;
}
