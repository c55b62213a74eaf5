/* Fuzzes the table of fills and the mapping: those that are accepted are sound, and say the same
 * once they have been encoded again. */
#include "fuzz.h"

static void check_same_tables(const struct index *a, const struct index *b)
{
    for (int i = 0; i < a->header.slots; i++) {
        const struct contents *left = &a->slots[i].contents, *right = &b->slots[i].contents;
        REQUIRE(left->chunks == right->chunks);
        REQUIRE(!memcmp(left->fills, right->fills, left->chunks * sizeof *left->fills));
    }
    REQUIRE(a->tasks == b->tasks);
    REQUIRE(!a->tasks || !memcmp(a->mapping, b->mapping, a->tasks * sizeof *a->mapping));
}

static void check_round_trip(const struct index *index, char *bytes, const struct source *source)
{
    struct buffer tables = {0};
    struct index again = {0};
    int64_t at = index->header.table_at;
    REQUIRE(!encode_tables(&tables, index));
    /* The serial writer's empty mapping is written, but a file need not have it. */
    memcpy(bytes + at, tables.data, min64((int64_t)tables.size, source->size - at));
    REQUIRE(accepted(decode_index(source, &again, true)));
    check_same_tables(index, &again);
    index_free(&again);
    buffer_free(&tables);
}

void fuzz(char *bytes, int64_t size)
{
    struct source source = memory_source(bytes, size);
    struct index index = {0};
    drop_trailer(bytes, size);
    if (accepted(decode_index(&source, &index, true))) {
        check_sound_index(&index, size);
        check_round_trip(&index, bytes, &source);
    }
    index_free(&index);
}
