/* What takes several MPI ranks. */
#include "../parallel/frame/ranks.h"

#include <sys/stat.h>
#include <unistd.h>

#include "simulation.h"

int open_in_team(const struct task *task, const char *folder, const char *mode)
{
    return sion_series_open_mpi(folder, mode, comm_of(task));
}

SERIES_TEST(ranks_must_agree_on_words_and_steps)
{
    static const char *const modes[] = {"keep=3",      "milestone=5", "every=1h", "walltime=1h",
                                        "signal=USR1", "restart=no",  "lease=1s", "overlaps=any"};
    for (int i = 0; i < COUNT(modes); i++)
        CHECK_FAILS(open_series(task, FOLDER, is_last(task) ? modes[i] : ""), -1, USAGE,
                    "different");
    int run = open_series(task, FOLDER, "");
    CHECK_FAILS(sion_series_begin(run, is_last(task)), -1, USAGE, "different steps");
    CHECK(sion_series_close(run));
    CHECK_EQ(count_files(FOLDER "/*"), 0);
    CHECK_FAILS(sion_series_open_mpi(FOLDER, "", MPI_COMM_NULL), -1, USAGE, FOLDER);
}

/* Each rank asks only when the one before has had its answer. */
SERIES_TEST(due_does_not_wait_for_the_same_call_of_another_rank)
{
    int run = open_series(task, FOLDER, "every=1h");
    for (int call = 0; call < 3; call++)
        for (int turn = 0; turn < task->size; turn++) {
            CHECK(turn != task->rank || sion_series_due(run) == SION_DUE_NOT);
            team_barrier(task);
        }
    CHECK(sion_series_close(run));
}

SERIES_TEST(a_checkpoint_that_lacks_a_file_is_passed_over_and_does_not_count)
{
    allow_messages();
    for (int file = 0; file < task->size; file++) {
        at_case("file %d", file);
        enter_new_folder();
        run_job(task, "files=3", "1 2");
        BY_HAND(task, CHECK_EQ(unlink(physical_file(file_of(2, "").text, file).text), 0));
        CHECK_EQ(restored_with(task, ""), 1);
        CHECK_FAILS(restored_with(task, "restart=2"), NONE_USABLE, NOT_FOUND, file_of(2, "").text);
        run_job(task, "", "3");
        CHECK_HOLDS(task, "1 3");
    }
}

SERIES_TEST(one_process_restarts_from_the_checkpoint_of_three_and_back)
{
    const struct task alone = {.size = 1};
    run_job(task, "files=2", "1");
    BY_HAND(task, (CHECK_EQ(restored_with(&alone, ""), 1), run_job(&alone, "keep=1", "2")));
    CHECK_EQ(restored_with(task, ""), 2);
    CHECK_EQ(count_files(FOLDER "/*"), 1);
}

SERIES_TEST(buddies_on_the_nodes_own_disks_outlive_a_node)
{
    struct path folder = path_of("node%d", task->rank);
    allow_messages();
    setenv("SION_NODE", folder.text, 1);
    for (int lost = 0; lost < task->size; lost++) {
        at_case("node %d", lost);
        int run = open_series(task, folder.text, "keep=1,buddy");
        CHECK_EQ(restore(task, run), lost ? 10 * lost - 5 : SION_SERIES_EMPTY);
        save_steps(task, run, path_of("%d %d", 10 * lost, 10 * lost + 5).text);
        CHECK(sion_series_close(run));
        CHECK_EQ(count_files(path_of("%s/*", folder.text).text), 2);
        CHECK(task->rank != lost || rename(folder.text, path_of("lost%d", lost).text) == 0);
    }
    unsetenv("SION_NODE");
}

static int on_own_disks(const struct task *task, int disk, const char *words, const char *steps)
{
    struct path folder = path_of("node%d", disk);
    setenv("SION_NODE", folder.text, 1);
    int run = open_series(task, folder.text, words), state = restore(task, run);
    save_steps(task, run, steps);
    CHECK(sion_series_close(run));
    unsetenv("SION_NODE");
    return state;
}

SERIES_TEST(a_series_on_the_nodes_own_disks_restarts_in_any_order)
{
    for (int job = 0; job < 3; job++)
        CHECK_EQ(
            on_own_disks(task, (task->rank + job) % task->size, "keep=1", path_of("%d", job).text),
            job ? job - 1 : SION_SERIES_EMPTY);
    CHECK_EQ(count_files("node*/*"), task->size);
}

SERIES_TEST(what_a_disk_holds_of_a_line_that_was_left_without_it_is_set_aside)
{
    allow_messages();
    on_own_disks(task, task->rank, "keep=all,parity", "10 20 30");
    CHECK_EQ(on_own_disks(task, task->rank ? task->rank : 9, "parity,restart=10", "15"), 10);
    CHECK_EQ(on_own_disks(task, task->rank, "parity", "16"), 15);
    CHECK_HOLDS_IN(task, "node0", "10 16");
    CHECK_HOLDS_IN(task, "node0/set-aside/2", "20 30");
}

