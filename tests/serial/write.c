/* Writing through the library: where data goes, and what is refused. */
#include "fixture.h"

static void write_that_does_not_fit_starts_the_next_chunk(void)
{
    int sid = create("w", 2, 1, 100);
    CHECK_EQ(sion_bytes_avail_in_chunk(sid), 128);
    CHECK(put(sid, 0, 0, 100) && put(sid, 0, 100, 28) && cursor_is(sid, 0, 128));
    CHECK_EQ(sion_bytes_avail_in_block(sid), 0);
    CHECK(put(sid, 0, 128, 1) && put(sid, 0, 129, 128) && cursor_is(sid, 2, 128));
    CHECK(FILLS_ARE(sid, 128, 1, 128));
    CHECK_EQ(sion_get_bytes_written(sid), 257);
    CHECK_EQ(sion_get_position(sid), 1152 + 2 * 256 + 128);
    finish(sid);
    CHECK(holds_payload(NAME, 0, 257) && holds_payload(NAME, 1, 0));
}

static void write_counts_items_and_nothing_is_no_error(void)
{
    double values[8] = {0};
    int sid = create("w", 1, 1, BLOCK);
    CHECK_SILENT(sion_fwrite(values, sizeof *values, 8, sid), 8);
    CHECK_SILENT(sion_fwrite(values, 0, 8, sid), 0);
    CHECK_SILENT(sion_fwrite(values, 8, 0, sid), 0);
    CHECK(FILLS_ARE(sid, 64));
    finish(sid);
}

static void refused_write_changes_nothing(void)
{
    char data[BLOCK + 1] = {0};
    int sid = create("w", 1, 1, BLOCK);
    CHECK(put(sid, 0, 0, 10));
    CHECK_REFUSED(sion_fwrite(data, 1, BLOCK + 1, sid), 0);
    CHECK_REFUSED(sion_fwrite(data, SIZE_MAX / 2 + 2, 2, sid), 0); /* the product wraps to 2 */
    CHECK_REFUSED(sion_fwrite(data, 1, SIZE_MAX, sid), 0);
    CHECK_REFUSED(sion_fwrite(NULL, 1, 1, sid), 0);
    CHECK_REFUSED(sion_ensure_free_space(sid, BLOCK + 1), 0);
    CHECK_REFUSED(sion_ensure_free_space(sid, INT64_MAX), 0);
    CHECK_REFUSED(sion_fread(data, 1, 1, sid), 0);
    CHECK_EQ(sion_get_bytes_read(sid), -1);
    CHECK(cursor_is(sid, 0, 10) && put(sid, 0, 10, 10));
    finish(sid);
    CHECK(holds_payload(NAME, 0, 20));
}

static void stream_without_capacity_takes_no_data(void)
{
    static const char *const modes[] = {"w", "w,continuous", "w,keyval"};
    for (int i = 0; i < COUNT(modes); i++) {
        at_case("%s", modes[i]);
        int sid = create(modes[i], 2, 1, 0);
        CHECK_REFUSED(i == 2 ? put_key(sid, 1, 0, 0, 1) : put(sid, 0, 0, 1), 0);
        CHECK_SILENT(sion_ensure_free_space(sid, 0), 1);
        finish(sid);
        CHECK(holds_payload(NAME, 0, 0));
    }
}

static void reserved_chunk_counts_even_if_it_stays_empty(void)
{
    int sid = create("w", 1, 1, BLOCK);
    CHECK(put(sid, 0, 0, 60) && sion_ensure_free_space(sid, 4) && cursor_is(sid, 0, 60));
    CHECK(sion_ensure_free_space(sid, 5) && cursor_is(sid, 1, 0));
    CHECK(sion_ensure_free_space(sid, BLOCK) && cursor_is(sid, 1, 0));
    CHECK_SILENT(sion_flush(sid), 1);
    finish(sid);
    sid = open_test_file();
    CHECK(FILLS_ARE(sid, 60, 0));
    finish(sid);
}

static void flush_hands_data_to_the_system(void)
{
    int sid = create("w", 1, 1, BLOCK);
    sion_int64 start = sion_get_position(sid);
    CHECK(put(sid, 0, 0, 50) && sion_flush(sid) && cursor_is(sid, 0, 50));
    size_t size;
    unsigned char *bytes = load_file(NAME, &size);
    CHECK((sion_int64)size >= start + 50 && payload_matches(bytes + start, 0, 0, 50));
    free(bytes);
    finish(sid);
}

