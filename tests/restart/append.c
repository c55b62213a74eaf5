/* Appending and cutting, on every kind of team that has one stream per task. */
#include "../support/corpus.h"
#include "history.h"
#include "sion_array.h"

TEAM_TEST(streams_are_created_cut_and_continued_under_their_checksums, ON_UNMAPPED, 4)
{
    static const size_t sizes[] = {700, 0, 256, 1, 70000, 512, 3000};
    for (int nfiles = 1; nfiles <= 2; nfiles++) {
        struct history history = {0};
        const char *name = nfiles == 1 ? "one" : "two";
        for (int round = 0; round < 14; round++) {
            at_case("%d files, round %d", nfiles, round);
            int turn = round + task->rank, sid = open_as(task, writing(task, name, "ba", nfiles));
            CHECK_EQ(sion_get_bytes_written(sid), history.length);
            if (turn % 3 == 2) {
                history.length = history.length * (size_t)(turn % 4) / 3;
                history.length -= turn % 2 ? 0 : history.length % BLOCK;
                CHECK(sion_truncate(sid, (sion_int64)history.length));
            }
            CHECK(extend(sid, &history, turn, sizes[turn % COUNT(sizes)]));
            CHECK_CLOSES(task, sid);
            team_barrier(task);
            sid = open_serially(name);
            CHECK(holds(sid, task->rank, &history));
            CHECK(is_all_covered(sid));
            CHECK(sion_close(sid));
            team_barrier(task);
        }
    }
}

TEAM_TEST(a_list_grows_by_appending, ON_UNMAPPED, 2)
{
    for (int round = 0; round < 2; round++) {
        int sid = open_as(task, writing(task, "list", "ba,keyval=inline", 1));
        CHECK(sion_list_write(sid, "x", SION_TYPE_INT8, 1, &"abcd"[2 * task->rank + round]));
        CHECK_CLOSES(task, sid);
    }
    team_barrier(task);
    char got[5] = "";
    int sid = open_serially("list");
    CHECK(sion_array_read(sid, "x", &(sion_int64){0}, NULL, &(sion_int64){4}, NULL, got));
    CHECK(!strcmp(got, "abcd"));
    CHECK(sion_close(sid));
}

TEAM_TEST(another_task_count_changes_no_byte, ON_UNMAPPED, 4)
{
    for (int ntasks = 3; ntasks <= 5; ntasks += 2) {
        CHECK(task->rank != 0 || sion_close(open_streams("other", "bw", ntasks, 2)));
        team_barrier(task);
        size_t size, size_after;
        unsigned char *before = load_file("other", &size);
        allow_messages();
        CHECK_EQ(open_as(task, writing(task, "other", "ba", 2)), -1);
        unsigned char *after = load_file("other", &size_after);
        CHECK(size == size_after && !memcmp(before, after, size));
        free(before);
        free(after);
        team_barrier(task);
        CHECK(was_printed("4 tasks cannot append"));
    }
}
