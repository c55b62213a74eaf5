/* Progress records: what a flush leaves in the file, so that a repair can find a stream's end.
 *
 * A stream's record lies in its own unused chunks, from a chunk whose number is a power of two. So
 * it shares no block with another task, a repair has few places to look, and as the stream grows
 * the record has to move only now and then.
 *
 *     | head | head | entries: the fills of finished chunks, and finished pieces |
 *
 * A flush adds entries and then writes the older of the two heads, so a torn one harms nothing. */
#ifndef FORMAT_PROGRESS_H
#define FORMAT_PROGRESS_H

#include "format/index.h"

enum { PROGRESS_HEAD = 56, PROGRESS_HEADS = 2 * PROGRESS_HEAD, PROGRESS_ENTRY = 16 };

/* The chunks of one slot. */
struct row {
    int64_t start, stride, capacity;
};

struct progress_head {
    int64_t sequence; /* the highest valid one counts */
    int64_t entries;
    uint32_t entries_crc;
    int64_t last_fill;
    struct piece last_piece; /* of length 0 if there is none */
};

/* Where a record lies: so many bytes, running through the chunks from number `base` on. */
struct progress_place {
    int64_t base, size;
};

static inline struct row slot_row(const struct index *index, const struct slot *slot)
{
    return (struct row){slot->start, index->stride, slot_capacity(index, slot)};
}

/* Finds byte `offset` of a record in the file, and cuts `*size` to what follows it in its chunk.
 * Gives -1 past the largest offset. */
int64_t progress_locate(struct row row, int64_t base, int64_t offset, int64_t *size);

/* The two kinds of entry. */
void progress_put_fill(struct buffer *entries, int64_t fill);
void progress_put_piece(struct buffer *entries, const struct piece *piece);

/* A head's checksum also covers the file's mark, the slot's start and `base`. So a head that
 * another writer has left, or that lies elsewhere, is not valid. */
void progress_put_head(struct buffer *buffer, const struct progress_head *head, int64_t mark,
                       struct row row, int64_t base);

/* Fills in a slot's contents from its latest record. Without one, the stream is empty. Pieces that
 * come out as stale are to be summed from the file. */
int progress_recover(const struct source *source, const struct index *index, struct slot *slot);

#endif
