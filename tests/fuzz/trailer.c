/* Fuzzes the trailer, in all the ways that it is read. Each input is tried as it is, and again
 * with its checksums made right, to reach the code behind them. */
#include "fuzz.h"

#include "format/crc.h"
#include "format/trailer.h"

enum { SIZE_AT = 12, SECTIONS_AT = 20, SEAL_TAG = 2, SEAL_SIZE = 28, SEAL_CRCS_AT = 20 };

static void store_crc(char *to, const char *bytes, int64_t size)
{
    uint32_t crc = ordered32(crc32c(0, bytes, size), false);
    memcpy(to, &crc, sizeof crc);
}

static void correct_seal(char *seal, const char *bytes, const struct header *header)
{
    if (header_size(header->slots) <= header->flag2)
        store_crc(seal + SEAL_CRCS_AT, bytes, header_size(header->slots));
    if (header->table_at >= 0 && header->table_at <= header->flag2)
        store_crc(seal + SEAL_CRCS_AT + 4, bytes + header->table_at,
                  header->flag2 - header->table_at);
}

static bool correct_checksums(char *bytes, int64_t size, const struct header *header)
{
    if (header->flag2 <= 0 || header->flag2 > size - SECTIONS_AT)
        return false;
    char *trailer = bytes + header->flag2;
    int64_t length = take64(&(struct reader){.next = trailer + SIZE_AT, .left = 8});
    if (length < SECTIONS_AT + 4 || length > size - header->flag2)
        return false;
    struct reader sections = {.next = trailer + SECTIONS_AT, .left = length - SECTIONS_AT - 4};
    while (sections.left) {
        int tag = take32(&sections);
        size_t section_size = take64(&sections);
        char *section = (char *)view(&sections, section_size);
        if (section && tag == SEAL_TAG && section_size >= SEAL_SIZE)
            correct_seal(section, bytes, header);
    }
    store_crc(trailer + length - 4, trailer, length - 4);
    return true;
}

static bool check(int err, struct index *index, int64_t size)
{
    if (accepted(err)) {
        check_sound_index(index, size);
        REQUIRE(index->stamp.identity >= 0 && index->stamp.identity <= IDENTITY_MASK);
        REQUIRE(!index->labels || index->mapping);
    }
    index_free(index);
    return !err;
}

static void decode_every_way(const struct source *source)
{
    struct index index = {0};
    bool verified = check(decode_index(source, &index, true), &index, source->size);
    bool unverified = check(decode_index(source, &index, false), &index, source->size);
    REQUIRE(unverified || !verified);
    check(decode_half_closed(source, &index), &index, source->size);

    struct stamp stamp;
    if (accepted(peek_at_trailer(source, &index.header, &stamp)))
        REQUIRE(stamp.identity >= 0 && stamp.identity <= IDENTITY_MASK);
}

void fuzz(char *bytes, int64_t size)
{
    struct source source = memory_source(bytes, size);
    struct index index = {0};
    if (accepted(decode_header(&source, &index))) {
        decode_every_way(&source);
        if (correct_checksums(bytes, size, &index.header))
            decode_every_way(&source);
    }
    index_free(&index);
}
