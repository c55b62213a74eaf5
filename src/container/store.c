/* The order of the writes that open and close a file. After a kill between any two, the file is
 * either closed and right, or can be repaired. */
#include "container/store.h"

#include "format/trailer.h"
#include "stream/progress.h"

int store_header(const struct part *part, const struct index *index)
{
    struct buffer header = {0};
    encode_header(&header, index);
    int err = buffer_status(&header);
    if (!err)
        err = part_write(part, header.data, header.size - CLOSING_SIZE, 0);
    buffer_free(&header);
    return err;
}

static int end_step(bool durable, const struct part *part, int err)
{
    return err ? err : part_barrier(part, durable);
}

int store_closing_fields(const struct part *part, const struct index *index, bool flag2_first,
                         bool durable)
{
    const struct header *header = &index->header;
    struct buffer bytes = {.big_endian = metadata_is_big_endian(header)};
    put64(&bytes, header->flag2);
    put32(&bytes, header->blocks);
    put64(&bytes, header->table_at);
    int err = buffer_status(&bytes);

    for (int step = 0; !err && step < 2; step++) {
        if (step == !flag2_first)
            err = part_write(part, bytes.data, 8, FLAG2_AT);
        else
            err = part_write(part, bytes.data + 8, CLOSING_SIZE,
                             header_size(header->slots) - CLOSING_SIZE);
        err = end_step(durable, part, err);
    }
    buffer_free(&bytes);
    return err;
}

static int encode_at(struct buffer *tables, struct index *index, int64_t at)
{
    tables->size = 0;
    index->header.table_at = at;
    int err = encode_tables(tables, index);
    index->header.flag2 = index->has_trailer ? at + (int64_t)tables->size : 0;
    return err || !index->has_trailer ? err : encode_trailer(tables, index);
}

static int close_at(const struct part *part, struct index *index, int64_t at, bool durable,
                    int64_t *end)
{
    struct buffer tables = {0};
    int err = encode_at(&tables, index, at);
    *end = at + (int64_t)tables.size;
    if (!err)
        err = end_step(durable, part, part_write(part, tables.data, tables.size, at));
    buffer_free(&tables);
    return err ? err : store_closing_fields(part, index, index->has_trailer, durable);
}

static int end_of_data(const struct part *part, struct index *index, int64_t *end)
{
    index_count_blocks(index);
    if (index->stride > (MAX_OFFSET - index->first) / index->header.blocks)
        return fail_in(part->path, EFBIG, "the file would be larger than 2^62 bytes");
    *end = index->first + index->header.blocks * index->stride;
    return 0;
}

int store_tables_behind(const struct part *part, struct index *index, bool compact)
{
    int64_t usual = 0, size = 0, end = 0;
    int err = first_error(end_of_data(part, index, &usual), part_size(part, &size));
    int64_t behind = max64(usual, size);
    if (!err)
        err = close_at(part, index, behind, true, &end);
    if (err || !compact || end - behind > behind - usual)
        return err;
    err = close_at(part, index, usual, true, &end);
    return err ? err : part_truncate(part, end);
}

/* The tables belong where the records are. So the file is first closed with tables that lie beyond
 * both, and only then are the records given up. */
static int close_beyond_records(const struct part *part, struct index *index,
                                const struct progress_place *records, int64_t usual, bool durable)
{
    struct buffer tables = {0};
    int err = encode_at(&tables, index, usual);
    int64_t beyond = usual + (int64_t)tables.size, end;
    buffer_free(&tables);
    for (int i = 0; i < index->header.slots; i++) {
        int64_t one = 1;
        struct row row = slot_row(index, &index->slots[i]);
        if (records[i].size)
            beyond =
                max64(beyond, progress_locate(row, records[i].base, records[i].size - 1, &one) + 1);
    }
    if (!err)
        err = close_at(part, index, beyond, durable, &end);
    for (int i = 0; !err && i < index->header.slots; i++)
        err = progress_erase(part, slot_row(index, &index->slots[i]), records[i],
                             index->header.blocks);
    return err;
}

int store_tables(const struct part *part, struct index *index, const struct progress_place *records,
                 bool durable)
{
    int64_t usual = 0, end = 0;
    int err = end_of_data(part, index, &usual);
    if (!err && records)
        err = close_beyond_records(part, index, records, usual, durable);
    if (!err)
        err = close_at(part, index, usual, durable, &end);
    return err || !records ? err : part_truncate(part, end);
}
