/* Going back, starting afresh, and starting from elsewhere. */
#include <sys/stat.h>
#include <unistd.h>

#include "simulation.h"

SERIES_TEST(the_steps_above_the_one_asked_for_move_at_the_first_commit)
{
    run_job(task, "keep=all", "10 20 30");
    int run = open_series(task, FOLDER, "keep=1,restart=10");
    CHECK_EQ(restore(task, run), 10);
    int sid = sion_series_begin(run, 20);
    CHECK(write_state(task, sid, 21) && sion_reject(sid, "no") && !sion_series_end(run, sid));
    CHECK_HOLDS(task, "10 20 30");
    CHECK(save_state(task, run, 20, 22) && save_state(task, run, 25, 25) && sion_series_close(run));
    CHECK_WARNED(task, "the steps 20 to 30");
    CHECK_SET_ASIDE(task, 1, "20 30");

    run_job(task, "keep=1", "26");
    CHECK_HOLDS(task, "10 26");
    CHECK_EQ(restored_with(task, "restart=10"), 10);
    run = open_series(task, "again", "restart=20,from=" FOLDER "/set-aside/1");
    CHECK_EQ(restore(task, run), 20);
    CHECK(sion_series_close(run));
}

SERIES_TEST(the_warning_of_going_back_gives_the_size)
{
    run_job(task, "keep=all", "1 2 3");
    BY_HAND(task, CHECK(!truncate(file_of(2, "").text, 1 << 19) &&
                        !truncate(file_of(3, "").text, 1 << 20)));
    run_job(task, "restart=1", "2");
    CHECK_WARNED(task, "those checkpoints, 1.5 MiB, are now in set-aside/1");
}

SERIES_TEST(steps_that_cannot_be_set_aside_still_count)
{
    run_job(task, "", "4 5");
    BY_HAND(task, save_file(FOLDER "/set-aside", "mine", 4));
    CHECK_FAILS(open_series(task, FOLDER, "restart=no"), -1, IO, "another name");
    CHECK_EQ(restored_with(task, ""), 5);
    BY_HAND(task, CHECK_EQ(rename(FOLDER "/set-aside", FOLDER "/other"), 0));
    CHECK_EQ(restored_with(task, "restart=no"), SION_SERIES_EMPTY);
    CHECK_SET_ASIDE(task, 1, "4 5");
}

SERIES_TEST(a_line_that_is_moved_back_keeps_its_milestones)
{
    static const int steps[] = {12, 21, 35, 36};
    allow_messages();
    run_job(task, "milestone=10", "12 21 25 30 35 36");
    BY_HAND(task,
            (CHECK(sion_remove(file_of(30, "").text)), kill_writer(start_writer("restart=no", 1))));
    for (int i = 0; i < COUNT(steps); i++)
        BY_HAND(task, CHECK_EQ(rename(path_of(FOLDER "/set-aside/1/step-%010d.sion", steps[i]).text,
                                      file_of(steps[i], "").text),
                               0));
    run_job(task, "", "37 38");
    CHECK_HOLDS(task, "12 21 37 38");
}

SERIES_TEST(a_checkpoint_of_the_old_line_that_is_put_back_displaces_no_milestone)
{
    allow_messages();
    run_job(task, "milestone=10,keep=4", "5 12 19");
    run_job(task, "restart=5,milestone=10", "14 16 17 18");
    BY_HAND(task,
            CHECK_EQ(rename(FOLDER "/set-aside/1/step-0000000012.sion", file_of(12, "").text), 0));
    run_job(task, "milestone=10", "19");
    CHECK_HOLDS(task, "5 12 14 18 19");
}

SERIES_TEST(the_word_restart_counts_until_the_first_commit)
{
    static const char *const words[] = {"restart=no", "restart=2"};
    allow_messages();
    for (int i = 0; i < COUNT(words); i++) {
        int run = open_series(task, FOLDER, words[i]);
        CHECK_EQ(restore(task, run), i ? 2 : SION_SERIES_EMPTY);
        save_steps(task, run, "2 3");
        CHECK_EQ(restore(task, run), 3);
        CHECK(sion_series_close(run));
    }
}

SERIES_TEST(a_run_that_was_abandoned_does_not_return)
{
    allow_messages();
    run_job(task, "milestone=10", "10 20");
    BY_HAND(task, kill_writer(start_writer("restart=no", 1)));
    CHECK_EQ(restored_with(task, ""), SION_SERIES_EMPTY);
    run_job(task, "keep=1", "10 11");
    CHECK_HOLDS(task, "11");
    BY_HAND(task, damage_cell(11, 11));
    CHECK_EQ(restored_with(task, ""), NONE_USABLE);
    CHECK_EQ(restored_with(task, "restart=no"), SION_SERIES_EMPTY);
    CHECK_SET_ASIDE(task, 1, "10 20");
    CHECK_SET_ASIDE(task, 2, "11");
}

