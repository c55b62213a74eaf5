/* What is known of one stream's bytes: how full each chunk is, and the checksums.
 *
 * A checksum covers a piece: a run of bytes within one chunk, located by its offset in the joined
 * stream. Pieces are in order and do not overlap. Bytes between them are not covered. */
#ifndef FORMAT_CONTENTS_H
#define FORMAT_CONTENTS_H

#include "base/buffer.h"

/* Small enough to stay in the cache between a copy and its checksum. Part of the format. */
#define MAX_PIECE (256 * KiB)
#define MAX_CHUNKS (INT32_MAX - 1)

struct piece {
    int64_t at;
    uint32_t crc;
    uint32_t length : 30;
    uint32_t stale : 1;    /* writing: to be summed again from the file */
    uint32_t verified : 1; /* has matched its bytes once */
};

/* Where a stream's pieces lie in its file, for a reader that loads them only if it needs them. */
struct stored_pieces {
    int64_t at, count; /* both 0: the pieces have been in memory from the start */
    int64_t covered;
    uint32_t crc; /* of the bytes there */
    uint32_t is_loaded;
};

struct contents {
    int64_t *fills;
    struct piece *pieces;
    size_t fill_room, piece_room;
    int64_t npieces;
    int chunks;
    struct stored_pieces stored;
};

static inline int64_t piece_end(const struct piece *piece)
{
    return piece->at + piece->length;
}

/* As files hold a piece: i64 offset, u32 length, u32 checksum. */
enum { PIECE_SIZE = 16 };
void put_piece(struct buffer *buffer, const struct piece *piece);
struct piece take_piece(struct reader *reader);

int contents_add_chunk(struct contents *contents, int64_t fill);
int contents_add_piece(struct contents *contents, struct piece piece);

/* Adds bytes, with their checksum, to a stream that has one chunk. */
int contents_add_bytes(struct contents *contents, const void *data, int64_t size);
int64_t contents_length(const struct contents *contents);
int64_t contents_covered(const struct contents *contents);

/* The index of the first piece that ends after `at`; npieces if there is none. */
int64_t contents_find_piece(const struct contents *contents, int64_t at);

/* Whether the pieces are in order, of legal sizes, and each within the fill of one chunk. */
bool contents_pieces_fit(const struct contents *contents);

/* For messages between tasks, and staged files. Taking replaces what `contents` held. */
void contents_put(struct buffer *buffer, const struct contents *contents);
int contents_take(struct reader *reader, struct contents *contents);

/* Describes the pieces as they lie in a file at this offset. */
struct stored_pieces contents_as_stored(const struct contents *contents, int64_t at);

static inline bool contents_lack_pieces(const struct contents *contents)
{
    return contents->stored.count && !contents->stored.is_loaded;
}

/* Takes the pieces that it lacks from the bytes that were stored. Their checksum has been
 * compared. */
int contents_take_stored(struct contents *contents, const struct buffer *bytes);

int contents_copy(struct contents *copy, const struct contents *contents);
void contents_free(struct contents *contents);

#endif
