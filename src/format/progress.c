/* The bytes of progress records, which are little-endian on every host. */
#include "format/progress.h"

#include "format/crc.h"

enum { HEAD_MAGIC = 0x676f7270 /* "prog" */, FILL_ENTRY = -1 };

/* What a head says of pieces whose bytes the program could have changed. */
enum { NONE_STALE, ALL_STALE, STALE_IF_ZERO };

int64_t progress_locate(struct row row, int64_t base, int64_t offset, int64_t *size)
{
    int64_t chunk = base + offset / row.capacity, within = offset % row.capacity;
    *size = min64(*size, row.capacity - within);
    if (chunk >= (MAX_OFFSET - row.start) / row.stride)
        return -1;
    return row.start + chunk * row.stride + within;
}

void progress_put_fill(struct buffer *entries, int64_t fill)
{
    put64(entries, FILL_ENTRY);
    put64(entries, fill);
}

void progress_put_piece(struct buffer *entries, const struct piece *piece)
{
    struct piece stored = *piece;
    stored.crc = piece->stale ? 0 : piece->crc;
    put_piece(entries, &stored);
}

static uint32_t head_crc(const void *bytes, int64_t mark, struct row row, int64_t base)
{
    uint64_t ties[] = {ordered64(mark, false), ordered64(row.start, false), ordered64(base, false)};
    return crc32c(crc32c(0, ties, sizeof ties), bytes, PROGRESS_HEAD - 4);
}

void progress_put_head(struct buffer *buffer, const struct progress_head *head, int64_t mark,
                       struct row row, int64_t base)
{
    size_t start = buffer->size;
    put32(buffer, HEAD_MAGIC);
    put64(buffer, head->sequence);
    put64(buffer, head->entries);
    put32(buffer, head->entries_crc);
    put32(buffer, STALE_IF_ZERO);
    put64(buffer, head->last_fill);
    progress_put_piece(buffer, &head->last_piece);
    if (!buffer->failed)
        put32(buffer, head_crc(buffer->data + start, mark, row, base));
}

/* Gives -E_NO_RECORD, without a message, if the file does not reach that far. */
static int load(const struct source *source, struct row row, int64_t base, int64_t offset,
                int64_t size, struct buffer *bytes)
{
    int64_t one = 1, last = size ? progress_locate(row, base, offset + size - 1, &one) : 0;
    if (last < 0 || last >= source->size)
        return -E_NO_RECORD;
    int err = 0;
    for (int64_t done = 0, step; !err && done < size; done += step) {
        step = size - done;
        int64_t at = progress_locate(row, base, offset + done, &step);
        err = source_load(source, bytes, step, at);
    }
    return err;
}

static int load_head(const struct source *source, int64_t mark, struct row row, int64_t base,
                     int which, struct progress_head *head, int *staleness)
{
    struct buffer bytes = {0};
    int err = load(source, row, base, (int64_t)which * PROGRESS_HEAD, PROGRESS_HEAD, &bytes);
    if (!err) {
        struct reader reader = {.next = bytes.data, .left = bytes.size};
        bool valid = take32(&reader) == HEAD_MAGIC;
        head->sequence = take64(&reader);
        head->entries = take64(&reader);
        head->entries_crc = take32(&reader);
        *staleness = take32(&reader);
        head->last_fill = take64(&reader);
        head->last_piece = take_piece(&reader);
        valid = valid && (uint32_t)take32(&reader) == head_crc(bytes.data, mark, row, base) &&
                head->entries >= 0 && head->entries <= MAX_METADATA / PROGRESS_ENTRY;
        err = valid ? 0 : -E_NO_RECORD;
    }
    buffer_free(&bytes);
    return err;
}

static int take_entries(struct reader *reader, const struct progress_head *head,
                        struct contents *contents)
{
    int err = 0;
    while (!err && reader->left) {
        struct reader ahead = *reader;
        if (take64(&ahead) == FILL_ENTRY) {
            err = contents_add_chunk(contents, take64(&ahead));
            *reader = ahead;
        } else {
            err = contents_add_piece(contents, take_piece(reader));
        }
    }
    if (!err)
        err = contents_add_chunk(contents, head->last_fill);
    return err || !head->last_piece.length ? err : contents_add_piece(contents, head->last_piece);
}

/* The data must lie before its record, which puts it within the file too. */
static bool is_possible(const struct contents *contents, struct row row, int64_t base)
{
    for (int chunk = 0; chunk < contents->chunks; chunk++)
        if (contents->fills[chunk] < 0 || contents->fills[chunk] > row.capacity)
            return false;
    return contents->chunks <= base && contents_pieces_fit(contents);
}

static int load_contents(const struct source *source, struct row row, int64_t base,
                         const struct progress_head *head, struct contents *contents)
{
    struct buffer bytes = {0};
    int err = load(source, row, base, PROGRESS_HEADS, head->entries * PROGRESS_ENTRY, &bytes);
    if (!err && crc32c(0, bytes.data, bytes.size) != head->entries_crc)
        err = -E_NO_RECORD;
    if (!err)
        err =
            take_entries(&(struct reader){.next = bytes.data, .left = bytes.size}, head, contents);
    buffer_free(&bytes);
    return err || is_possible(contents, row, base) ? err : -E_NO_RECORD;
}

static void mark_stale(struct contents *contents, int staleness, int64_t mark)
{
    /* In an append, "all" would take in the earlier runs, and so hide any damage to them. */
    bool all = staleness == ALL_STALE && !(mark & MARK_APPENDING);
    for (int64_t i = 0; i < contents->npieces; i++)
        contents->pieces[i].stale = all || (staleness == STALE_IF_ZERO && !contents->pieces[i].crc);
}

int progress_recover(const struct source *source, const struct index *index, struct slot *slot)
{
    struct row row = slot_row(index, slot);
    int64_t latest = 0;
    for (int64_t base = 1; row.capacity && base <= (source->size - row.start) / row.stride;
         base *= 2)
        for (int which = 0; which < 2; which++) {
            struct progress_head head = {0};
            struct contents contents = {0};
            int staleness = NONE_STALE;
            int err = load_head(source, index->header.flag2, row, base, which, &head, &staleness);
            if (!err)
                err = head.sequence > latest ? load_contents(source, row, base, &head, &contents)
                                             : -E_NO_RECORD;
            contents_free(err ? &contents : &slot->contents);
            if (err && err != -E_NO_RECORD)
                return err;
            if (!err) {
                slot->contents = contents;
                latest = head.sequence;
                mark_stale(&slot->contents, staleness, index->header.flag2);
            }
        }
    return slot->contents.chunks ? 0 : contents_add_chunk(&slot->contents, 0);
}
