/* The trailer's bytes, which are little-endian on every host:
 *
 *     magic, u32 version, i64 size | sections: u32 tag, i64 size, bytes | u32 checksum
 *
 * A reader skips tags that it does not know, and refuses a version that it does not know. */
#include "format/trailer.h"

#include "format/crc.h"

#define MAX_GENERATION (INT64_MAX - 1) /* so that there is a next */
#define TRAILER_MAGIC "libsion\n"
enum { TRAILER_VERSION = 1, HEAD_SIZE = 20, SECTION_HEAD = 12, STAMP_SIZE = 32 };
enum tag { IDENTITY = 1, SEAL, PIECES, LABELS, REPAIRED, TAGS };

static void put_section_head(struct buffer *buffer, enum tag tag, int64_t size)
{
    put32(buffer, tag);
    put64(buffer, size);
}

static int header_crc(const struct index *index, uint32_t *crc)
{
    struct buffer bytes = {0};
    encode_header(&bytes, index);
    int err = buffer_status(&bytes);
    *crc = crc32c(0, bytes.data, bytes.size);
    buffer_free(&bytes);
    return err;
}

static void put_pieces(struct buffer *buffer, const struct index *index)
{
    int64_t size = 0;
    for (int i = 0; i < index->header.slots; i++)
        size += 8 + PIECE_SIZE * index->slots[i].contents.npieces;
    put_section_head(buffer, PIECES, size);
    for (int i = 0; i < index->header.slots; i++) {
        const struct contents *contents = &index->slots[i].contents;
        put64(buffer, contents->npieces);
        for (int64_t p = 0; p < contents->npieces; p++)
            put_piece(buffer, &contents->pieces[p]);
    }
}

int encode_trailer(struct buffer *tables, const struct index *index)
{
    size_t start = tables->size;
    uint32_t of_tables = crc32c(0, tables->data, start), of_header;
    int err = header_crc(index, &of_header);

    tables->big_endian = false;
    put(tables, TRAILER_MAGIC, 8);
    put32(tables, TRAILER_VERSION);
    put64(tables, 0);

    put_section_head(tables, IDENTITY, STAMP_SIZE);
    put64(tables, index->stamp.identity);
    put64(tables, index->stamp.created);
    put64(tables, index->stamp.generation);
    put32(tables, index->stamp.scheme);
    put32(tables, index->stamp.layers);

    put_section_head(tables, SEAL, 28);
    put32(tables, index->header.blocks);
    put64(tables, index->header.table_at);
    put64(tables, start);
    put32(tables, of_header);
    put32(tables, of_tables);

    if (index->has_checksums)
        put_pieces(tables, index);
    if (index->labels) {
        put_section_head(tables, LABELS, 8 * (int64_t)index->tasks);
        for (int task = 0; task < index->tasks; task++)
            put64(tables, index->labels[task]);
    }
    if (index->repaired)
        put_section_head(tables, REPAIRED, 0);
    if (err || tables->failed)
        return first_error(err, buffer_status(tables));
    if (tables->size - start + 4 > MAX_METADATA)
        return fail(EFBIG, "the checksums are past the limit of 16 GiB for one physical file");

    uint64_t size = ordered64(tables->size - start + 4, false);
    memcpy(tables->data + start + HEAD_SIZE - sizeof size, &size, sizeof size);
    put32(tables, crc32c(0, tables->data + start, tables->size - start));
    return buffer_status(tables);
}

struct trailer {
    struct buffer bytes;
    struct reader sections[TAGS]; /* `next` is NULL for an absent one */
};

/* Gives -E_NO_TRAILER if there is no trailer at that offset at all. */
static int load_trailer(const struct source *source, int64_t at, struct trailer *trailer)
{
    char head[HEAD_SIZE] = "";
    int err = 0;
    if (at > 0 && at <= source->size - HEAD_SIZE)
        err = source->read(source->file, head, HEAD_SIZE, at);
    if (err)
        return err;
    if (memcmp(head, TRAILER_MAGIC, 8) != 0)
        return fail_in(source->path, E_NO_TRAILER,
                       "truncated or damaged: the checksums are not at offset %" PRId64, at);

    struct reader reader = {head + 8, HEAD_SIZE - 8, false, false};
    int32_t version = take32(&reader);
    int64_t size = take64(&reader);
    if (size < HEAD_SIZE + 4 || size > source->size - at || size > MAX_METADATA)
        return damaged(source->path, "truncated or damaged: the checksums are cut short");
    err = source_load(source, &trailer->bytes, size, at);
    if (err)
        return err;
    reader = (struct reader){trailer->bytes.data + size - 4, 4, false, false};
    if ((uint32_t)take32(&reader) != crc32c(0, trailer->bytes.data, size - 4))
        return damaged(source->path, "damaged trailer: it fails its checksum");
    if (version != TRAILER_VERSION)
        return fail_in(source->path, E_TOO_NEW, "trailer version %d needs a newer libsion",
                       version);

    reader = (struct reader){trailer->bytes.data + HEAD_SIZE, size - HEAD_SIZE - 4, false, false};
    while (reader.left) {
        uint32_t tag = take32(&reader);
        size_t length = take64(&reader);
        const char *bytes = view(&reader, length);
        if (tag < TAGS)
            trailer->sections[tag] = (struct reader){bytes, length, false, false};
    }
    if (reader.failed || trailer->sections[IDENTITY].left < 16 || trailer->sections[SEAL].left < 28)
        return damaged(source->path, "damaged trailer: a section is missing or cut short");
    return 0;
}