static void flushing_leaves_no_trace_in_the_data_area(void)
{
    int sid = create("w,nochecksum", 2, 1, 256);
    for (int i = 0; i < 3; i++)
        CHECK(put(sid, 0, i, 1) && sion_flush(sid) && sion_ensure_free_space(sid, 256));
    CHECK(choose(sid, 1) && put(sid, 1, 0, 1) && sion_flush(sid));
    finish(sid);
    size_t size;
    unsigned char *bytes = load_file(NAME, &size);
    int used = 0;
    for (size_t i = 1152; i < 1152 + 4 * 512 && i < size; i++)
        used += bytes[i] != 0;
    CHECK_EQ(used, 4);
    free(bytes);
}

static void seek_only_resumes_a_stream(void)
{
    int sid = create("w", 3, 2, BLOCK);
    CHECK(put(sid, 0, 0, 10) && choose(sid, 2) && put(sid, 2, 0, 20));
    CHECK_REFUSED(sion_seek(sid, 0, 0, 0), 0);
    CHECK_REFUSED(sion_seek(sid, 0, SION_CURRENT_BLK, 5), 0);
    CHECK_REFUSED(sion_seek(sid, 0, 0, SION_CURRENT_POS), 0);
    CHECK_REFUSED(sion_seek(sid, 0, SION_END_POS, 0), 0);
    CHECK_REFUSED(choose(sid, 3), 0);
    CHECK_REFUSED(choose(sid, -1), 0);
    CHECK(choose(sid, SION_CURRENT_RANK) && put(sid, 2, 20, 5));
    CHECK(choose(sid, 0) && put(sid, 0, 10, 5));
    finish(sid);
    CHECK(holds_payload(NAME, 0, 15) && holds_payload(NAME, 1, 0) && holds_payload(NAME, 2, 25));
}

static void continuous_writes_fill_every_chunk(void)
{
    int sid = create("w,continuous", 2, 1, BLOCK);
    CHECK(put(sid, 0, 0, 40) && put(sid, 0, 40, 152) && cursor_is(sid, 2, 64));
    CHECK(put(sid, 0, 192, 1) && FILLS_ARE(sid, 64, 64, 64, 1));
    CHECK_REFUSED(sion_fwrite("", SIZE_MAX / 2 + 2, 2, sid), 0);
    finish(sid);
    CHECK(holds_payload(NAME, 0, 193));
}

static void large_writes_are_summed_in_shared_and_unshared_files(void)
{
    enum { HEAD = 100, SIZE = (3 << 20) + 5 };
    for (int ntasks = 1; ntasks <= 2; ntasks++) {
        at_case("%d tasks", ntasks);
        int sid = create("w", ntasks, 1, HEAD + SIZE);
        CHECK(put(sid, 0, 0, HEAD) && put(sid, 0, HEAD, SIZE));
        finish(sid);
        sid = try_open(NAME, "r,checksum");
        REQUIRE(sid >= 0);
        CHECK(get(sid, 0, 0, HEAD + SIZE));
        finish(sid);
    }
}

static void environment_changes_no_result(void)
{
    static const char *const variables[] = {"SION_BUFFERSIZE", "SION_COLLSIZE",   "SION_HINTS",
                                            "SION_DEBUG",      "SION_DEBUG_MASK", "SION_CACHESIZE"};
    for (int i = 0; i < COUNT(variables); i++)
        CHECK_EQ(setenv(variables[i], "1", 1), 0);
    capture_output();
    int sid = try_create(NAME, "w", 2, 1, 10);
    bool right = sion_using_hints(sid) == 0 && put(sid, 0, 0, BLOCK) && sion_close(sid);
    CHECK_EQ(strlen(captured_output()), 0);
    CHECK(right && holds_payload(NAME, 0, BLOCK));
    for (int i = 0; i < COUNT(variables); i++)
        CHECK_EQ(unsetenv(variables[i]), 0);
}

RUN_TESTS_EVERY_WAY(
    TEST(write_that_does_not_fit_starts_the_next_chunk),
    TEST(write_counts_items_and_nothing_is_no_error), TEST(refused_write_changes_nothing),
    TEST(stream_without_capacity_takes_no_data), TEST(reserved_chunk_counts_even_if_it_stays_empty),
    TEST(flush_hands_data_to_the_system), TEST(flushing_leaves_no_trace_in_the_data_area),
    TEST(seek_only_resumes_a_stream), TEST(continuous_writes_fill_every_chunk),
    TEST(large_writes_are_summed_in_shared_and_unshared_files), TEST(environment_changes_no_result))
