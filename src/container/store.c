/* Writing an index to its file: the header at open, and the rest at close. */
#include "container/store.h"

#include "format/trailer.h"

int store_header(const struct part *part, const struct index *index)
{
    struct buffer header = {0};
    encode_header(&header, index);
    int64_t size = 0;
    int err = first_error(buffer_status(&header), part_size(part, &size));
    /* Not to nothing: ext4 would then write the new data out, and wait for it, at close. */
    if (!err && size)
        err = part_truncate(part, 1);
    if (!err)
        err = part_write(part, header.data, header.size - CLOSING_SIZE, 0);
    buffer_free(&header);
    return err;
}

int store_tables(const struct part *part, struct index *index)
{
    struct header *header = &index->header;
    struct buffer tables = {0}, closed = {0};
    index_count_blocks(index);
    if (index->stride > (MAX_OFFSET - index->first) / header->blocks)
        return fail_in(part->path, EFBIG, "the file would be larger than 2^62 bytes");
    header->table_at = index->first + header->blocks * index->stride;

    int err = encode_tables(&tables, index);
    header->flag2 = index->has_trailer ? header->table_at + (int64_t)tables.size : 0;
    if (!err && index->has_trailer)
        err = encode_trailer(&tables, index);
    encode_header(&closed, index);
    err = first_error(err, buffer_status(&closed));

    /* The table's offset goes last: it is what makes the file a closed one. */
    int64_t closing_at = header_size(header->slots) - CLOSING_SIZE;
    if (!err)
        err = part_write(part, tables.data, tables.size, header->table_at);
    if (!err)
        err = part_write(part, closed.data + FLAG2_AT, sizeof header->flag2, FLAG2_AT);
    if (!err)
        err = part_write(part, closed.data + closing_at, CLOSING_SIZE, closing_at);
    buffer_free(&tables);
    buffer_free(&closed);
    return err;
}