SERIES_TEST(a_lower_commit_removes_the_job_s_own_steps_and_sets_others_aside)
{
    static const char *const modes[] = {"keep=all", "keep=all,atomic=no", "keep=all,local=disk",
                                        "keep=all,stage=."};
    allow_messages();
    for (int i = 0; i < COUNT(modes); i++) {
        at_case("%s", modes[i]);
        enter_new_folder();
        run_job(task, modes[i], "10 20 30");
        run_job(task, modes[i], "40 50 45");
        CHECK_HOLDS(task, "10 20 30 40 45");
        CHECK_EQ(count_files(FOLDER "/set-aside"), 0);
        run_job(task, modes[i], "60 25 26");
        CHECK_HOLDS(task, "10 20 25 26");
        CHECK_SET_ASIDE(task, 1, "30 40 45");
        CHECK_EQ(restored_with(task, modes[i]), 26);
    }
}

SERIES_TEST(a_job_may_roll_back_by_itself)
{
    allow_messages();
    int run = open_series(task, FOLDER, "keep=3");
    save_steps(task, run, "1 2 3");
    int sid = sion_series_restart(run, NULL);
    CHECK(sion_reject(sid, "it has diverged") && !sion_series_end(run, sid));
    CHECK_EQ(restore(task, run), 2);
    save_steps(task, run, "4");
    CHECK(sion_series_close(run));
    CHECK_HOLDS(task, "1 2 4");
    CHECK_EQ(count_files(FOLDER "/*"), 3);
}

SERIES_TEST(a_requeued_job_goes_on_from_the_newest)
{
    static const char *const words[] = {"restart=10", "restart=no"};
    allow_messages();
    run_job(task, "", "10 20");
    for (int i = 0; i < COUNT(words); i++) {
        int first = i ? SION_SERIES_EMPTY : 10;
        at_case("%s", words[i]);
        setenv("SLURM_JOB_ID", path_of("471%d", i).text, 1);
        setenv("SLURM_RESTART_COUNT", "1", 1); /* it was requeued before it had begun */
        int run = open_series(task, FOLDER, words[i]);
        CHECK_EQ(restore(task, run), first);
        CHECK(save_state(task, run, 15, 15) && sion_series_close(run));
        run_job(task, words[i], "16");
        CHECK_EQ(restored_with(task, words[i]), 16);
        unsetenv("SLURM_RESTART_COUNT");
        CHECK_EQ(restored_with(task, words[i]), first);
    }
    unsetenv("SLURM_JOB_ID");
}

SERIES_TEST(from_counts_while_the_folder_is_empty_and_is_only_read)
{
    static const char *const sources[] = {"from=old", "from=old/step-0000000020.sion", "from=seed"};
    run_job(task, "", "10 20");
    BY_HAND(task, (copy_file(file_of(20, "").text, "seed"), CHECK_EQ(rename(FOLDER, "old"), 0)));
    uint64_t before = hash_of_files("old/*") + hash_of_files("old/.sion-*");
    for (int i = 0; i < COUNT(sources); i++) {
        at_case("%s", sources[i]);
        struct path folder = path_of("new%d", i);
        for (int job = 0; job < 2; job++) {
            sion_int64 step = -1;
            int run = open_series(task, folder.text, path_of("restart=yes,%s", sources[i]).text);
            CHECK_FAILS(sion_series_begin(run, 21), -1, USAGE, "has restored none");
            int sid = sion_series_restart(run, &step);
            CHECK_EQ(step, job ? 21 : i < 2 ? 20 : 0);
            CHECK_EQ(read_state(task, sid), 20 + job);
            CHECK(sion_series_end(run, sid) && save_state(task, run, 21 + job, 21 + job));
            CHECK(sion_series_close(run));
        }
        CHECK_HOLDS_IN(task, folder.text, "21 22");
    }
    CHECK_EQ(hash_of_files("old/*") + hash_of_files("old/.sion-*"), before);
}

SERIES_TEST(a_source_without_a_checkpoint_is_no_fresh_start)
{
    BY_HAND(task, CHECK_EQ(mkdir("empty", 0755), 0));
    CHECK_FAILS(restored_with(task, "from=empty"), NONE_USABLE, NOT_FOUND, "holds no checkpoint");
    CHECK_FAILS(restored_with(task, "from=absent"), NONE_USABLE, NOT_FOUND, "does not exist");
    CHECK_FAILS(open_series(task, file_of(1, "").text, ""), -1, USAGE, "name of a checkpoint");
}
