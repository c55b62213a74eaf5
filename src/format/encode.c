/* From an index to the bytes that SIONlib would write for it. */
#include "format/index.h"

void encode_header(struct buffer *buffer, const struct index *index)
{
    const struct header *header = &index->header;
    buffer->big_endian = metadata_is_big_endian(header);
    put(buffer, MAGIC, 4);
    put(buffer, header->endianness, 4);
    put32(buffer, header->library_version);
    put32(buffer, header->patch_level);
    put32(buffer, header->format);
    put32(buffer, header->fsblksize);
    put32(buffer, header->slots);
    put32(buffer, header->files);
    put32(buffer, header->number);
    put64(buffer, header->flag1);
    put64(buffer, header->flag2);
    put(buffer, header->prefix, PREFIX_SIZE);
    for (int i = 0; i < header->slots; i++)
        put64(buffer, index->slots[i].label);
    for (int i = 0; i < header->slots; i++)
        put64(buffer, index->slots[i].size);
    put32(buffer, header->blocks);
    put64(buffer, header->table_at);
}

int encode_tables(struct buffer *buffer, const struct index *index)
{
    const struct header *header = &index->header;
    if (8 * (header->blocks + (int64_t)1) * header->slots > MAX_METADATA)
        return fail(EFBIG, "a table of %d tasks by %d chunks is past the limit of 16 GiB",
                    header->slots, header->blocks);

    buffer->big_endian = metadata_is_big_endian(header);
    for (int i = 0; i < header->slots; i++)
        put64(buffer, index->slots[i].contents.chunks);
    for (int block = 0; block < header->blocks; block++)
        for (int i = 0; i < header->slots; i++) {
            const struct contents *contents = &index->slots[i].contents;
            put64(buffer, block < contents->chunks ? contents->fills[block] : index->absent_fill);
        }

    bool serial_writer = header->number != file_number(header);
    if (index->mapping || serial_writer)
        put32(buffer, index->mapping ? index->tasks : 0);
    for (int task = 0; index->mapping && task < index->tasks; task++) {
        put32(buffer, index->mapping[task].file);
        put32(buffer, index->mapping[task].slot);
    }
    return buffer_status(buffer);
}
