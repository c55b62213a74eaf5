/* Fuzzes the header: one that is accepted has a layout without overlaps, and encodes to the bytes
 * that it came from. */
#include "fuzz.h"

static void check_chunks_side_by_side(const struct index *index)
{
    int64_t at = index->first;
    REQUIRE(at >= header_size(index->header.slots) && at % index->header.fsblksize == 0);
    for (const struct slot *slot = index->slots; slot < index->slots + index->header.slots;
         slot++) {
        REQUIRE(slot->start == at && slot->size >= 0 && slot_capacity(index, slot) >= slot->size);
        at += slot_capacity(index, slot);
    }
    REQUIRE(at == index->first + index->stride && at <= MAX_OFFSET);
}

static void check_same_bytes(const struct index *index, const char *bytes, int64_t size)
{
    struct buffer encoded = {0};
    encode_header(&encoded, index);
    REQUIRE(!encoded.failed && (int64_t)encoded.size == header_size(index->header.slots));
    size_t stored = encoded.size - (size < (int64_t)encoded.size ? CLOSING_SIZE : 0);
    REQUIRE(!memcmp(encoded.data, bytes, stored));
    buffer_free(&encoded);
}

void fuzz(char *bytes, int64_t size)
{
    struct source source = memory_source(bytes, size);
    struct index index = {0};
    if (accepted(decode_header(&source, &index))) {
        REQUIRE(file_number(&index.header) >= 0 && file_number(&index.header) < index.header.files);
        check_chunks_side_by_side(&index);
        check_same_bytes(&index, bytes, size);
    }
    index_free(&index);
}
