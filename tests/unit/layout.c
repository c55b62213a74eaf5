/* Where the header ends and the chunks lie. */
#include "example.h"

static void chunks_follow_the_padded_header_block_after_block(void)
{
    struct index index = index_of(512, LIST(512, 1024, 0, 512));
    REQUIRE(index_lay_out(&index));
    CHECK_EQ(index.first, 1536);
    CHECK_EQ(index.stride, 2048);
    CHECK_EQ(chunk_start(&index, &index.slots[1], 0), 0x800);
    CHECK_EQ(chunk_start(&index, &index.slots[1], 1), 0x1000);
    CHECK_EQ(index.slots[2].start, 3072);
    CHECK_EQ(index.slots[3].start, 3072);
    CHECK_EQ(chunk_start(&index, &index.slots[0], 1 << 30), 1536 + ((int64_t)1 << 41));
    index_free(&index);
}

static void the_header_is_padded_to_any_block_size(void)
{
    static const int32_t cases[][2] = {
        {1, 1104}, {100, 1200}, {1103, 2206}, {1104, 1104}, {INT32_MAX, INT32_MAX}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct index index = index_of(cases[i][0], LIST(1));
        CHECK(index_lay_out(&index));
        CHECK_EQ(index.first, cases[i][1]);
        index_free(&index);
    }
}

static void only_format_3_is_rounded_by_the_reader(void)
{
    struct index index = index_of(512, LIST(100, 600));
    for (int format = 3; format <= 5; format++) {
        index.header.format = format;
        CHECK(index_lay_out(&index));
        CHECK_EQ(slot_capacity(&index, &index.slots[0]), format == 3 ? 512 : 100);
        CHECK_EQ(index.stride, format == 3 ? 1536 : 700);
    }
    index_free(&index);
}

static void a_block_must_end_within_the_largest_offset(void)
{
    const int64_t room = MAX_OFFSET - 1120 - 1, sizes[] = {room, room + 1, INT64_MAX, -1};
    for (int i = 0; i < COUNT(sizes); i++) {
        struct index index = index_of(1, LIST(1, sizes[i]));
        CHECK_EQ(index_lay_out(&index), sizes[i] == room);
        index_free(&index);
    }
}

static void the_longest_stream_sets_the_number_of_blocks(void)
{
    struct index index = index_of(8, LIST(8, 8, 8));
    index_count_blocks(&index);
    CHECK_EQ(index.header.blocks, 1);
    add_chunks(&index.slots[1].contents, LIST(8, 8, 0));
    add_chunks(&index.slots[2].contents, LIST(8));
    index_count_blocks(&index);
    CHECK_EQ(index.header.blocks, 3);
    index_free(&index);
}

static void a_new_header_declares_its_data(void)
{
    struct header header;
    char name[2 * PREFIX_SIZE] = "";
    memset(name, 'x', sizeof name - 1);
    header_init(&header, name, true, !HOST_IS_BIG_ENDIAN);
    CHECK_EQ(strlen(header.prefix), PREFIX_SIZE - 1);
    CHECK_EQ(metadata_is_big_endian(&header), HOST_IS_BIG_ENDIAN);
    CHECK_EQ(data_is_big_endian(&header), !HOST_IS_BIG_ENDIAN);
    CHECK_EQ(header.flag1, (int64_t)51 << 32);
    CHECK(header_is_keyval(&header));
    header.format = 4;
    CHECK(!header_is_keyval(&header));
}

RUN_TESTS(TEST(chunks_follow_the_padded_header_block_after_block),
          TEST(the_header_is_padded_to_any_block_size),
          TEST(only_format_3_is_rounded_by_the_reader),
          TEST(a_block_must_end_within_the_largest_offset),
          TEST(the_longest_stream_sets_the_number_of_blocks), TEST(a_new_header_declares_its_data))
