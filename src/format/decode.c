/* From the bytes of a file to its index. Every size is checked against the file's before anything
 * of that size is allocated. */
#include "format/index.h"

#include "format/trailer.h"
#include "sion_const.h"

int source_load(const struct source *source, struct buffer *buffer, int64_t size, int64_t at)
{
    void *data = buffer_extend(buffer, size);
    return data ? source->read(source->file, data, size, at) : out_of_memory();
}

static int load(const struct source *source, const struct header *header, int64_t size, int64_t at,
                struct buffer *bytes, struct reader *reader)
{
    int err = source_load(source, bytes, size, at);
    *reader = (struct reader){bytes->data, bytes->size, metadata_is_big_endian(header), false};
    return err;
}

static int check_header(const char *path, const struct header *header)
{
    if (header->format < 3 || header->format > SION_FILEFORMAT_VERSION)
        return fail_in(path, E_TOO_NEW, "file format %d is not supported, only 3 to %d",
                       header->format, SION_FILEFORMAT_VERSION);
    if (header->fsblksize < 1)
        return damaged(path, "damaged header: the block size is %d", header->fsblksize);
    if (header->slots < 1 || header->slots > MAX_TASKS)
        return damaged(path, "damaged header: the number of tasks is %d", header->slots);
    if (header->files < 1 || header->files > MAX_TASKS || header->number < 0 ||
        header->number >= max64(header->files, 2))
        return damaged(path, "damaged header: it calls itself file %d of %d", header->number,
                       header->files);
    return 0;
}

static int decode_fixed_header(const struct source *source, struct header *header)
{
    char bytes[FIXED_HEADER_SIZE];
    struct reader reader = {bytes, min64(source->size, sizeof bytes), false, false};
    if (!source->size)
        return damaged(source->path, "not a container: the file is empty");
    int err = source->read(source->file, bytes, reader.left, 0);
    if (err)
        return err;
    const char *magic = view(&reader, 4);
    if (!magic || memcmp(magic, MAGIC, 4) != 0)
        return damaged(source->path, "not a container: it does not start with \"" MAGIC "\"");

    take(&reader, header->endianness, 4);
    reader.big_endian = metadata_is_big_endian(header);
    header->library_version = take32(&reader);
    header->patch_level = take32(&reader);
    header->format = take32(&reader);
    header->fsblksize = take32(&reader);
    header->slots = take32(&reader);
    header->files = take32(&reader);
    header->number = take32(&reader);
    header->flag1 = take64(&reader);
    header->flag2 = take64(&reader);
    take(&reader, header->prefix, PREFIX_SIZE);
    if (reader.failed)
        return damaged(source->path, "truncated: the file ends inside its header");
    return check_header(source->path, header);
}

int decode_header(const struct source *source, struct index *index)
{
    struct header *header = &index->header;
    int err = decode_fixed_header(source, header);
    if (err)
        return err;
    /* An unclosed file may lack the last fields. They then read as 0. */
    int64_t size = header_size(header->slots);
    if (source->size < size)
        size -= CLOSING_SIZE;
    if (source->size < size)
        return damaged(source->path, "truncated or damaged: too short for a header of %d tasks",
                       header->slots);

    struct buffer bytes = {0};
    struct reader reader;
    err = load(source, header, size - FIXED_HEADER_SIZE, FIXED_HEADER_SIZE, &bytes, &reader);
    if (!err)
        err = index_add_slots(index, header->slots);
    if (!err) {
        for (int i = 0; i < header->slots; i++)
            index->slots[i].label = take64(&reader);
        for (int i = 0; i < header->slots; i++)
            index->slots[i].size = take64(&reader);
        header->blocks = take32(&reader);
        header->table_at = take64(&reader);
        if (!index_lay_out(index))
            err = damaged(source->path, "damaged header: a chunk size is impossible");
    }
    buffer_free(&bytes);
    return err;
}

static int64_t fill_table_size(const struct header *header)
{
    return 8 * (header->blocks + (int64_t)1) * header->slots;
}

static int check_table_place(const struct source *source, const struct header *header)
{
    if (!header->table_at)
        return fail_in(
            source->path, E_UNCLOSED,
            "the file was never closed; if its writer is dead, run sionrepair on %s; "
            "sioncat --live, siondump --live and the mode word live read what was flushed",
            file_number(header) ? "the container's first file" : "it");
    if (header->blocks < 1 || header->blocks > MAX_CHUNKS ||
        header->table_at < header_size(header->slots) || fill_table_size(header) > MAX_METADATA)
        return damaged(source->path, "damaged header: %d blocks, with their table at %" PRId64,
                       header->blocks, header->table_at);
    if (header->table_at > source->size - fill_table_size(header))
        return damaged(source->path,
                       "truncated or damaged: it has %" PRId64 " bytes, but a table at %" PRId64,
                       source->size, header->table_at);
    return 0;
}

/* Whether `fill` bytes of a chunk lie within the chunk and the file, and clear of the table. */
static bool fill_fits(const struct source *source, const struct index *index,
                      const struct slot *slot, int chunk, int64_t fill)
{
    if (fill < 0 || fill > slot_capacity(index, slot) ||
        (chunk && index->stride > (MAX_OFFSET - slot->start) / chunk))
        return false;
    int64_t start = chunk_start(index, slot, chunk), table = index->header.table_at;
    return !fill || (fill <= source->size - start &&
                     (start + fill <= table || start >= table + fill_table_size(&index->header)));
}

