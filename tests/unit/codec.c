/* An index to its bytes and back, in both byte orders. */
#include "example.h"
#include "format/crc.h"
#include "format/trailer.h"

enum { TABLE_AT = 1120 + 3 * 48, TRAILER_AT = TABLE_AT + 64 + 28 };

/* File 0 of two, with every optional part. */
static struct index example(bool big_endian)
{
    struct index index = index_of(16, LIST(16, 32));
    memset(index.header.endianness, big_endian, 4);
    add_chunks(&index.slots[0].contents, LIST(9));
    add_chunks(&index.slots[1].contents, LIST(32, 0, 7));
    add_piece(&index.slots[1].contents, 2, 30);
    add_piece(&index.slots[1].contents, 32, 7);
    REQUIRE(index_lay_out(&index));
    index_count_blocks(&index);
    index.header.files = 2;
    index.header.table_at = TABLE_AT;
    index.header.flag2 = TRAILER_AT;
    index.has_checksums = true;
    index.stamp.identity = 0x0102030405060708;
    index.stamp.created = 0x1112131415161718;
    index.stamp.generation = 0x2122232425262728;
    index.stamp.scheme = BUDDY;
    index.stamp.layers = 1;
    index.tasks = 3;
    REQUIRE(!ALLOCATE(index.mapping, 3) && !ALLOCATE(index.labels, 3));
    memcpy(index.mapping, (struct place[]){{0, 1}, {1, 0}, {0, 0}}, 3 * sizeof *index.mapping);
    memcpy(index.labels, (int64_t[]){1, -5, 0}, 3 * sizeof *index.labels);
    return index;
}

static struct buffer image_of(const struct index *index)
{
    struct buffer image = {0}, tables = {0};
    encode_header(&image, index);
    REQUIRE_EQ(encode_tables(&tables, index), 0);
    REQUIRE_EQ(tables.size, TRAILER_AT - TABLE_AT);
    REQUIRE_EQ(encode_trailer(&tables, index), 0);
    write_image(&image, TABLE_AT, tables.data, tables.size);
    buffer_free(&tables);
    return image;
}

static struct buffer example_image(bool big_endian)
{
    struct index index = example(big_endian);
    struct buffer image = image_of(&index);
    index_free(&index);
    return image;
}

static int verdict(const struct buffer *image, bool verify)
{
    struct source source = source_of(image);
    struct index index = {0};
    int err = decode_index(&source, &index, verify);
    index_free(&index);
    return forgotten(err);
}

static void check_same_index(const struct index *got, const struct index *want)
{
    struct buffer a = image_of(got), b = image_of(want);
    CHECK(a.size == b.size && !memcmp(a.data, b.data, a.size));
    for (int i = 0; i < want->header.slots; i++) {
        CHECK_EQ(got->slots[i].start, want->slots[i].start);
        check_same_contents(&got->slots[i].contents, &want->slots[i].contents);
    }
    buffer_free(&a);
    buffer_free(&b);
}

static void an_index_survives_the_round_trip(void)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct index want = example(big_endian), got = {0};
        struct buffer image = image_of(&want);
        struct source source = source_of(&image);
        REQUIRE_EQ(decode_index(&source, &got, true), 0);
        check_same_index(&got, &want);
        index_free(&got);
        index_free(&want);
        buffer_free(&image);
    }
}

static void fields_lie_where_the_manual_says(void)
{
    static const struct {
        int at, size;
        int64_t value;
    } fields[] = {
        {16, 4, 5},
        {20, 4, 16},
        {24, 4, 2},
        {28, 4, 2},
        {32, 4, 0},
        {36, 8, (int64_t)50 << 32},
        {44, 8, TRAILER_AT},
        {1084, 8, 1},
        {1100, 8, 32},
        {1108, 4, 3},
        {1112, 8, TABLE_AT},
        {TABLE_AT + 8, 8, 3},
        {TABLE_AT + 16, 8, 9},
        {TABLE_AT + 56, 8, 7},
        {TABLE_AT + 64, 4, 3},
        {TABLE_AT + 72, 4, 1},
        {TRAILER_AT + 8, 4, 1},
        {TRAILER_AT + 12, 8, 204},
        {TRAILER_AT + 20, 4, 1},
        {TRAILER_AT + 32, 8, 0x0102030405060708},
        {TRAILER_AT + 48, 8, 0x2122232425262728},
        {TRAILER_AT + 56, 4, 1},
        {TRAILER_AT + 60, 4, 1},
        {TRAILER_AT + 64, 4, 2},
        {TRAILER_AT + 80, 8, TABLE_AT},
        {TRAILER_AT + 104, 4, 3},
        {TRAILER_AT + 124, 8, 2},
        {TRAILER_AT + 140, 4, 30},
        {TRAILER_AT + 164, 4, 4},
        {TRAILER_AT + 184, 8, -5},
    };
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct buffer image = example_image(big_endian);
        CHECK(!memcmp(image.data + TRAILER_AT, "libsion\n", 8));
        for (int i = 0; i < COUNT(fields); i++) {
            int at = fields[i].at;
            struct reader field = {image.data + at, 8, big_endian && at < TRAILER_AT, false};
            at_case("offset %d, big-endian %d", at, big_endian);
            CHECK_EQ(fields[i].size == 4 ? take32(&field) : take64(&field), fields[i].value);
        }
        buffer_free(&image);
    }
}

