/* The fills and checksums of one stream. */
#include "format/contents.h"

#include "format/crc.h"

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

int contents_add_bytes(struct contents *contents, const void *data, int64_t size)
{
    for (int64_t done = 0, step; done < size; done += step) {
        if (*contents->fills % MAX_PIECE == 0 &&
            contents_add_piece(contents, (struct piece){.at = *contents->fills}))
            return -ENOMEM;
        struct piece *piece = &contents->pieces[contents->npieces - 1];
        step = min64(size - done, MAX_PIECE - piece->length);
        piece->crc = crc32c(piece->crc, (const char *)data + done, step);
        piece->length += step;
        *contents->fills += step;
    }
    return 0;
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
    int64_t covered = contents_lack_pieces(contents) ? contents->stored.covered : 0;
    for (int64_t i = 0; i < contents->npieces; i++)
        covered += contents->pieces[i].length;
    return covered;
}

int64_t contents_find_piece(const struct contents *contents, int64_t at)
{
    int64_t piece;
    bisect(piece, contents->npieces, piece_end(&contents->pieces[piece]) <= at);
    return piece;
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
    for (int chunk = 0; chunk < contents->chunks; chunk++)
        put64(buffer, contents->fills[chunk]);
    for (int64_t i = 0; i < contents->npieces; i++)
        put_piece(buffer, &contents->pieces[i]);
}

static int resize(struct contents *contents, int chunks, int64_t npieces)
{
    int err = grow(&contents->fills, &contents->fill_room, chunks, sizeof(int64_t));
    if (!err)
        err = grow(&contents->pieces, &contents->piece_room, npieces, sizeof(struct piece));
    contents->chunks = err ? 0 : chunks;
    contents->npieces = err ? 0 : npieces;
    return err;
}

int contents_take(struct reader *reader, struct contents *contents)
{
    uint32_t chunks = take32(reader);
    uint64_t npieces = take64(reader);
    if (reader->failed || chunks > min64(MAX_CHUNKS, (int64_t)reader->left / 8) ||
        npieces > (reader->left - 8 * (size_t)chunks) / PIECE_SIZE)
        return fail(E_DAMAGED, "the description of a stream is cut short");
    int err = resize(contents, (int)chunks, (int64_t)npieces);
    for (int chunk = 0; chunk < contents->chunks; chunk++)
        contents->fills[chunk] = take64(reader);
    for (int64_t i = 0; i < contents->npieces; i++)
        contents->pieces[i] = take_piece(reader);
    return err;
}

struct stored_pieces contents_as_stored(const struct contents *contents, int64_t at)
{
    struct stored_pieces stored = {at, contents->npieces, contents_covered(contents), 0, false};
    for (int64_t i = 0; i < contents->npieces; i++) {
        const struct piece *piece = &contents->pieces[i];
        uint64_t bytes[] = {ordered64(piece->at, false),
                            ordered64((uint64_t)piece->crc << 32 | piece->length, false)};
        stored.crc = crc32c(stored.crc, bytes, PIECE_SIZE);
    }
    return stored;
}

int contents_take_stored(struct contents *contents, const struct buffer *bytes)
{
    struct reader reader = reader_of(bytes);
    int err = grow(&contents->pieces, &contents->piece_room, contents->stored.count,
                   sizeof(struct piece));
    while (!err && reader.left)
        contents->pieces[contents->npieces++] = take_piece(&reader);
    contents->stored.is_loaded = !err;
    return err;
}

int contents_copy(struct contents *copy, const struct contents *contents)
{
    copy->stored = contents->stored;
    int err = resize(copy, contents->chunks, contents->npieces);
    for (int chunk = 0; chunk < copy->chunks; chunk++)
        copy->fills[chunk] = contents->fills[chunk];
    for (int64_t i = 0; i < copy->npieces; i++)
        copy->pieces[i] = contents->pieces[i];
    return err;
}

void contents_free(struct contents *contents)
{
    free(contents->fills);
    free(contents->pieces);
    *contents = (struct contents){0};
}
