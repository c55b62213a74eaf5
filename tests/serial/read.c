/* Reading and seeking. In basic.sion the streams have the fills {100}, {600, 530} and {0}. */
#include "fixture.h"

static int open_second_stream(void)
{
    int sid = open_corpus("basic.sion");
    REQUIRE(choose(sid, 1));
    return sid;
}

static void read_crosses_chunks_and_is_short_at_the_end(void)
{
    char data[1000];
    int sid = open_second_stream();
    CHECK(get(sid, 1, 0, 590) && get(sid, 1, 590, 20) && cursor_is(sid, 1, 10));
    CHECK_EQ(sion_get_bytes_read(sid), 610);
    CHECK_SILENT(sion_fread(data, 100, 10, sid), 5);
    CHECK(payload_matches(data, 1, 610, 500));
    CHECK_SILENT(sion_fread(data, 100, 10, sid), 0);
    CHECK(sion_seek(sid, 1, 0, 0) && get(sid, 1, 0, 1130)); /* more than the capacity */
    CHECK_SILENT(sion_fread(data, 1, 1, sid), 0);
    CHECK_SILENT(sion_feof(sid), 1);
    finish(sid);
}

static void only_feof_leaves_a_finished_chunk(void)
{
    int sid = open_second_stream();
    CHECK(sion_feof(sid) == 0 && sion_bytes_avail_in_block(sid) == 600);
    CHECK(get(sid, 1, 0, 600) && sion_bytes_avail_in_chunk(sid) == 0 && cursor_is(sid, 0, 600));
    CHECK(sion_feof(sid) == 0 && cursor_is(sid, 1, 0) && sion_bytes_avail_in_chunk(sid) == 530);
    CHECK_EQ(sion_get_position(sid), 0x1000);
    CHECK_EQ(raw_position(sid), 0x1000);
    CHECK(choose(sid, 2) && sion_feof(sid) == 1);
    finish(sid);
}

static void feof_enters_an_empty_last_chunk(void)
{
    int sid = open_corpus("empty-chunks.sion");
    CHECK(get(sid, 0, 0, 100) && sion_feof(sid) == 0 && cursor_is(sid, 1, 0));
    CHECK(sion_bytes_avail_in_chunk(sid) == 0 && sion_feof(sid) == 1);
    finish(sid);
}

static void pointless_and_wrong_calls_move_nothing(void)
{
    char data[8] = {0};
    int sid = open_second_stream();
    CHECK(get(sid, 1, 0, 10));
    CHECK_SILENT(sion_fread(data, 0, 1, sid), 0);
    CHECK_SILENT(sion_fread(data, 1, 0, sid), 0);
    CHECK_EQ(sion_fread(NULL, 1, 1, sid), 0);
    CHECK_REFUSED(sion_fread(data, SIZE_MAX / 2 + 2, 2, sid), 0);
    CHECK_REFUSED(sion_fwrite(data, 1, 1, sid), 0);
    CHECK_REFUSED(sion_ensure_free_space(sid, 1), 0);
    CHECK_EQ(sion_get_bytes_written(sid), -1);
    CHECK_SILENT(sion_flush(sid), 1);
    CHECK(get(sid, 1, 10, 1120));
    finish(sid);
}

static void seek_lands_where_it_is_told(void)
{
    static const struct {
        int chunk, position, new_chunk, new_offset;
    } seeks[] = {{0, 0, 0, 0},
                 {0, 600, 0, 600},
                 {1, 530, 1, 530},
                 {SION_CURRENT_BLK, 7, 0, 7},
                 {1, SION_CURRENT_POS, 1, 33},
                 {SION_CURRENT_BLK, SION_CURRENT_POS, 0, 33},
                 {SION_ABSOLUTE_POS, 0, 0, 0},
                 {SION_ABSOLUTE_POS, 600, 0, 600},
                 {SION_ABSOLUTE_POS, 601, 1, 1},
                 {SION_ABSOLUTE_POS, 1130, 1, 530},
                 {SION_END_POS, 0, 1, 530},
                 {SION_END_POS, -103, 1, 427}, /* a distance, though SION_CURRENT_POS is -103 too */
                 {SION_END_POS, -530, 1, 0},
                 {SION_END_POS, -531, 0, 599},
                 {SION_END_POS, -1130, 0, 0}};
    int sid = open_second_stream();
    for (int i = 0; i < COUNT(seeks); i++) {
        at_case("chunk %d, position %d", seeks[i].chunk, seeks[i].position);
        CHECK(sion_seek(sid, 1, 0, 33));
        CHECK_SILENT(sion_seek(sid, SION_CURRENT_RANK, seeks[i].chunk, seeks[i].position), 1);
        CHECK(cursor_is(sid, seeks[i].new_chunk, seeks[i].new_offset));
        int from = 600 * seeks[i].new_chunk + seeks[i].new_offset;
        CHECK_EQ(sion_get_bytes_read(sid), from);
        CHECK(get(sid, 1, from, (size_t)(1130 - from)));
    }
    finish(sid);
}