static void every_flipped_bit_of_the_metadata_is_noticed(void)
{
    struct buffer image = example_image(false);
    for (size_t at = 0; at < image.size; at = at + 1 == 1120 ? TABLE_AT : at + 1)
        for (int bit = 0; bit < 8; bit++) {
            at_case("bit %d of byte %zu", bit, at);
            ((unsigned char *)image.data)[at] ^= 1 << bit;
            CHECK(is_absent_or_unsound(verdict(&image, true)));
            ((unsigned char *)image.data)[at] ^= 1 << bit;
        }
    buffer_free(&image);
}

static void a_cut_trailer_is_fatal_only_when_verifying(void)
{
    struct buffer image = example_image(true);
    while (image.size--) {
        at_case("%zu bytes", image.size);
        CHECK(is_absent_or_unsound(verdict(&image, true)));
        CHECK_EQ(verdict(&image, false) == 0, image.size >= TRAILER_AT);
    }
    buffer_free(&image);
}

/* Ends a trailer whose checksum has been taken off. */
static void end_trailer(struct buffer *image)
{
    uint64_t size = ordered64(image->size + 4 - TRAILER_AT, false);
    write_image(image, TRAILER_AT + 12, &size, sizeof size);
    put32(image, crc32c(0, image->data + TRAILER_AT, image->size - TRAILER_AT));
}

static void a_later_section_is_skipped_and_a_later_version_refused(void)
{
    struct buffer image = example_image(false);
    image.size -= 4;
    put32(&image, 99);
    put64(&image, 3);
    put(&image, "new", 3);
    end_trailer(&image);
    CHECK_EQ(verdict(&image, true), 0);

    image.size -= 4;
    write_image(&image, TRAILER_AT + 8, "\2", 1);
    end_trailer(&image);
    CHECK_EQ(verdict(&image, true), -E_TOO_NEW);
    buffer_free(&image);
}

static void the_trailer_completes_a_close_that_was_cut_short(void)
{
    struct index want = example(true), got = {0};
    struct buffer image = image_of(&want);
    struct source source = source_of(&image);
    write_image(&image, header_size(2) - CLOSING_SIZE, (char[CLOSING_SIZE]){0}, CLOSING_SIZE);
    CHECK_EQ(verdict(&image, true), -E_UNCLOSED);
    REQUIRE_EQ(decode_half_closed(&source, &got), 0);
    check_same_index(&got, &want);
    index_free(&got);
    index_free(&want);
    buffer_free(&image);
}

static void a_mapping_must_give_each_task_its_own_slot(void)
{
    static const struct place wrong[] = {{0, 1}, {0, 3}, {0, -1}, {2, 0}, {-1, 0}, {1, MAX_TASKS}};
    struct index index = example(false);
    for (int i = 0; i < COUNT(wrong); i++) {
        index.mapping[2] = wrong[i];
        struct buffer image = image_of(&index);
        at_case("file %d, slot %d", wrong[i].file, wrong[i].slot);
        CHECK_EQ(verdict(&image, true), -E_DAMAGED);
        buffer_free(&image);
    }
    index_free(&index);
}

static void the_checksum_is_crc32c(void)
{
    static const char zeros[32];
    CHECK_EQ(crc_of_text("123456789"), 0xE3069283);
    CHECK_EQ(crc32c(crc_of_text("1234"), "56789", 5), 0xE3069283);
    CHECK_EQ(crc32c(0, zeros, sizeof zeros), 0x8A9136AA);
    CHECK_EQ(crc32c(0, NULL, 0), 0);
}

#ifdef __x86_64__
/* Whether the upper half of any AVX register is not 0. */
static bool are_vectors_in_use(void)
{
    uint64_t halves[16 * 2] = {0}, any = 0;
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
                         "vextractf128 $1, %%ymm\\n, 16*\\n(%0)\n"
                         ".endr" ::"r"(halves)
                         : "memory");
    for (int i = 0; i < COUNT(halves); i++)
        any |= halves[i];
    return any;
}
#else
#define are_vectors_in_use() false
#endif

static void a_checksum_leaves_the_vector_registers_clear(void)
{
    static char data[64 * KiB];
    memset(data, 'x', sizeof data);
    crc32c(0, data, sizeof data);
    CHECK(!are_vectors_in_use());
    crc64(0, data, sizeof data);
    CHECK(!are_vectors_in_use());
}

RUN_TESTS(TEST(an_index_survives_the_round_trip), TEST(fields_lie_where_the_manual_says),
          TEST(every_flipped_bit_of_the_metadata_is_noticed),
          TEST(a_cut_trailer_is_fatal_only_when_verifying),
          TEST(a_later_section_is_skipped_and_a_later_version_refused),
          TEST(the_trailer_completes_a_close_that_was_cut_short),
          TEST(a_mapping_must_give_each_task_its_own_slot), TEST(the_checksum_is_crc32c),
          TEST(a_checksum_leaves_the_vector_registers_clear))
