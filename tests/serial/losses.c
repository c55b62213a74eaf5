/* A close that reports success has stored everything, whatever the program did on its own. */
#include <fcntl.h>

#include "fixture.h"
#include "sion_array.h"

static bool patch_by_name(int64_t position, int64_t from, size_t size)
{
    char right[BLOCK];
    payload_fill(right, 0, from, size);
    int fd = open(NAME, O_WRONLY);
    return fd >= 0 && pwrite(fd, right, size, position) == (ssize_t)size && !close(fd);
}

static int64_t covered_bytes(void)
{
    int sid = open_test_file();
    int64_t covered = sion_get_file_info(sid, 0)->covered_bytes;
    finish(sid);
    return covered;
}

enum { FIRST_CHUNK = 1152 };

static void write_with_a_mistake(int sid)
{
    CHECK(sion_fwrite("unknown", 8, 1, sid) && put(sid, 0, 8, 40) && put(sid, 0, 48, 40));
}

static void patch_through_another_descriptor_is_summed_at_the_close(void)
{
    for (int query = 0; query < 3; query++) {
        sion_int64 *table, number;
        int count, sid = create("w", 1, 1, BLOCK);
        write_with_a_mistake(sid);
        CHECK(sion_flush(sid));
        CHECK(query == 0   ? sion_get_position(sid) > 0
              : query == 1 ? sion_get_current_locations(sid, &count, &table, &table)
                           : sion_get_locations(sid, &count, &count, &number, &number, &table,
                                                &table, &table, &table));
        CHECK(patch_by_name(FIRST_CHUNK, 0, 8));
        finish(sid);
        CHECK(holds_payload(NAME, 0, 88) && covered_bytes() == 88);
    }
}

static void append_tells_a_patch_from_older_damage(void)
{
    char data[40];
    int sid = create("w", 1, 1, BLOCK);
    write_with_a_mistake(sid);
    finish(sid);
    overwrite(NAME, FIRST_CHUNK + BLOCK + 3, 1, 0);

    sid = create("a", 1, 1, BLOCK);
    CHECK(sion_get_position(sid) > 0 && put(sid, 0, 88, 10) && patch_by_name(FIRST_CHUNK, 0, 8));
    CHECK_SILENT(sion_close(sid), 1);
    sid = open_test_file();
    CHECK(get(sid, 0, 0, 48));
    CHECK_REFUSED(sion_fread(data, 1, sizeof data, sid), 0);
    CHECK(sion_seek(sid, 0, SION_ABSOLUTE_POS, 88) && get(sid, 0, 88, 10) && !sion_close(sid));
}

static void patch_that_stays_back_cuts_no_earlier_run(void)
{
    char right[8];
    payload_fill(right, 0, 0, sizeof right);
    int sid = create("w", 1, 1, 1000);
    write_with_a_mistake(sid);
    finish(sid);
    sid = create("a", 1, 1, 1000);
    CHECK(put(sid, 0, 88, 12) && raw_patch(sid, 100, right, sizeof right, 0));
    finish(sid);
    CHECK(holds_payload(NAME, 0, 100) && covered_bytes() == 100);
}

/* A copy of the open file is what a killed writer leaves. */
static void repair_a_copy(const char *copy)
{
    size_t size;
    unsigned char *bytes = load_file(NAME, &size);
    FILE *file = fopen(copy, "w");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && !fclose(file));
    free(bytes);
    CHECK_EQ(sion_repair(copy, NULL, NULL, NULL), 1);
}

static void repair_of_an_append_hides_no_damage_and_keeps_a_flushed_patch(void)
{
    char right[8];
    payload_fill(right, 0, 0, sizeof right);
    int sid = create("w", 1, 1, 1000);
    write_with_a_mistake(sid);
    finish(sid);
    sid = create("a", 1, 1, 1000);
    CHECK(put(sid, 0, 88, 12) && sion_flush(sid));
    overwrite(NAME, FIRST_CHUNK, 1, 0);
    repair_a_copy("damaged");
    int reader = try_open("damaged", "r");
    CHECK_REFUSED(sion_verify(reader, NULL, NULL), 0);
    finish(reader);

    if (way != WITH_STDIO) { /* only a FILE shows that the program has been at work */
        finish(sid);
        return;
    }
    CHECK(raw_patch(sid, 100, right, sizeof right, 92) && sion_flush(sid));
    repair_a_copy("patched");
    CHECK(holds_payload("patched", 0, 100));
    finish(sid);
}

static void bytes_written_before_the_programs_own_close_are_kept(void)
{
    int sid = create("w", 1, 1, 1000);
    CHECK(put(sid, 0, 0, 10) && raw_put(sid, 0, 10, 500));
    CHECK_EQ(way == WITH_DESCRIPTOR ? close(sion_get_fd(sid)) : fclose(sion_get_fp(sid)), 0);
    CHECK(sion_set_fp_closed(sid) && put(sid, 0, 510, 10));
    finish(sid);
    CHECK(holds_payload(NAME, 0, 520));
}

static void write_to_the_file_that_was_left_fails_the_close(void)
{
    int sid = create("w", 2, 2, BLOCK), fd = sion_get_fd(sid);
    FILE *fp = sion_get_fp(sid);
    CHECK(choose(sid, 1) && (fp ? fputc('x', fp) == 'x' : write(fd, "x", 1) == 1));
    CHECK_REFUSED(sion_close(sid), 0);
    CHECK(error_mentions("sion_seek_fp"));
}

