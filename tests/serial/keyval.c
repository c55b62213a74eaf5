/* Key-value streams. */
#include "fixture.h"

/* Both streams get these records; `from` is where the value lies in the task's payload. */
static const struct {
    uint64_t key;
    int from;
    size_t size;
} records[] = {{7, 0, 40}, {UINT64_MAX, 40, 30}, {7, 70, 200}, {0, 270, 1}, {7, 271, 5}};

static int open_records(void)
{
    int sid = create("w,keyval", 2, 1, BLOCK);
    for (int i = 0; i < COUNT(records); i++)
        for (int task = 0; task < 2; task++)
            CHECK(choose(sid, task) &&
                  put_key(sid, records[i].key, task, records[i].from, records[i].size));
    CHECK_EQ(sion_get_bytes_written(sid), 276 + 5 * 16);
    CHECK_REFUSED(get_key(sid, 7, 0, 0, 1), 0);
    finish(sid);
    return open_test_file();
}

static int mode_after_writing(const char *mode)
{
    int sid = create(mode, 1, 1, BLOCK);
    int written = sion_get_keyval_mode(sid);
    finish(sid);
    sid = try_open(NAME, written == SION_KEYVAL_NONE ? "r,keyval=inline" : "r,keyval=unknown");
    CHECK_EQ(sion_get_keyval_mode(sid), written);
    finish(sid);
    return written;
}

static void writer_decides_whether_there_are_keys(void)
{
    CHECK_EQ(mode_after_writing("w,keyval=inline"), SION_KEYVAL_INLINE);
    CHECK_EQ(mode_after_writing("w,keyval=default"), SION_KEYVAL_INLINE);
    CHECK_EQ(mode_after_writing("w,keyval=hash"), SION_KEYVAL_NONE);
    CHECK_EQ(setenv("SION_KEYVALUE_MODE", "use-inline", 1), 0);
    CHECK_EQ(mode_after_writing("w"), SION_KEYVAL_INLINE);
    CHECK_EQ(unsetenv("SION_KEYVALUE_MODE"), 0);
    CHECK_EQ(mode_after_writing("w"), SION_KEYVAL_NONE);
}

static void plain_container_has_no_keys(void)
{
    uint64_t key;
    int sid = create("w", 1, 1, BLOCK);
    CHECK_REFUSED(sion_fwrite_key("x", 1, 1, 1, sid), 0);
    finish(sid);
    sid = open_corpus("basic.sion");
    CHECK_REFUSED(sion_fread_key(&key, 1, 1, 1, sid), 0);
    CHECK(!sion_seek_key(sid, 1, 0, 0) && !sion_key_full_scan(sid));
    CHECK(!sion_fread_key_iterator_reset(sid) && !sion_key_list_iterator_reset(sid));
    CHECK(!sion_fread_key_iterator_next(sid, &key, &(size_t){0}));
    CHECK(!sion_key_list_iterator_next(sid, &key));
    CHECK(!sion_key_get_stat(sid, 1, &(sion_key_stat_t){0}));
    finish(sid);
}

static void read_takes_whole_items_from_one_record(void)
{
    char data[300];
    int sid = open_records();
    CHECK_SILENT(sion_fread_key(data, 7, 16, 10, sid), 2);
    CHECK_EQ(sion_fread_key(data, 7, 16, 10, sid), 0);
    CHECK(get_key(sid, 0, 0, 270, 1) && get_key(sid, 7, 0, 32, 8));
    CHECK(sion_fread_key(data, 7, 1, 300, sid) == 200 && payload_matches(data, 0, 70, 200));
    CHECK_EQ(sion_fread_key(data, 7, SIZE_MAX / 2 + 2, 2, sid), 0);
    CHECK(!sion_fread_key(NULL, 7, 1, 1, sid) && !sion_fread_key(data, 7, 0, 1, sid));
    CHECK_REFUSED(sion_fwrite_key(data, 7, 1, 1, sid), 0);
    CHECK(get_key(sid, 7, 0, 271, 5));
    CHECK_SILENT(sion_fread_key(data, 7, 1, 1, sid), 0);
    CHECK_SILENT(sion_fread_key(data, 8, 1, 1, sid), 0);
    finish(sid);
}

static void seek_reaches_every_byte_of_a_key(void)
{
    int sid = open_records();
    for (int at = 244; at >= 0; at--) {
        at_case("byte %d", at);
        CHECK(sion_seek_key(sid, 7, SION_ABSOLUTE_POS, at));
        CHECK(get_key(sid, 7, 0, at + (at >= 40 ? 30 : 0) + (at >= 240), 1));
    }
    CHECK(sion_seek_key(sid, 7, 1, 150) && get_key(sid, 7, 0, 220, 1));
    CHECK(sion_seek_key(sid, 7, SION_CURRENT_BLOCK, 10) && get_key(sid, 7, 0, 80, 1));
    CHECK(sion_seek_key(sid, 7, SION_CURRENT_BLOCK, SION_CURRENT_POS) && get_key(sid, 7, 0, 81, 1));
    CHECK(sion_seek_key(sid, 7, 2, 0) && get_key(sid, 7, 0, 271, 5));
    CHECK_EQ(sion_seek_key(sid, 7, SION_CURRENT_BLOCK, 0), 0);
    finish(sid);
}