static int check_seal(const struct source *source, const struct index *index, struct reader *seal)
{
    const struct header *header = &index->header;
    (void)view(seal, CLOSING_SIZE);
    int64_t size = take64(seal);
    uint32_t of_header = take32(seal), of_tables = take32(seal), crc;
    int err = header_crc(index, &crc);
    if (err)
        return err;
    if (crc != of_header || size != header->flag2 - header->table_at || size < 0)
        return damaged(source->path, "damaged header: it fails its checksum; "
                                     "if a close was cut short, sionrepair completes it");

    struct buffer tables = {0};
    err = source_load(source, &tables, size, header->table_at);
    if (!err && crc32c(0, tables.data, tables.size) != of_tables)
        err = damaged(source->path, "damaged table: it fails its checksum");
    buffer_free(&tables);
    return err;
}

static int take_pieces(const char *path, struct index *index, struct reader *reader)
{
    for (int i = 0; i < index->header.slots; i++) {
        struct contents *contents = &index->slots[i].contents;
        uint64_t count = take64(reader);
        if (reader->failed || count > reader->left / PIECE_SIZE)
            return damaged(path, "damaged trailer: slot %d lacks its checksums", i);
        int err = grow(&contents->pieces, &contents->piece_room, count, sizeof(struct piece));
        if (err)
            return err;
        for (uint64_t p = 0; p < count; p++)
            contents->pieces[contents->npieces++] = take_piece(reader);
        if (!contents_pieces_fit(contents))
            return damaged(path, "damaged trailer: the checksums of slot %d miss its data", i);
    }
    index->has_checksums = true;
    return 0;
}

static int take_labels(const char *path, struct index *index, struct reader *reader)
{
    if (reader->left != 8 * (size_t)index->tasks)
        return damaged(path, "damaged trailer: the ranks do not match the mapping");
    int err = ALLOCATE(index->labels, index->tasks);
    for (int task = 0; !err && task < index->tasks; task++)
        index->labels[task] = take64(reader);
    return err;
}

/* The section may end after the time of creation. Redundancy of a kind that a later release has
 * added is of no use to this one, but does it no harm. */
static struct stamp take_stamp(struct reader *section, const struct header *header)
{
    struct stamp stamp = {.identity = take64(section) & IDENTITY_MASK};
    stamp.created = take64(section);
    stamp.generation = max64(0, min64(max64(take64(section), stamp.created), MAX_GENERATION));
    stamp.scheme = take32(section);
    stamp.layers = take32(section);
    if (stamp.scheme <= 0 || stamp.scheme >= SCHEMES || stamp.layers <= 0 ||
        stamp.layers >= header->files)
        stamp.scheme = stamp.layers = 0;
    return stamp;
}

static int take_sections(const struct source *source, struct index *index, struct reader *sections,
                         bool verify)
{
    index->has_trailer = true;
    index->repaired = sections[REPAIRED].next;
    index->stamp = take_stamp(&sections[IDENTITY], &index->header);
    int err = verify ? check_seal(source, index, &sections[SEAL]) : 0;
    if (!err && verify && sections[PIECES].next)
        err = take_pieces(source->path, index, &sections[PIECES]);
    if (!err && index->mapping && sections[LABELS].next)
        err = take_labels(source->path, index, &sections[LABELS]);
    return err;
}

int decode_trailer(const struct source *source, struct index *index, bool verify)
{
    if (!index->header.flag2)
        return 0;
    if (index->header.flag2 < 0 && index->header.format >= 5 && verify)
        return damaged(source->path,
                       "damaged header; if a close was cut short, sionrepair completes it");
    struct trailer trailer = {0};
    int err = load_trailer(source, index->header.flag2, &trailer);
    /* Before format 5 nobody promised that flag2 is 0. */
    bool absent = err == -E_NO_TRAILER && (index->header.format < 5 || !verify);
    if (absent || (!verify && (err == -E_DAMAGED || err == -E_TOO_NEW))) {
        error_forget();
        err = 0;
    } else if (!err) {
        const char *pieces = trailer.sections[PIECES].next;
        index->pieces_at = pieces ? index->header.flag2 + (pieces - trailer.bytes.data) : 0;
        err = take_sections(source, index, trailer.sections, verify);
    }
    buffer_free(&trailer.bytes);
    return err;
}

void index_locate_pieces(const struct index *index, int64_t *at)
{
    int64_t next = index->pieces_at;
    for (int i = 0; i < index->header.slots; i++) {
        at[i] = next + 8;
        next = at[i] + PIECE_SIZE * index->slots[i].contents.npieces;
    }
}

int decode_closing_fields(const struct source *source, struct header *header)
{
    struct trailer trailer = {0};
    int err = load_trailer(source, header->flag2, &trailer);
    if (!err) {
        header->blocks = take32(&trailer.sections[SEAL]);
        header->table_at = take64(&trailer.sections[SEAL]);
    }
    buffer_free(&trailer.bytes);
    return err;
}

int peek_at_trailer(const struct source *source, const struct header *header, struct stamp *stamp)
{
    char bytes[HEAD_SIZE + SECTION_HEAD + STAMP_SIZE];
    if (header->flag2 <= 0 || header->flag2 > source->size - (int64_t)sizeof bytes)
        return 0;
    int err = source->read(source->file, bytes, sizeof bytes, header->flag2);
    struct reader section = {bytes + HEAD_SIZE, sizeof bytes - HEAD_SIZE, false, false};
    if (err || memcmp(bytes, TRAILER_MAGIC, 8) != 0 || take32(&section) != IDENTITY)
        return err;
    section.left = max64(0, min64(take64(&section), STAMP_SIZE));
    *stamp = take_stamp(&section, header);
    stamp->trailer_size = take64(&(struct reader){bytes + HEAD_SIZE - 8, 8, false, false});
    return 0;
}
