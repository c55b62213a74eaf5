/* The program's own I/O on the stream or descriptor, mixed with the library's. */
#include "fixture.h"

static void raw_and_library_writes_interleave(void)
{
    int sid = create("w", 2, 1, BLOCK);
    CHECK(put(sid, 0, 0, 10) && raw_put(sid, 0, 10, 20) && cursor_is(sid, 0, 30));
    CHECK(put(sid, 0, 30, 30) && raw_position(sid) == 1152 + 60);
    CHECK(sion_ensure_free_space(sid, 40) && raw_position(sid) == 1152 + 2 * BLOCK);
    CHECK(raw_put(sid, 0, 60, 40) && sion_get_bytes_written(sid) == 100);
    CHECK(raw_put(sid, 0, 100, 4) && choose(sid, 1) && raw_put(sid, 1, 0, BLOCK));
    finish(sid);
    CHECK(holds_payload(NAME, 0, 104) && holds_payload(NAME, 1, BLOCK));
}

static void raw_and_library_reads_interleave(void)
{
    char data[100];
    int sid = open_corpus("basic.sion");
    CHECK(choose(sid, 1) && get(sid, 1, 0, 10));
    CHECK(raw_read(sid, data, 100) && payload_matches(data, 1, 10, 100));
    CHECK_EQ(sion_bytes_avail_in_chunk(sid), 490);
    CHECK(raw_move(sid, -50) && get(sid, 1, 60, 550));
    CHECK(raw_read(sid, data, 100) && payload_matches(data, 1, 610, 100));
    CHECK(choose(sid, 0) && choose(sid, 1) && sion_get_bytes_read(sid) == 710);
    finish(sid);
}

/* The usual way to fill in a length: the library sees the same position before and after. */
static void patch_behind_the_cursor_is_kept(void)
{
    static const char *const modes[] = {"w", "w,checksum", "w,nochecksum"};
    for (int i = 0; i < COUNT(modes); i++) {
        unsigned char right[8];
        payload_fill(right, 0, 0, sizeof right);
        at_case("%s", modes[i]);
        int sid = create(modes[i], 1, 1, BLOCK);
        CHECK(sion_fwrite("unknown", 8, 1, sid) == 1 && put(sid, 0, 8, 40));
        CHECK(raw_patch(sid, 48, right, sizeof right, 40));
        CHECK(put(sid, 0, 48, 10) && put(sid, 0, 58, 10));
        finish(sid);
        CHECK(holds_payload(NAME, 0, 68));
    }
}

static void patch_in_an_earlier_chunk_is_kept(void)
{
    unsigned char right[8];
    payload_fill(right, 0, 0, sizeof right);
    int sid = create("w", 1, 1, BLOCK);
    CHECK(sion_fwrite("unknown", 8, 1, sid) == 1 && put(sid, 0, 8, 40) && put(sid, 0, 48, 40));
    CHECK(raw_patch(sid, BLOCK + 40, right, sizeof right, BLOCK + 32));
    finish(sid);
    CHECK(holds_payload(NAME, 0, 88));
}

static void position_left_by_the_program_raises_the_fill_and_never_lowers_it(void)
{
    int sid = create("w", 3, 1, BLOCK);
    CHECK(put(sid, 0, 0, 50) && raw_move(sid, -20));
    CHECK(choose(sid, 1) && put(sid, 1, 0, 50) && raw_move(sid, -50));
    CHECK(choose(sid, 2) && put(sid, 2, 0, 10) && raw_move(sid, 5));
    finish(sid);
    CHECK(holds_payload(NAME, 0, 50) && holds_payload(NAME, 1, 50));
    char skipped[6] = "xxxxx";
    sid = try_open_rank(NAME, 2);
    CHECK(get(sid, 2, 0, 10) && sion_fread(skipped, 1, 6, sid) == 5);
    CHECK(memcmp(skipped, (char[5]){0}, 5) == 0);
    finish(sid);
}

static void writing_past_the_capacity_fails_the_next_call_and_close(void)
{
    int sid = create("w", 2, 1, BLOCK);
    CHECK(raw_put(sid, 0, 0, BLOCK + 1));
    CHECK_REFUSED(sion_ensure_free_space(sid, 1), 0);
    CHECK_REFUSED(sion_close(sid), 0);
    CHECK_REFUSED(sion_feof(sid), -1); /* released all the same */

    sid = create("w", 2, 1, BLOCK);
    CHECK(raw_put(sid, 0, 0, BLOCK + 1));
    CHECK_REFUSED(sion_close(sid), 0);
    CHECK(error_mentions(NAME));
}

static void reading_past_the_fill_never_yields_padding(void)
{
    char data[150];
    int sid = open_corpus("basic.sion");
    CHECK(raw_read(sid, data, sizeof data));
    CHECK(sion_bytes_avail_in_chunk(sid) <= 0);
    CHECK_EQ(sion_fread(data, 1, 1, sid), 0);
    CHECK(sion_seek(sid, 0, 0, 0) && get(sid, 0, 0, 100));
    finish(sid);
}

static void each_handle_has_a_position_of_its_own(void)
{
    char data[10];
    int first = open_corpus("basic.sion");
    int second = open_corpus("basic.sion");
    CHECK(raw_read(first, data, 10) && get(second, 0, 0, 5) && get(first, 0, 10, 5));
    finish(first);
    finish(second);
}

static void block_sized_buffer_changes_no_data(void)
{
    int sid = create("w", 1, 1, 1000);
    CHECK_SILENT(sion_optimize_fp_buffer(sid), 1);
    CHECK(raw_put(sid, 0, 0, 300) && put(sid, 0, 300, 300));
    finish(sid);
    sid = open_test_file();
    CHECK(sion_optimize_fp_buffer(sid) == 1 && get(sid, 0, 0, 600));
    finish(sid);
}

RUN_TESTS_EVERY_WAY(TEST(raw_and_library_writes_interleave), TEST(raw_and_library_reads_interleave),
                    TEST(patch_behind_the_cursor_is_kept), TEST(patch_in_an_earlier_chunk_is_kept),
                    TEST(position_left_by_the_program_raises_the_fill_and_never_lowers_it),
                    TEST(writing_past_the_capacity_fails_the_next_call_and_close),
                    TEST(reading_past_the_fill_never_yields_padding),
                    TEST(each_handle_has_a_position_of_its_own),
                    TEST(block_sized_buffer_changes_no_data))
