/* Buffers, readers and growing arrays. */
#include "example.h"

static void numbers_take_the_byte_order_asked_for(void)
{
    static const char *const stored[] = {"\xfe\xff\xff\xff\10\7\6\5\4\3\2\1",
                                         "\xff\xff\xff\xfe\1\2\3\4\5\6\7\10"};
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        struct buffer buffer = {.big_endian = big_endian};
        put32(&buffer, -2);
        put64(&buffer, 0x0102030405060708);
        CHECK(buffer.size == 12 && !memcmp(buffer.data, stored[big_endian], 12));
        buffer_free(&buffer);

        struct reader reader = {stored[big_endian], 12, big_endian, false};
        CHECK_EQ(take32(&reader), -2);
        CHECK_EQ(take64(&reader), 0x0102030405060708);
        CHECK(!reader.left && !reader.failed);
    }
}

static void a_buffer_keeps_its_bytes_as_it_grows(void)
{
    struct buffer buffer = {0};
    for (int i = 0; i < 5000; i++)
        put32(&buffer, i);
    struct reader reader = {.next = buffer.data, .left = buffer.size};
    for (int i = 0; i < 5000; i++)
        REQUIRE_EQ(take32(&reader), i);
    buffer_free(&buffer);
}

static void a_buffer_remembers_a_failure(void)
{
    struct buffer buffer = {0};
    put_text(&buffer, "kept");
    CHECK(!buffer_extend(&buffer, SIZE_MAX));
    put_text(&buffer, "lost");
    CHECK_EQ(buffer.size, 5);
    CHECK_EQ(forgotten(buffer_status(&buffer)), -ENOMEM);
    buffer_free(&buffer);
}

static void a_reader_gives_zeros_from_its_first_overrun_on(void)
{
    struct reader reader = {.next = "1234567", .left = 7};
    CHECK_EQ(take64(&reader), 0);
    CHECK_EQ(take32(&reader), 0);
    CHECK(!view(&reader, 0) && reader.failed && !reader.left);
}

static void a_text_must_end_within_the_reader(void)
{
    struct reader reader = {.next = "one\0\0three", .left = 10};
    CHECK(!strcmp(take_text(&reader), "one"));
    CHECK(!*take_text(&reader) && !reader.failed);
    CHECK(!*take_text(&reader) && reader.failed);
}

static void an_array_that_cannot_grow_is_left_whole(void)
{
    int64_t *items = NULL;
    size_t room = 0;
    REQUIRE_EQ(grow(&items, &room, 3, sizeof *items), 0);
    items[2] = 7;
    CHECK_EQ(forgotten(grow(&items, &room, SIZE_MAX / 8 + 2, sizeof *items)), -ENOMEM);
    CHECK(room == 3 && items[2] == 7);
    free(items);
}

static int by_letter(const void *a, const void *b)
{
    return memcmp(a, b, 1);
}

static void disorder_is_sorted_wherever_it_is(void)
{
    char texts[][5] = {"abcd", "bacd", "abdc", "dcba"};
    for (int i = 0; i < COUNT(texts); i++) {
        sort(texts[i], 4, 1, by_letter);
        CHECK(!strcmp(texts[i], "abcd"));
    }
}

static void items_of_any_size_are_reversed_one_by_one(void)
{
    char text[] = "abcdefg";
    reverse_each(text, 3, 2);
    CHECK(!strcmp(text, "cbafedg"));
    reverse_each(text, 2, 3);
    CHECK(!strcmp(text, "bcfadeg"));
}

RUN_TESTS(TEST(numbers_take_the_byte_order_asked_for), TEST(a_buffer_keeps_its_bytes_as_it_grows),
          TEST(a_buffer_remembers_a_failure), TEST(a_reader_gives_zeros_from_its_first_overrun_on),
          TEST(a_text_must_end_within_the_reader), TEST(an_array_that_cannot_grow_is_left_whole),
          TEST(disorder_is_sorted_wherever_it_is), TEST(items_of_any_size_are_reversed_one_by_one))
