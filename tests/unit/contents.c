/* The fills and pieces of one stream. */
#include "example.h"

static struct contents example(void)
{
    struct contents contents = {0};
    add_chunks(&contents, LIST(10, 0, 20));
    add_piece(&contents, 0, 4);
    add_piece(&contents, 6, 4);
    add_piece(&contents, 10, 15);
    return contents;
}

static void gaps_count_as_length_but_not_as_covered(void)
{
    struct contents contents = example();
    CHECK_EQ(contents_length(&contents), 30);
    CHECK_EQ(contents_covered(&contents), 23);
    contents_free(&contents);
}

static void a_byte_leads_to_its_piece_or_the_next(void)
{
    struct contents contents = example();
    for (int at = 0; at <= 30; at++)
        CHECK_EQ(contents_find_piece(&contents, at), (at >= 4) + (at >= 10) + (at >= 25));
    contents_free(&contents);
    CHECK_EQ(contents_find_piece(&contents, 0), 0);
}

static void a_piece_must_follow_the_last_within_one_chunk(void)
{
    static const struct {
        int64_t at;
        uint32_t length;
        bool fits;
    } cases[] = {{25, 5, true},
                 {30, MAX_PIECE, true},
                 {30 + MAX_PIECE, 1, true},
                 {24, 1, false},
                 {25, 0, false},
                 {25, 6, false},
                 {30, MAX_PIECE + 1, false},
                 {31 + MAX_PIECE, 1, false},
                 {INT64_MAX, 1, false},
                 {INT64_MIN, 1, false}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct contents contents = example();
        add_chunks(&contents, LIST(MAX_PIECE + 1));
        add_piece(&contents, cases[i].at, cases[i].length);
        at_case("case %d", i);
        CHECK_EQ(contents_pieces_fit(&contents), cases[i].fits);
        contents_free(&contents);
    }
}

static void a_stored_length_does_not_wrap_into_a_legal_one(void)
{
    struct reader stored = {.next = "\0\0\0\0\0\0\0\0\1\0\0\x40\0\0\0\0", .left = PIECE_SIZE};
    CHECK(take_piece(&stored).length > MAX_PIECE);
}

static void copies_and_messages_replace_what_was_there(void)
{
    struct contents contents = example(), other = {0};
    struct buffer message = {0};
    contents_put(&message, &contents);
    add_chunks(&other, LIST(1, 2, 3, 4));
    CHECK_EQ(contents_take(&(struct reader){.next = message.data, .left = message.size}, &other),
             0);
    check_same_contents(&other, &contents);

    add_piece(&contents, 26, 1);
    CHECK_EQ(contents_copy(&other, &contents), 0);
    check_same_contents(&other, &contents);
    while (message.size--) {
        struct reader cut = {.next = message.data, .left = message.size};
        CHECK_EQ(forgotten(contents_take(&cut, &other)), -E_DAMAGED);
    }
    buffer_free(&message);
    contents_free(&contents);
    contents_free(&other);
}

RUN_TESTS(TEST(gaps_count_as_length_but_not_as_covered),
          TEST(a_byte_leads_to_its_piece_or_the_next),
          TEST(a_piece_must_follow_the_last_within_one_chunk),
          TEST(a_stored_length_does_not_wrap_into_a_legal_one),
          TEST(copies_and_messages_replace_what_was_there))
