/* Which local checkpoints count. */
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "levels.h"

/* Steps 1 and 2 are on both levels, and step 3 only on the nodes. */
static void run_and_miss_a_copy(const struct task *task)
{
    run_levels(task, "keep=3", "1 2 3");
    BY_HAND(task, CHECK(sion_remove(file_of(3, "").text)));
}

LEVELS_TEST(a_later_job_that_committed_elsewhere_rules_out_the_higher_ones)
{
    for (int commits = 0; commits < 2; commits++) {
        enter_new_folder();
        run_and_miss_a_copy(task);
        int run = open_series(task, FOLDER, "");
        CHECK_EQ(restore(task, run), 2);
        CHECK_EQ(sion_series_due(run), SION_DUE_NOT);
        CHECK((!commits || save_state(task, run, 2, 20)) && sion_series_close(run));
        CHECK_EQ(restored_from_levels(task, ""), commits ? 20 : 3);
        run_levels(task, "keep=all", "4");
        CHECK_NODE_HOLDS(commits ? "1 4" : "1 2 3 4");
    }
}

LEVELS_TEST(starting_afresh_or_going_back_gives_them_up)
{
    run_and_miss_a_copy(task);
    run_levels(task, "restart=1", "2");
    CHECK_NODE_HOLDS("1 2");
    CHECK_SET_ASIDE(task, 1, "2 3");
    CHECK_EQ(restored_with(task, "restart=no"), SION_SERIES_EMPTY);
    CHECK_EQ(restored_from_levels(task, ""), SION_SERIES_EMPTY);
}

LEVELS_TEST(a_job_without_the_word_is_told_what_it_may_miss)
{
    BY_HAND(task, kill_writer(start_writer("local=disk", 1)));
    CHECK_EQ(restored_with(task, ""), SION_SERIES_EMPTY);
    CHECK_WARNED(task, "may have newer checkpoints");
}

LEVELS_TEST(a_job_on_other_nodes_is_told_what_it_may_miss)
{
    BY_HAND(task, kill_writer(start_writer("local=disk", 1)));
    BY_HAND(task, CHECK_EQ(rename("disk", "other node"), 0));
    CHECK_EQ(restored_with(task, "local=disk"), SION_SERIES_EMPTY);
    CHECK_WARNED(task, "may have newer checkpoints");
}

LEVELS_TEST(a_new_run_in_the_same_place_has_no_local_checkpoints)
{
    run_and_miss_a_copy(task);
    BY_HAND(task, CHECK_EQ(rename(FOLDER, "moved"), 0));
    CHECK_EQ(restored_from_levels(task, ""), SION_SERIES_EMPTY);
    run_levels(task, "keep=1", "7 8");

    int run = open_series(task, "moved", "local=$SION_NODE");
    CHECK_EQ(restore(task, run), 3);
    CHECK(sion_series_close(run));
}

LEVELS_TEST(a_copy_of_the_folder_has_no_local_checkpoints)
{
    run_and_miss_a_copy(task);
    BY_HAND(task, (CHECK_EQ(mkdir("copy", 0755), 0), copy_file(RECORD, "copy/.sion-run")));
    copy_file(physical_file(file_of(2, "").text, task->rank).text,
              physical_file("copy/step-0000000002.sion", task->rank).text);
    team_barrier(task);
    int run = open_series(task, "copy", "keep=1,local=$SION_NODE");
    CHECK_EQ(restore(task, run), 2);
    CHECK(save_state(task, run, 3, 30) && save_state(task, run, 4, 40) && sion_series_close(run));
    CHECK_EQ(restored_from_levels(task, ""), 3);
}

LEVELS_TEST(a_moved_folder_and_a_copy_in_its_place_do_not_meet)
{
    allow_messages();
    run_levels(task, "keep=3", "1 2");
    BY_HAND(task, (CHECK_EQ(rename(FOLDER, "moved"), 0), CHECK_EQ(mkdir(FOLDER, 0755), 0),
                   copy_file("moved/.sion-run", RECORD)));
    copy_file(physical_file("moved/step-0000000002.sion", task->rank).text,
              physical_file(file_of(2, "").text, task->rank).text);
    team_barrier(task);
    run_levels(task, "keep=3", "3");
    BY_HAND(task, CHECK(sion_remove(file_of(3, "").text)));

    int run = open_series(task, "moved", "keep=1,local=$SION_NODE");
    CHECK_EQ(restore(task, run), 2);
    CHECK(save_state(task, run, 3, 30) && save_state(task, run, 4, 40) && sion_series_close(run));
    CHECK_EQ(restored_from_levels(task, ""), 3);
}

LEVELS_TEST(the_checkpoints_of_a_plain_series_in_the_local_folder_are_left_alone)
{
    run_job(task, "", "100 200");
    int run = open_series(task, "project", "local=" FOLDER);
    CHECK_EQ(restore(task, run), SION_SERIES_EMPTY);
    save_steps(task, run, "201 202 203");
    CHECK(sion_series_close(run));
    CHECK_HOLDS(task, "100 200");
}

LEVELS_TEST(a_folder_that_has_lost_its_checkpoints_is_refused_and_the_advice_works)
{
    run_levels(task, "keep=1", "5");
    BY_HAND(task, CHECK(sion_remove(file_of(5, "").text)));
    CHECK_FAILS(restored_from_levels(task, ""), NONE_USABLE, NOT_FOUND, "say restart=5");
    CHECK_EQ(restored_from_levels(task, "restart=5"), 5);
    CHECK_EQ(restored_with(task, ""), 5);
}

LEVELS_TEST(a_container_that_the_user_has_put_in_the_place_of_a_copy_stays)
{
    run_job(task, "", "3");
    BY_HAND(task, CHECK_EQ(rename(FOLDER, "old"), 0));
    int run = open_levels(task, "");
    CHECK(save_state(task, run, 3, 51) && sion_series_close(run));
    struct path old = physical_file("old/step-0000000003.sion", task->rank);
    CHECK_EQ(rename(old.text, physical_file(file_of(3, "").text, task->rank).text), 0);
    team_barrier(task);
    CHECK_EQ(restored_from_levels(task, ""), 51);
    CHECK_EQ(restored_with(task, ""), 3);
}

LEVELS_TEST(a_cleaner_may_take_the_oldest_file_of_a_local_folder)
{
    glob_t found = {0};
    run_levels(task, "", "1");
    glob(path_of("%s/*/.sion-job-*/*", getenv("SION_NODE")).text, 0, NULL, &found);
    CHECK(found.gl_pathc == 1 && unlink(*found.gl_pathv) == 0);
    globfree(&found);
    run_levels(task, "", "2");
    CHECK_NODE_HOLDS("1 2");
}

LEVELS_TEST(the_close_after_a_fallback_prunes_nothing)
{
    run_levels(task, "keep=3", "1 2 3");
    BY_HAND(task, (CHECK(sion_remove(file_of(2, "").text)), damage_cell(3, 3),
                   CHECK(damage_cell_in(local_file(0, 3).text, 1, 3))));
    CHECK_EQ(restored_from_levels(task, "keep=1"), 2);
    CHECK_HOLDS(task, "1 2 3");
}
