/* Writing and reading the streams of a parity file. */
#include "redundancy/parity_file.h"

enum { PARITY_BLOCK = 4 * KiB };

static int append_from(const struct part *part, int64_t at, int64_t size, struct buffer *buffer)
{
    void *bytes = buffer_extend(buffer, size);
    return bytes ? part_read(part, bytes, size, at) : out_of_memory();
}

int saved_index_put(struct buffer *buffer, struct owned_file *original)
{
    const struct header *header = &original->index.header;
    struct part *part = &original->part;
    int64_t size = 0;
    put64(buffer, header_size(header->slots));
    put64(buffer, header->table_at);
    int err = part_reopen(part);
    if (!err && !(err = part_size(part, &size)) &&
        !(err = append_from(part, 0, header_size(header->slots), buffer)))
        err = append_from(part, header->table_at, max64(0, size - header->table_at), buffer);
    return part_rest(part, err);
}

/* A file of which only the two ends are there. */
struct ends {
    const char *name, *header, *tables;
    int64_t header_size, table_at;
};

static int read_ends(const void *file, void *data, size_t size, int64_t at)
{
    const struct ends *ends = file;
    if (at >= ends->table_at)
        memcpy(data, ends->tables + (at - ends->table_at), size);
    else if (at + (int64_t)size <= ends->header_size)
        memcpy(data, ends->header + at, size);
    else
        return damaged(ends->name, "its index is damaged in the parity file");
    return 0;
}

int saved_index_take(struct reader saved, struct owned_file *original)
{
    struct ends ends = {original->location.name, .header_size = take64(&saved)};
    ends.table_at = take64(&saved);
    ends.header = view(&saved, ends.header_size);
    ends.tables = saved.next;
    if (saved.failed || ends.table_at < ends.header_size || ends.table_at > MAX_OFFSET)
        return damaged(original->location.name, "its index is damaged in the parity file");
    struct source source = {original->location.name, ends.table_at + (int64_t)saved.left, read_ends,
                            &ends};
    return decode_index(&source, &original->index, true);
}

static int make_index(const struct inventory *inventory, struct owned_file *file,
                      const int64_t *sizes)
{
    const struct index *beside = &inventory->originals[file->id.number]->index;
    struct index *index = &file->index;
    header_init(&index->header, beside->header.prefix, false, HOST_IS_BIG_ENDIAN);
    index->header.fsblksize = PARITY_BLOCK;
    index->header.files = inventory->files;
    index->header.number = file->id.number;
    index->stamp = beside->stamp;
    index->has_trailer = index->has_checksums = true;
    index->tasks = inventory->files * PARITY_FILE_STREAMS;

    int err = index_add_slots(index, PARITY_FILE_STREAMS);
    for (int slot = 0; !err && slot < PARITY_FILE_STREAMS; slot++) {
        index->slots[slot].label = (int64_t)file->id.number * PARITY_FILE_STREAMS + slot;
        index->slots[slot].size = round_up(sizes[slot], PARITY_BLOCK);
        err = contents_add_chunk(&index->slots[slot].contents, 0);
    }
    if (!err && !file->id.number)
        err = ALLOCATE(index->mapping, index->tasks);
    for (int task = 0; !err && index->mapping && task < index->tasks; task++)
        index->mapping[task] =
            (struct place){task / PARITY_FILE_STREAMS, task % PARITY_FILE_STREAMS};
    return err || index_lay_out(index)
               ? err
               : fail_in(file->location.name, EFBIG, "the parity would be larger than 2^62 bytes");
}

static int write_stream(struct owned_file *file, int stream, struct reader bytes)
{
    struct slot *slot = &file->index.slots[stream];
    int err = contents_add_bytes(&slot->contents, bytes.next, (int64_t)bytes.left);
    return err ? err : part_write(&file->part, bytes.next, bytes.left, slot->start);
}

int parity_file_begin(struct inventory *inventory, struct owned_file *file,
                      const struct parity_group *group, struct reader saved_index)
{
    struct buffer described = {0};
    group_put(&described, group);
    put32(&described, file->id.layer);
    int64_t sizes[] = {
        (int64_t)described.size, (int64_t)saved_index.left,
        parity_size(group, inventory->layers, file->id.layer, position_in(group, file->id.number))};
    int err = buffer_status(&described);
    if (!err && !(err = make_index(inventory, file, sizes)) &&
        !(err = inventory_begin_file(inventory, file)))
        err = part_reopen(&file->part);
    if (!err && !(err = write_stream(file, GROUP_STREAM, reader_of(&described))))
        err = write_stream(file, INDEX_STREAM, saved_index);
    buffer_free(&described);
    return part_rest(&file->part, err);
}

int parity_file_read(struct owned_file *file, int stream, struct buffer *bytes)
{
    const struct slot *slot = &file->index.slots[stream];
    int err = part_reopen(&file->part);
    return part_rest(
        &file->part,
        err ? err : append_from(&file->part, slot->start, contents_length(&slot->contents), bytes));
}
