/* What takes several MPI ranks. */
#include "../parallel/frame/ranks.h"

#include <unistd.h>

#include "simulation.h"

int open_in_team(const struct task *task, const char *folder, const char *mode)
{
    return sion_series_open_mpi(folder, mode, comm_of(task));
}

SERIES_TEST(ranks_must_agree_on_words_and_steps)
{
    static const char *const modes[] = {"keep=3",      "milestone=5", "every=1h",
                                        "walltime=1h", "signal=USR1", "restart=no"};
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
        run_afresh(task, "files=3", "1 2");
        BY_HAND(task, CHECK_EQ(unlink(physical_file(file_of(2, "").text, file).text), 0));
        CHECK_EQ(restored_with(task, ""), 1);
        CHECK_FAILS(restored_with(task, "restart=2"), NONE_USABLE, NOT_FOUND, file_of(2, "").text);
        run_afresh(task, "", "3");
        CHECK_EQ(restored_with(task, "restart=1"), 1);
    }
}

SERIES_TEST(one_process_restarts_from_the_checkpoint_of_three_and_back)
{
    const struct task alone = {.size = 1};
    run_afresh(task, "files=2", "1");
    BY_HAND(task, (CHECK_EQ(restored_with(&alone, ""), 1), run_afresh(&alone, "keep=1", "2")));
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
        CHECK_EQ(restore(task, run), lost ? lost + 9 : SION_SERIES_EMPTY);
        save_steps(task, run, path_of("%d %d", lost, lost + 10).text);
        CHECK(sion_series_close(run));
        CHECK_EQ(count_files(path_of("%s/*", folder.text).text), 2);
        CHECK(task->rank != lost || rename(folder.text, path_of("lost%d", lost).text) == 0);
    }
    unsetenv("SION_NODE");
}