SERIES_TEST(a_folder_may_be_dealt_out_to_the_nodes_own_disks)
{
    struct path folder = path_of("node%d", task->rank);
    run_job(task, "files=3", "1");
    CHECK_EQ(mkdir(folder.text, 0755), 0);
    copy_file(RECORD, path_of("%s/.sion-run", folder.text).text);
    copy_file(physical_file(file_of(1, "").text, task->rank).text,
              physical_file(path_of("%s/step-0000000001.sion", folder.text).text, task->rank).text);
    int run = open_series(task, folder.text, "files=3");
    CHECK_EQ(restore(task, run), 1);
    CHECK(sion_series_due(run) == SION_DUE_NOT && save_state(task, run, 2, 2) &&
          sion_series_close(run));
    CHECK_EQ(on_own_disks(task, task->rank, "", ""), 2);
}

SERIES_TEST(the_disks_of_two_runs_are_not_mixed)
{
    allow_messages();
    on_own_disks(task, task->rank, "parity", "10");
    on_own_disks(task, 10 + task->rank, "parity", "20");
    int disk = task->rank ? task->rank : 10;
    CHECK_FAILS(on_own_disks(task, disk, "parity", ""), NONE_USABLE, USAGE, "different runs");
    CHECK_EQ(on_own_disks(task, disk, "parity,restart=no", "1"), SION_SERIES_EMPTY);
    CHECK_EQ(on_own_disks(task, disk, "parity", ""), 1);
    CHECK_HOLDS_IN(task, "node10/set-aside/1", "20");
}

enum { READING, ENDING, ASKING, BEGINNING, RESTARTING, CLOSING, CALLS };

static bool makes_call(const struct task *task, int run, int sid, int call)
{
    switch (call) {
    case READING:
        return read_state(task, sid) >= 0;
    case ENDING:
        return sion_series_end(run, sid);
    case ASKING:
        (void)sion_series_due(run); /* this one waits for nobody */
        return sion_series_due(run) >= 0;
    case BEGINNING:
        return sion_series_begin(run, 2) >= 0;
    case RESTARTING:
        return sion_series_restart(run, NULL) >= 0;
    default:
        return sion_series_close(run);
    }
}

SERIES_TEST(ranks_in_different_calls_all_get_an_error)
{
    run_job(task, "", "1");
    for (int most = 0; most < CALLS; most++)
        for (int last = 0; last < CALLS; last++) {
            if (most == last)
                continue;
            at_case("calls %d and %d", most, last);
            int call = is_last(task) ? last : most;
            int run = open_series(task, FOLDER, ""), sid = sion_series_restart(run, NULL);
            bool is_out_of_place = call == BEGINNING || call == RESTARTING;
            CHECK_FAILS(makes_call(task, run, sid, call), false, USAGE,
                        is_out_of_place ? "still open" : "the same collective calls");
            CHECK(call == CLOSING || (!sion_series_end(run, sid) && !sion_series_close(run)));
        }
    CHECK_EQ(restored_with(task, ""), 1);
}

SERIES_TEST(only_the_first_rank_prints)
{
    allow_messages();
    run_job(task, "", "1");
    int run = open_series(task, FOLDER, ""), sid = sion_series_restart(run, NULL);
    sion_box box = box_of(task);
    CHECK(!sion_coll_box_read(sid, "renamed", SION_TYPE_INT64, &box, (sion_int64[CELLS]){0}));
    CHECK(!sion_series_end(run, sid) && sion_series_restart(run, NULL) == -1);
    CHECK(sion_series_close(run));
    CHECK_WARNED(task, "on rank 0");
    CHECK(!was_printed("on rank 1") && !was_printed("on rank 2"));
}

/* Without the buffers of its files. */
static int bytes_of_handle(int sid)
{
    int bytes = 0, files;
    CHECK(sion_get_sizeof(sid, &bytes, &files));
    return bytes % (64 << 10);
}

/* The last rank has nearly all the data. With `local`, the others fetch its file. */
SERIES_TEST(a_rank_loads_only_the_checksums_of_the_streams_that_it_reads)
{
    enum { LARGE = 24 << 20 };
    static const char *const modes[] = {"files=3", "local=$SION_NODE"};
    char *data = calloc(LARGE, 1);
    sion_box large = {.ndims = 1, .shape = {LARGE}, .count = {LARGE}};
    setenv("SION_NODE", path_of("node%d", task->rank).text, 1);
    data[LARGE - 1] = 7;
    for (int i = 0; i < COUNT(modes); i++) {
        enter_new_folder();
        int run = open_series(task, FOLDER, modes[i]), sid = sion_series_begin(run, 1);
        CHECK(!is_last(task) || sion_box_write(sid, "v", SION_TYPE_INT8, &large, data));
        CHECK(sion_series_end(run, sid));
        sid = sion_series_restart(run, NULL);
        int copy = sion_dup(sid, SION_DUP_ALL, 0, 0);
        int before = bytes_of_handle(sid);
        memset(data, 0, LARGE);
        CHECK(sion_box_read(sid, "v", SION_TYPE_INT8, &large, data) && data[LARGE - 1] == 7);
        CHECK(is_last(task) || bytes_of_handle(sid) > before);
        CHECK(sion_seek(copy, task->size - 1, 0, 0) && sion_verify(copy, NULL, NULL) &&
              sion_dedup(copy));
        CHECK(sion_series_end(run, sid) && sion_series_close(run));
    }
    unsetenv("SION_NODE");
    free(data);
}