static void plain_bytes_never_get_among_records(void)
{
    int sid = create("w,keyval", 1, 1, 1000);
    CHECK_REFUSED(sion_fwrite("x", 1, 1, sid), 0);
    CHECK(put_key(sid, 7, 0, 0, 10));
    CHECK_REFUSED(sion_fwrite("x", 1, 1, sid), 0);
    CHECK(raw_move(sid, -5) && put_key(sid, 8, 0, 10, 10));
    finish(sid);
    sid = open_test_file();
    CHECK(get_key(sid, 7, 0, 0, 10) && get_key(sid, 8, 0, 10, 10));
    finish(sid);

    sid = create("w,keyval", 1, 1, 1000);
    CHECK(raw_put(sid, 0, 0, 1));
    CHECK_REFUSED(sion_close(sid), 0);
}

static bool is_refused(int sid, int call)
{
    static const char data[2 * BLOCK];
    switch (call) {
    case 0:
        return !sion_fwrite(data, 1, sizeof data, sid);
    case 1:
        return !sion_ensure_free_space(sid, sizeof data);
    case 2:
        return !sion_fwrite_key(data, 1, 1, 1, sid);
    default:
        return !sion_list_write(sid, "list", SION_TYPE_INT8, 1, data);
    }
}

static void refused_write_keeps_an_atomic_close_from_replacing(void)
{
    REQUIRE(mkdir("stage", 0700) == 0);
    for (int i = 0; i < 8; i++) {
        at_case("call %d", i);
        int sid = create("w", 1, 1, BLOCK);
        CHECK(put(sid, 0, 0, 50) && is_refused(sid, i / 2));
        finish(sid);
        sid = create(i % 2 ? "w,atomic" : "w,stage=stage", 1, 1, BLOCK);
        CHECK(put(sid, 0, 0, 10) && is_refused(sid, i / 2));
        CHECK_REFUSED(sion_close(sid), 0);
        CHECK(holds_payload(NAME, 0, 50));
    }
}

static void small_appends_do_not_lengthen_the_list_of_checksums(void)
{
    int64_t size = 0;
    for (int i = 0; i < 100; i++) {
        int sid = create("a", 1, 1, 1000);
        CHECK(put(sid, 0, (int64_t)8 * i, 8));
        finish(sid);
        size = size ? size : file_size(NAME);
    }
    CHECK(file_size(NAME) == size && holds_payload(NAME, 0, 800) && covered_bytes() == 800);
}

/* As after siondefrag, which makes the chunks as small as the data. */
static void append_to_small_chunks_takes_the_announced_writes_or_is_refused(void)
{
    finish(create("w", 1, 1, BLOCK));
    int sid = create("a", 1, 1, 1000);
    CHECK(way == WITH_STDIO || sion_ensure_free_space(sid, 1000));
    if (way == LIBRARY_ONLY)
        CHECK_REFUSED(sion_get_fp(sid) != NULL, false);
    CHECK(put(sid, 0, 0, 1000));
    finish(sid);
    CHECK(holds_payload(NAME, 0, 1000));

    finish(create("w", 1, 1, 0));
    CHECK_REFUSED(try_create(NAME, "a", 1, 1, 1000), -1);
    CHECK(holds_payload(NAME, 0, 0));
}

static void file_may_be_closed_after_a_seek_to_another(void)
{
    if (way != WITH_STDIO)
        return;
    int sid = create("w", 2, 2, BLOCK);
    FILE *first = sion_get_fp(sid);
    CHECK(put(sid, 0, 0, 10) && choose(sid, 1) && raw_put(sid, 1, 0, 20));
    CHECK(!fclose(first) && sion_set_fp_closed(sid));
    finish(sid);
    CHECK(holds_payload(NAME, 0, 10) && holds_payload(NAME, 1, 20));
}

static void reader_follows_a_character_that_was_pushed_back(void)
{
    if (way != WITH_STDIO)
        return;
    int sid = create("w", 1, 1, 1000);
    CHECK(put(sid, 0, 0, 1000));
    finish(sid);
    sid = open_test_file();
    FILE *file = sion_get_fp(sid);
    int other = fgetc(file) ^ 1;
    CHECK(ungetc(other, file) == other && fgetc(file) == other);
    CHECK(get(sid, 0, 1, 100));
    finish(sid);
}

RUN_TESTS_EVERY_WAY(TEST(file_may_be_closed_after_a_seek_to_another),
                    TEST(reader_follows_a_character_that_was_pushed_back),
                    TEST(patch_through_another_descriptor_is_summed_at_the_close),
                    TEST(append_tells_a_patch_from_older_damage),
                    TEST(patch_that_stays_back_cuts_no_earlier_run),
                    TEST(repair_of_an_append_hides_no_damage_and_keeps_a_flushed_patch),
                    TEST(bytes_written_before_the_programs_own_close_are_kept),
                    TEST(write_to_the_file_that_was_left_fails_the_close),
                    TEST(plain_bytes_never_get_among_records),
                    TEST(refused_write_keeps_an_atomic_close_from_replacing),
                    TEST(small_appends_do_not_lengthen_the_list_of_checksums),
                    TEST(append_to_small_chunks_takes_the_announced_writes_or_is_refused))