static void refused_seek_switches_the_stream_but_keeps_its_cursor(void)
{
    static const sion_int64 seeks[][2] = {{2, 0},
                                          {-1, 0},
                                          {0, 601},
                                          {0, -1},
                                          {INT_MAX, 0},
                                          {0, INT64_MAX},
                                          {1, SION_CURRENT_POS},
                                          {SION_CURRENT_BLK, 601},
                                          {SION_ABSOLUTE_POS, 1131},
                                          {SION_ABSOLUTE_POS, -1},
                                          {SION_END_POS, 1},
                                          {SION_END_POS, -1131},
                                          {SION_END_POS, INT64_MIN},
                                          {SION_END_POS, INT64_MAX}};
    int sid = open_second_stream();
    for (int i = 0; i < COUNT(seeks); i++) {
        at_case("chunk %lld, position %lld", seeks[i][0], seeks[i][1]);
        CHECK(sion_seek(sid, 1, 0, 550) && choose(sid, 0));
        CHECK_REFUSED(sion_seek(sid, 1, (int)seeks[i][0], seeks[i][1]), 0);
        CHECK(get(sid, 1, 550, 10));
    }
    CHECK_REFUSED(sion_seek(sid, 3, 0, 0), 0);
    CHECK(get(sid, 1, 560, 10));
    finish(sid);
}

static void returning_to_a_stream_resumes_it(void)
{
    int sid = open_corpus("basic.sion");
    CHECK(get(sid, 0, 0, 100) && choose(sid, 1) && get(sid, 1, 0, 600));
    CHECK(choose(sid, 1) && cursor_is(sid, 0, 600));
    CHECK(choose(sid, 0) && cursor_is(sid, 0, 100) && sion_feof(sid) == 1);
    CHECK(choose(sid, 1) && cursor_is(sid, 1, 0) && get(sid, 1, 600, 530));
    CHECK(choose(sid, 2) && choose(sid, 1) && cursor_is(sid, 1, 530) && sion_feof(sid) == 1);
    finish(sid);
}

static void stream_pointer_changes_only_with_the_file(void)
{
    FILE *fps[3] = {stdin, stdin, stdin};
    int sid = open_corpus("multi-3.sion");
    CHECK(sion_seek_fp(sid, 0, 0, 0, &fps[0]) && sion_seek_fp(sid, 1, 0, 0, &fps[1]));
    CHECK(sion_seek_fp(sid, 6, 0, 0, NULL) && sion_seek_fp(sid, 3, 1, 5, &fps[2]));
    CHECK(fps[0] == fps[1] && fps[2] == sion_get_fp(sid));
    if (way == WITH_DESCRIPTOR)
        CHECK(!fps[0] && !fps[2]);
    else
        CHECK(fps[2] != fps[0] && fgetc(fps[2]) == payload_byte(3, 505));
    finish(sid);
}

RUN_TESTS_EVERY_WAY(TEST(read_crosses_chunks_and_is_short_at_the_end),
                    TEST(only_feof_leaves_a_finished_chunk), TEST(feof_enters_an_empty_last_chunk),
                    TEST(pointless_and_wrong_calls_move_nothing), TEST(seek_lands_where_it_is_told),
                    TEST(refused_seek_switches_the_stream_but_keeps_its_cursor),
                    TEST(returning_to_a_stream_resumes_it),
                    TEST(stream_pointer_changes_only_with_the_file))
