/* The fills and checksums of one stream. */
#include "format/contents.h"

void put_piece(struct buffer *buffer, const struct piece *piece)
{
    put64(buffer, piece->at);
    put32(buffer, piece->length);
    put32(buffer, piece->crc);
}

struct piece take_piece(struct reader *reader)
{
    struct piece piece = {.at = take64(reader)};
    piece.length = min64((uint32_t)take32(reader), MAX_PIECE + 1); /* too long stays too long */
    piece.crc = take32(reader);
    return piece;
}

int contents_add_chunk(struct contents *contents, int64_t fill)
{
    int err =
        grow(&contents->fills, &contents->fill_room, (size_t)contents->chunks + 1, sizeof fill);
    if (!err)
        contents->fills[contents->chunks++] = fill;
    return err;
}

int contents_add_piece(struct contents *contents, struct piece piece)
{
    int err = grow(&contents->pieces, &contents->piece_room, contents->npieces + 1, sizeof piece);
    if (!err)
        contents->pieces[contents->npieces++] = piece;
    return err;
}

int64_t contents_length(const struct contents *contents)
{
    int64_t length = 0;
    for (int chunk = 0; chunk < contents->chunks; chunk++)
        length += contents->fills[chunk];
    return length;
}

int64_t contents_covered(const struct contents *contents)
{
    int64_t covered = 0;
    for (int64_t i = 0; i < contents->npieces; i++)
        covered += contents->pieces[i].length;
    return covered;
}

int64_t contents_find_piece(const struct contents *contents, int64_t at)
{
    int64_t low = 0, high = contents->npieces;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (piece_end(&contents->pieces[middle]) > at)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool contents_pieces_fit(const struct contents *contents)
{
    int chunk = 0;
    int64_t chunk_end = 0, covered_to = 0;
    for (int64_t i = 0; i < contents->npieces; i++) {
        const struct piece *piece = &contents->pieces[i];
        while (chunk_end <= piece->at && chunk < contents->chunks)
            chunk_end += contents->fills[chunk++];
        if (piece->at < covered_to || !piece->length || piece->length > MAX_PIECE ||
            piece->length > chunk_end - piece->at)
            return false;
        covered_to = piece_end(piece);
    }
    return true;
}

void contents_put(struct buffer *buffer, const struct contents *contents)
{
    put32(buffer, contents->chunks);
    put64(buffer, contents->npieces);
    put(buffer, contents->fills, contents->chunks * sizeof *contents->fills);
    put(buffer, contents->pieces, contents->npieces * sizeof *contents->pieces);
}

static int replace(struct contents *contents, int chunks, const void *fills, int64_t npieces,
                   const void *pieces)
{
    contents->chunks = 0;
    contents->npieces = 0;
    int err = grow(&contents->fills, &contents->fill_room, chunks, sizeof(int64_t));
    if (!err)
        err = grow(&contents->pieces, &contents->piece_room, npieces, sizeof(struct piece));
    if (err)
        return err;
    if (chunks)
        memcpy(contents->fills, fills, chunks * sizeof(int64_t));
    if (npieces)
        memcpy(contents->pieces, pieces, npieces * sizeof(struct piece));
    contents->chunks = chunks;
    contents->npieces = npieces;
    return 0;
}

int contents_take(struct reader *reader, struct contents *contents)
{
    int chunks = take32(reader);
    int64_t npieces = take64(reader);
    const void *fills = view(reader, chunks * sizeof(int64_t));
    const void *pieces = view(reader, npieces * sizeof(struct piece));
    if (!fills || !pieces || chunks < 0 || npieces < 0 || npieces > INT64_MAX / PIECE_SIZE)
        return fail(EBADMSG, "the description of a stream is cut short");
    return replace(contents, chunks, fills, npieces, pieces);
}

int contents_copy(struct contents *copy, const struct contents *contents)
{
    return replace(copy, contents->chunks, contents->fills, contents->npieces, contents->pieces);
}

void contents_free(struct contents *contents)
{
    free(contents->fills);
    free(contents->pieces);
    *contents = (struct contents){0};
}
