/* The order of the checkpoints, the record of the run, and folders that only look empty. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "simulation.h"

/* The container of that step is one that was written after all the others. */
static void write_anew(const struct task *task, int step)
{
    int run = open_series(task, "other", "");
    CHECK(save_state(task, run, step, step) && sion_series_close(run));
    BY_HAND(
        task,
        CHECK_EQ(rename(path_of("other/step-%010d.sion", step).text, file_of(step, "").text), 0));
}

SERIES_TEST(the_highest_step_is_the_newest_whatever_was_written_last)
{
    run_job(task, "milestone=100", "100 510 520");
    write_anew(task, 100);
    BY_HAND(task,
            CHECK_EQ(utimensat(AT_FDCWD, file_of(520, "").text, (struct timespec[2]){0}, 0), 0));
    CHECK_EQ(restored_with(task, ""), 520);
    BY_HAND(task, copy_file(file_of(100, "").text, file_of(600, "").text));
    CHECK_EQ(restored_with(task, ""), 100);
    CHECK_WARNED(task, "step 600 is the newest, but was put there");
    BY_HAND(task, CHECK(sion_remove(file_of(600, "").text) && sion_remove(file_of(520, "").text)));
    CHECK_EQ(restored_with(task, ""), 510);
    CHECK_WARNED(task, "step 520, but that checkpoint is gone");
}

SERIES_TEST(without_a_record_the_one_written_last_counts)
{
    run_job(task, "keep=all", "10 20 30");
    write_anew(task, 20);
    BY_HAND(task, CHECK_EQ(unlink(RECORD), 0));
    CHECK_EQ(restored_with(task, ""), 20);
    CHECK_WARNED(task, "step 20 counts");
    CHECK_EQ(restored_with(task, "restart=30"), 30);
    CHECK_EQ(count_files(FOLDER "/.sion-*"), 0);
    run_job(task, "", "25");
    CHECK_WARNED(task, "set-aside/1");
    CHECK_HOLDS(task, "20 25");
    CHECK_SET_ASIDE(task, 1, "30");
}

SERIES_TEST(losing_the_record_loses_no_checkpoint)
{
    for (int way = 0; way < 4; way++) {
        at_case("way %d", way);
        enter_new_folder();
        run_job(task, "milestone=100", "105 200 210 220");
        BY_HAND(task, way == 0   ? flip_bit(RECORD, 30)
                      : way == 1 ? save_file(RECORD, "\0\0\0", 3)
                                 : (void)CHECK_EQ(unlink(RECORD), 0));
        run_job(task, way == 3 ? "milestone=100" : "", "230 240");
        run_job(task, "", "250");
        CHECK_HOLDS(task, "105 200 240 250");
        CHECK_WARNED(task, way < 2 ? "is damaged" : "kept for good");
    }
}

SERIES_TEST(the_record_tells_how_the_last_job_ended)
{
    static const char *const endings[] = {" end closed\n", " end failed\n", " end unknown\n"};
    allow_messages();
    for (int i = 0; i < COUNT(endings); i++) {
        size_t size;
        int run = open_series(task, FOLDER, "");
        CHECK(restore(task, run) != NONE_USABLE);
        if (i == 0)
            save_steps(task, run, "1");
        if (i == 1)
            CHECK(!sion_series_end(run, sion_series_begin(run, 2)));
        CHECK(sion_series_close(run));
        if (i == 2)
            BY_HAND(task, kill_writer(start_writer("", 2)));
        unsigned char *text = load_file(RECORD, &size);
        CHECK(memmem(text, size, endings[i], strlen(endings[i])));
        free(text);
        team_barrier(task);
    }
}

SERIES_TEST(a_run_may_have_more_jobs_than_its_record_lists)
{
    for (int job = 1; job <= (task->size == 1 ? 270 : 3); job++)
        run_job(task, "keep=1,milestone=100,sync=no", path_of("%d", job).text);
    CHECK_HOLDS(task, task->size == 1 ? "100 200 270" : "3");
}

SERIES_TEST(restart_yes_demands_a_checkpoint_and_makes_no_folder)
{
    int run = open_series(task, FOLDER, "restart=yes");
    CHECK_FAILS(restore(task, run), NONE_USABLE, NOT_FOUND, "restart=yes");
    CHECK_FAILS(sion_series_begin(run, 1), -1, NOT_FOUND, "restart=yes");
    CHECK(sion_series_close(run));
    CHECK_EQ(count_files("*"), 0);
}

SERIES_TEST(what_looks_like_a_checkpoint_is_no_fresh_start)
{
    static const char *const names[] = {"step-40.sion", "Step_040", "step-0000000040.sion.gz",
                                        "step-40.sion.tar.zst"};
    for (int i = 0; i < COUNT(names); i++) {
        struct path name = path_of(FOLDER "/%s", names[i]);
        at_case("%s", names[i]);
        enter_new_folder();
        run_job(task, "", "40");
        BY_HAND(task, CHECK(!rename(file_of(40, "").text, name.text) && !unlink(RECORD)));
        CHECK_FAILS(restored_with(task, ""), NONE_USABLE, USAGE, names[i]);
        run_job(task, "restart=no", "1");
        CHECK_EQ(restored_with(task, ""), 1);
        CHECK_EQ(count_files(name.text), 1);
    }
}

SERIES_TEST(a_link_that_leads_nowhere_stops_the_restart)
{
    run_job(task, "", "1 2");
    BY_HAND(task, CHECK(!rename(file_of(2, "").text, "away") &&
                        !symlink("../stored", file_of(2, "").text)));
    CHECK_FAILS(restored_with(task, ""), NONE_USABLE, NOT_FOUND, "leads nowhere");
    BY_HAND(task, CHECK_EQ(rename("away", "stored"), 0));
    CHECK_EQ(restored_with(task, ""), 2);
}

SERIES_TEST(a_folder_that_has_lost_all_its_checkpoints_starts_afresh_with_a_warning)
{
    run_job(task, "", "7");
    BY_HAND(task, CHECK(sion_remove(file_of(7, "").text)));
    CHECK_EQ(restored_with(task, ""), SION_SERIES_EMPTY);
    CHECK_WARNED(task, "step 7, but all its checkpoints are gone");
}

SERIES_TEST(a_checkpoint_into_which_nobody_has_written_is_refused)
{
    int run = open_series(task, FOLDER, "keep=1");
    save_steps(task, run, "1");
    CHECK_FAILS(sion_series_end(run, sion_series_begin(run, 2)), 0, REJECTED,
                "no rank has written");
    CHECK_HOLDS(task, "1");
    int sid = sion_series_begin(run, 3);
    CHECK(!is_last(task) || sion_list_write(sid, "none", SION_TYPE_INT32, 0, NULL));
    CHECK(sion_series_end(run, sid) && sion_series_close(run));
}
