/* The summary at the end of a stream spares readers a scan, and never tells them anything else. */
#include "../parallel/frame/ranks.h"
#include "array/description.h"
#include "grid.h"

enum { SIDE = 40 };

static const char *const checksums[] = {"checksum", "nochecksum"};

static int open_any(const struct task *task, const char *access, const char *words)
{
    at_case("%s,%s", access, words);
    return sion_paropen_any_mpi("f", path_of("%s,%s", access, words).text, comm_of(task));
}

static void write_rows(int sid, int from, int to)
{
    for (int row = from; row < to; row++)
        CHECK(write_grid(sid, "u", share(SIDE, 0, SIDE, row)));
}

static void check_rows(const struct task *task, int rows)
{
    int sid = open_any(task, "br", "");
    CHECK_EQ(sion_box_count(sid, "u"), rows);
    CHECK(reads_grid(sion_box_read, sid, "u", patch(SIDE, 0, rows, 0, SIDE)) && sion_parclose(sid));
}

static int64_t value_of(uint64_t key)
{
    return offset_in_file("f", &key, sizeof key) + 16;
}

TEAM_TEST(a_reader_finds_the_boxes_without_their_descriptions, ON_MPI, 1)
{
    int sid = open_any(task, "bw", "nochecksum");
    write_rows(sid, 0, SIDE);
    CHECK(sion_parclose(sid));
    flip_bit("f", value_of(DESCRIPTION_KEY));
    check_rows(task, SIDE);
}

TEAM_TEST(an_append_adds_to_what_the_summary_lists, ON_MPI, 1)
{
    for (int i = 0; i < COUNT(checksums); i++) {
        int sid = open_any(task, "bw", checksums[i]);
        write_rows(sid, 0, SIDE / 2);
        CHECK(sion_parclose(sid) && value_of(SUMMARY_KEY));
        CHECK(sion_parclose(open_any(task, "ba", checksums[i])));
        check_rows(task, SIDE / 2);
        sid = open_any(task, "ba", checksums[i]);
        write_rows(sid, SIDE / 2, SIDE);
        CHECK(sion_parclose(sid));
        check_rows(task, SIDE);
    }
}

TEAM_TEST(a_damaged_summary_or_footer_is_noticed, ON_MPI, 1)
{
    int sid = open_any(task, "bw", "");
    write_rows(sid, 0, SIDE);
    CHECK(sion_parclose(sid));
    int64_t end = value_of(FOOTER_KEY) + 16;
    for (int64_t at = value_of(SUMMARY_KEY) - 16; at < end; at += at < end - 200 ? 97 : 3) {
        flip_bit("f", at);
        CHECK_FAILS(open_any(task, "br", ""), -1, DAMAGED, "f");
        flip_bit("f", at);
    }
    check_rows(task, SIDE);
}

TEAM_TEST(without_checksums_a_bad_summary_or_footer_is_refused_or_ignored, ON_MPI, 1)
{
    /* In an entry: the high bytes of the data's offset and of the entry's size. */
    static const int fields[] = {14, 15, 18, 19};
    int sid = open_any(task, "bw", "nochecksum");
    write_rows(sid, 0, SIDE);
    CHECK(sion_parclose(sid));
    int64_t summary = value_of(SUMMARY_KEY), footer = value_of(FOOTER_KEY);
    for (int i = 0; i < COUNT(fields); i++) {
        flip_bit("f", summary + fields[i]);
        CHECK_FAILS(open_any(task, "br", ""), -1, DAMAGED, "damaged array");
        flip_bit("f", summary + fields[i]);
    }
    for (int64_t at = footer; at < footer + 16; at++) {
        flip_bit("f", at);
        sid = open_any(task, "br", "");
        CHECK(sid < 0 ? sion_last_cause() == SION_CAUSE_DAMAGED && at >= footer + 8
                      : sion_box_count(sid, "u") == SIDE && sion_parclose(sid));
        flip_bit("f", at);
    }
}

TEAM_TEST(boxes_that_were_cut_off_are_not_listed, ON_MPI, 1)
{
    int sid = open_any(task, "ba", "");
    write_rows(sid, 0, 20);
    sion_int64 length = sion_get_bytes_written(sid);
    write_rows(sid, 30, SIDE);
    CHECK(sion_truncate(sid, length));
    write_rows(sid, 20, 25);
    CHECK(sion_parclose(sid));
    check_rows(task, 25);
}
