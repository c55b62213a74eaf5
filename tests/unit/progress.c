/* Which progress record a repair believes. The chunks are so small that a record spans several. */
#include "format/progress.h"

#include "example.h"
#include "format/crc.h"

#define MARK (MARK_OPEN | 1234)

static const struct row row = {.start = 1120, .stride = 64, .capacity = 40};

static void write_along(struct buffer *image, int64_t base, int64_t offset, struct buffer *bytes)
{
    for (int64_t i = 0, one = 1; i < (int64_t)bytes->size; i++)
        write_image(image, progress_locate(row, base, offset + i, &one), bytes->data + i, 1);
    buffer_free(bytes);
}

/* The record of a stream of 30 bytes in chunk 0 and `last_fill` in chunk 1. */
static void write_record(struct buffer *image, int64_t base, int64_t sequence, int64_t last_fill)
{
    struct buffer entries = {0}, bytes = {0};
    progress_put_fill(&entries, 30);
    put_piece(&entries, &(struct piece){.length = 30, .crc = 0xC0DE0000 + 30});
    struct progress_head head = {.sequence = sequence,
                                 .entries = 2,
                                 .entries_crc = crc32c(0, entries.data, entries.size),
                                 .last_fill = last_fill,
                                 .last_piece = {.at = 30, .length = 1, .crc = 0xC0DE0000 + 1}};
    progress_put_head(&bytes, &head, MARK, row, base);
    REQUIRE_EQ(bytes.size, PROGRESS_HEAD);
    write_along(image, base, PROGRESS_HEADS, &entries);
    write_along(image, base, sequence % 2 * PROGRESS_HEAD, &bytes);
}

/* Checks what is recovered, which is nothing for a `last_fill` of 0. */
static void check_recovery(const struct buffer *image, int64_t mark, int64_t last_fill)
{
    struct index index = index_of(1, LIST(row.capacity, row.stride - row.capacity));
    struct source source = source_of(image);
    struct contents want = {0};
    index.header.flag2 = mark;
    REQUIRE(index_lay_out(&index));
    if (last_fill) {
        add_chunks(&want, LIST(30));
        add_piece(&want, 0, 30);
        add_piece(&want, 30, 1);
    }
    add_chunks(&want, LIST(last_fill));
    CHECK_EQ(progress_recover(&source, &index, index.slots), 0);
    check_same_contents(&index.slots->contents, &want);
    contents_free(&want);
    index_free(&index);
}

static void a_record_keeps_to_the_chunks_of_its_slot(void)
{
    int64_t size = 100;
    CHECK_EQ(progress_locate(row, 4, 0, &size), 1120 + 4 * 64);
    CHECK_EQ(size, 40);
    CHECK_EQ(progress_locate(row, 4, 95, &size), 1120 + 6 * 64 + 15);
    CHECK_EQ(size, 25);
    CHECK_EQ(progress_locate(row, MAX_OFFSET / 64, 0, &size), -1);
}

static void the_highest_sequence_number_counts_wherever_it_lies(void)
{
    struct buffer image = {0};
    check_recovery(&image, MARK, 0);
    write_record(&image, 8, 1, 11);
    check_recovery(&image, MARK, 11);
    write_record(&image, 8, 2, 12);
    check_recovery(&image, MARK, 12);
    write_record(&image, 2, 3, 13);
    check_recovery(&image, MARK, 13);
    buffer_free(&image);
}

static void a_torn_head_leaves_the_other_and_torn_entries_nothing(void)
{
    struct buffer image = {0};
    write_record(&image, 2, 1, 11);
    write_record(&image, 2, 2, 12);
    for (int64_t at = 0, one = 1; at < PROGRESS_HEADS + 2 * PROGRESS_ENTRY; at++) {
        char *byte = image.data + progress_locate(row, 2, at, &one);
        at_case("byte %" PRId64, at);
        *byte ^= 1;
        check_recovery(&image, MARK, at < PROGRESS_HEAD ? 11 : at < PROGRESS_HEADS ? 12 : 0);
        *byte ^= 1;
    }
    image.size--;
    check_recovery(&image, MARK, 0);
    buffer_free(&image);
}

static void a_record_from_another_file_or_place_is_ignored(void)
{
    struct buffer image = {0};
    write_record(&image, 4, 1, 11);
    check_recovery(&image, MARK + 1, 0);
    char *second = image.data + row.start + 2 * row.stride, *fourth = second + 2 * row.stride;
    memmove(second, fourth, image.data + image.size - fourth);
    check_recovery(&image, MARK, 0);
    buffer_free(&image);
}

static void an_impossible_record_is_ignored(void)
{
    /* Data in the record's own chunk, an overfull chunk, a piece past the end, a negative fill. */
    static const int64_t cases[][2] = {{1, 11}, {2, 41}, {2, 0}, {2, -1}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct buffer image = {0};
        at_case("case %d", i);
        write_record(&image, cases[i][0], 1, cases[i][1]);
        check_recovery(&image, MARK, 0);
        buffer_free(&image);
    }
}

RUN_TESTS(TEST(a_record_keeps_to_the_chunks_of_its_slot),
          TEST(the_highest_sequence_number_counts_wherever_it_lies),
          TEST(a_torn_head_leaves_the_other_and_torn_entries_nothing),
          TEST(a_record_from_another_file_or_place_is_ignored),
          TEST(an_impossible_record_is_ignored))