static void refused_seek_keeps_the_key_cursor(void)
{
    static const int seeks[][2] = {{3, 0},
                                   {-1, 0},
                                   {0, 40},
                                   {0, -1},
                                   {1, SION_CURRENT_POS},
                                   {SION_CURRENT_BLOCK, 40},
                                   {SION_ABSOLUTE_POS, 245},
                                   {SION_ABSOLUTE_POS, -1},
                                   {SION_ABSOLUTE_POS, SION_CURRENT_POS}};
    int sid = open_records();
    for (int i = 0; i < COUNT(seeks); i++) {
        at_case("record %d, position %d", seeks[i][0], seeks[i][1]);
        CHECK_EQ(sion_seek_key(sid, 7, seeks[i][0], seeks[i][1]), 0);
        CHECK(get_key(sid, 7, 0, i, 1));
    }
    CHECK_SILENT(sion_seek_key(sid, 8, 0, 0), 0);
    finish(sid);
}

static void iterator_visits_records_in_written_order_per_stream(void)
{
    uint64_t key;
    size_t size;
    int sid = open_records();
    for (int i = 0; i < COUNT(records); i++)
        for (int task = 0; task < 2; task++) {
            at_case("record %d of stream %d", i, task);
            REQUIRE(choose(sid, task) && sion_fread_key_iterator_next(sid, &key, &size) == 1);
            CHECK(key == records[i].key && size == records[i].size);
            CHECK(i == 0 || get_key(sid, key, task, records[i].from, size)); /* one stays unread */
        }
    key = size = 99;
    CHECK_SILENT(sion_fread_key_iterator_next(sid, &key, &size), 0);
    CHECK(key == 99 && size == 99);
    CHECK(sion_fread_key_iterator_reset(sid) == 1 &&
          sion_fread_key_iterator_next(sid, &key, &size));
    CHECK(get_key(sid, 7, 1, 0, 40));
    finish(sid);
}

static void keys_are_listed_and_counted_without_moving_cursors(void)
{
    static const uint64_t keys[] = {7, UINT64_MAX, 0};
    uint64_t key;
    sion_key_stat_t stat;
    int sid = open_records();
    CHECK(get_key(sid, 7, 0, 0, 10) && sion_key_full_scan(sid) == 1);
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < COUNT(keys); i++)
            CHECK(sion_key_list_iterator_next(sid, &key) == 1 && key == keys[i]);
        key = 99;
        CHECK_SILENT(sion_key_list_iterator_next(sid, &key), 0);
        CHECK(key == 0 && sion_key_list_iterator_reset(sid) == 1);
    }
    CHECK(sion_key_get_stat(sid, 7, &stat) == 1);
    CHECK(stat.key == 7 && stat.num_blocks == 3 && stat.total_size == 245);
    CHECK_SILENT(sion_key_get_stat(sid, 8, &stat), 0);
    CHECK(choose(sid, 1) && get_key(sid, 7, 1, 0, 5));
    CHECK(sion_seek(sid, 0, 0, 0) && get_key(sid, 7, 0, 10, 30));
    finish(sid);
}

static void records_and_streams_may_be_empty(void)
{
    uint64_t key;
    size_t size;
    int sid = create("w,keyval", 2, 1, BLOCK);
    CHECK_SILENT(sion_fwrite_key("", 1, 0, 3, sid), 0);
    CHECK_SILENT(sion_fwrite_key(&key, 1, sizeof key, 0, sid), 0);
    CHECK_REFUSED(sion_fwrite_key("", 1, SIZE_MAX / 2 + 2, 2, sid), 0);
    CHECK_REFUSED(sion_fwrite_key(NULL, 1, 1, 1, sid), 0);
    CHECK_EQ(sion_get_bytes_written(sid), 32);
    finish(sid);
    sid = open_test_file();
    for (int i = 0; i < 2; i++)
        CHECK(sion_fread_key_iterator_next(sid, &key, &size) && key == 1 && size == 0);
    CHECK_SILENT(sion_fread_key_iterator_next(sid, &key, &size), 0);
    CHECK(choose(sid, 1) && sion_key_full_scan(sid) == 1);
    CHECK_SILENT(sion_key_list_iterator_next(sid, &key), 0);
    finish(sid);
}

static void damaged_records_are_refused(void)
{
    /* The first stream of keyval.sion starts at 1536 and holds values of 10, 20 and 30 bytes. */
    enum { SECOND_LENGTH = 1536 + 16 + 10 + 8 };
    static const int64_t lengths[] = {-1, -16, INT64_MIN, INT64_MAX, INT64_MAX - 40, 67, 60};
    for (int i = 0; i < COUNT(lengths); i++) {
        at_case("length %lld", (long long)lengths[i]);
        copy_from_corpus("keyval.sion", NAME);
        overwrite(NAME, SECOND_LENGTH, 8, lengths[i]);
        int sid = open_test_file();
        CHECK_REFUSED(sion_key_full_scan(sid), 0);
        CHECK(error_mentions(NAME));
        CHECK_REFUSED(get_key(sid, 3, 0, 0, 1), 0); /* not merely absent */
        CHECK(choose(sid, 1) && get_key(sid, 7, 1, 0, 100));
        sion_close(sid);
    }
}

RUN_TESTS_EVERY_WAY(TEST(writer_decides_whether_there_are_keys), TEST(plain_container_has_no_keys),
                    TEST(read_takes_whole_items_from_one_record),
                    TEST(seek_reaches_every_byte_of_a_key), TEST(refused_seek_keeps_the_key_cursor),
                    TEST(iterator_visits_records_in_written_order_per_stream),
                    TEST(keys_are_listed_and_counted_without_moving_cursors),
                    TEST(records_and_streams_may_be_empty), TEST(damaged_records_are_refused))