static int decode_fills(const struct source *source, struct index *index, struct reader *reader)
{
    const struct header *header = &index->header;
    for (int i = 0; i < header->slots; i++) {
        struct contents *contents = &index->slots[i].contents;
        int64_t chunks = take64(reader);
        if (chunks < 1 || chunks > header->blocks)
            return damaged(source->path, "damaged table: slot %d has %" PRId64 " of %d chunks", i,
                           chunks, header->blocks);
        int err = grow(&contents->fills, &contents->fill_room, chunks, sizeof *contents->fills);
        if (err)
            return err;
        contents->chunks = (int)chunks;
    }
    for (int chunk = 0; chunk < header->blocks; chunk++)
        for (int i = 0; i < header->slots; i++) {
            struct slot *slot = &index->slots[i];
            int64_t fill = take64(reader);
            if (chunk >= slot->contents.chunks)
                continue;
            if (fill == -1 && chunk == slot->contents.chunks - 1)
                fill = 0; /* how SIONlib's mapped writer leaves an empty last chunk */
            if (!fill_fits(source, index, slot, chunk, fill))
                return damaged(source->path,
                               "damaged table: chunk %d of slot %d cannot hold %" PRId64 " bytes",
                               chunk, i, fill);
            slot->contents.fills[chunk] = fill;
        }
    return 0;
}

/* The places must be distinct, and each file's slots consecutive. That they are the last slots of
 * their file (a buddy copy starts with placeholders) is checked when the file is opened. */
static int check_mapping(const char *path, const struct index *index)
{
    struct span {
        int32_t count, lowest, before;
    } *spans = NULL;
    bool *taken = NULL;
    int files = index->header.files;
    int err = first_error(ALLOCATE(spans, files), ALLOCATE(taken, index->tasks));
    bool sound = !err;
    for (int task = 0; sound && task < index->tasks; task++) {
        struct place place = index->mapping[task];
        sound = place.file >= 0 && place.file < files && place.slot >= 0 && place.slot < MAX_TASKS;
        if (sound && (!spans[place.file].count++ || place.slot < spans[place.file].lowest))
            spans[place.file].lowest = place.slot;
    }
    for (int file = 0; sound && file < files; file++) {
        sound = spans[file].count > 0;
        if (file)
            spans[file].before = spans[file - 1].before + spans[file - 1].count;
    }
    for (int task = 0; sound && task < index->tasks; task++) {
        const struct span *span = &spans[index->mapping[task].file];
        int nth = index->mapping[task].slot - span->lowest;
        sound = nth < span->count && !taken[span->before + nth];
        if (sound)
            taken[span->before + nth] = true;
    }
    free(spans);
    free(taken);
    return err || sound ? err : damaged(path, "damaged mapping: it does not give each task a slot");
}

static int decode_mapping(const struct source *source, struct index *index)
{
    const struct header *header = &index->header;
    int64_t at = header->table_at + fill_table_size(header);
    uint32_t count = 0;
    int err = source->size - at < 4 ? 0 : source->read(source->file, &count, 4, at);
    if (err)
        return err;
    int64_t tasks = ordered32(count, metadata_is_big_endian(header));
    if (tasks < header->files || tasks > MAX_TASKS || 4 + 8 * tasks > source->size - at)
        return damaged(source->path,
                       "truncated or damaged: no mapping of %" PRId64 " tasks to %d files", tasks,
                       header->files);

    struct buffer bytes = {0};
    struct reader reader;
    index->tasks = (int32_t)tasks;
    err = load(source, header, 8 * tasks, at + 4, &bytes, &reader);
    if (!err)
        err = ALLOCATE(index->mapping, tasks);
    for (int task = 0; !err && task < tasks; task++) {
        index->mapping[task].file = take32(&reader);
        index->mapping[task].slot = take32(&reader);
    }
    buffer_free(&bytes);
    return err ? err : check_mapping(source->path, index);
}

static int decode_tables(const struct source *source, struct index *index)
{
    const struct header *header = &index->header;
    struct buffer bytes = {0};
    struct reader reader;
    int err = check_table_place(source, header);
    if (!err)
        err = load(source, header, fill_table_size(header), header->table_at, &bytes, &reader);
    if (!err)
        err = decode_fills(source, index, &reader);
    buffer_free(&bytes);
    return err || !heads_a_set(header) ? err : decode_mapping(source, index);
}

int decode_index(const struct source *source, struct index *index, bool verify)
{
    int err = decode_header(source, index);
    if (!err)
        err = decode_tables(source, index);
    return err ? err : decode_trailer(source, index, verify);
}

int decode_stamp(const struct source *source, struct header *header, struct stamp *stamp)
{
    *stamp = (struct stamp){0};
    int err = decode_fixed_header(source, header);
    if (!err && header_is_marked(header))
        stamp->identity = header->flag2 & IDENTITY_MASK;
    return err ? err : peek_at_trailer(source, header, stamp);
}

int decode_half_closed(const struct source *source, struct index *index)
{
    struct header *header = &index->header;
    int err = decode_header(source, index);
    if (!err && header->flag2 < 0)
        header->flag2 = 0; /* a close without a trailer removes the mark last */
    else if (!err)
        err = decode_closing_fields(source, header);
    if (!err)
        err = decode_tables(source, index);
    return err ? err : decode_trailer(source, index, true);
}
