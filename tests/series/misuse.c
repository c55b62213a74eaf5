/* Wrong numbers and calls out of order, and programs that move or fork. */
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "simulation.h"

static void check_is_no_series(int number)
{
    CHECK_FAILS(sion_series_restart(number, NULL), -1, USAGE, "open series");
    CHECK_FAILS(sion_series_due(number), -1, USAGE, "open series");
    CHECK_FAILS(sion_series_begin(number, 1), -1, USAGE, "open series");
    CHECK_FAILS(sion_series_end(number, 0), 0, USAGE, "open series");
    CHECK_FAILS(sion_series_close(number), 0, USAGE, "open series");
}

SERIES_TEST(a_series_and_a_handle_are_never_taken_for_each_other)
{
    int run = open_series(task, FOLDER, ""), sid = sion_series_begin(run, 1);
    check_is_no_series(-2);
    check_is_no_series(sid);
    CHECK_FAILS(sion_close(run), 0, USAGE, "not open");
    CHECK_FAILS(sion_close(sid), 0, USAGE, file_of(1, "").text);
    CHECK_FAILS(sion_series_end(run, is_last(task) ? run : sid), 0, USAGE, "not the handle");
    CHECK_FAILS(sion_series_begin(run, 2), -1, USAGE, "still open");
    CHECK_FAILS(sion_series_restart(run, NULL), -1, USAGE, "still open");
    CHECK(write_state(task, sid, 1) && sion_series_end(run, sid));
    CHECK_FAILS(sion_series_end(run, sid), 0, USAGE, "not the handle");
    CHECK_FAILS(sion_series_begin(run, is_last(task) ? -1 : 2), -1, USAGE, "count from 0");
    CHECK(sion_series_close(run));
    int next = open_series(task, FOLDER, "");
    check_is_no_series(run);
    CHECK_EQ(restore(task, next), 1);
    CHECK(sion_series_close(next));
}

SERIES_TEST(a_transfer_to_the_number_of_the_series_fails_the_checkpoint)
{
    allow_messages();
    int run = open_series(task, FOLDER, ""), sid = sion_series_begin(run, 1);
    CHECK(write_state(task, sid, 1));
    CHECK(!is_last(task) || !sion_list_write(run, "v", SION_TYPE_INT32, 1, &sid));
    CHECK_FAILS(sion_series_end(run, sid), 0, REJECTED, "the number of the series");
    save_steps(task, run, "2");
    sid = sion_series_restart(run, NULL);
    CHECK_EQ(read_state(task, run), -1);
    CHECK(!sion_series_end(run, sid) && sion_series_close(run));
    CHECK_HOLDS(task, "2");
}

SERIES_TEST(the_first_cause_outlasts_the_calls_that_fail_because_of_it)
{
    int run = open_series(task, FOLDER, "kep=3");
    CHECK(restore(task, run) == -1 && sion_series_due(run) == -1 && !save_state(task, run, 1, 1));
    CHECK(!write_state(task, -1, 1) && !sion_series_end(run, -1));
    CHECK_FAILS(sion_series_close(run), 0, USAGE, "kep");

    run = open_series(task, FOLDER, "");
    int sid = sion_series_begin(run, -5);
    CHECK(!write_state(task, sid, 1));
    CHECK_FAILS(sion_series_end(run, sid), 0, USAGE, "count from 0");
    CHECK(sion_series_close(run));
}

SERIES_TEST(a_close_gives_up_the_checkpoint_that_is_open)
{
    allow_messages();
    run_job(task, "", "1");
    for (int writes = 0; writes < 2; writes++) {
        int run = open_series(task, FOLDER, "keep=1");
        CHECK(!writes || restore(task, run) == 1);
        int sid = writes ? sion_series_begin(run, 2) : sion_series_restart(run, NULL);
        CHECK(!writes || write_state(task, sid, 2));
        CHECK_EQ(sion_series_close(run), 0);
        CHECK(strstr(sion_last_error(), "before sion_series_end"));
        CHECK_FAILS(write_state(task, sid, 2), false, USAGE, "not open");
    }
    CHECK_HOLDS(task, "1");
    CHECK_EQ(count_files(FOLDER "/*"), 1);
}

SERIES_TEST(the_folder_stays_when_the_program_moves)
{
    BY_HAND(task, CHECK(!mkdir("elsewhere", 0755) && !mkdir("fast", 0755)));
    for (int staged = 0; staged < 2; staged++) {
        int run = open_series(task, FOLDER, staged ? "keep=1,stage=fast" : "keep=1");
        CHECK_EQ(chdir("elsewhere"), 0);
        CHECK_EQ(restore(task, run), staged ? 2 : SION_SERIES_EMPTY);
        save_steps(task, run, staged ? "3 4" : "1 2");
        CHECK(sion_series_close(run));
        CHECK_EQ(count_files("*"), 0);
        CHECK_EQ(chdir(".."), 0);
    }
    CHECK_HOLDS(task, "4");
}

SERIES_TEST(a_forked_child_cannot_harm_the_series)
{
    allow_messages();
    int run = open_series(task, FOLDER, "every=1h"), sid = sion_series_begin(run, 1), status;
    CHECK(write_state(task, sid, 1));
    CHECK_EQ(sion_series_due(run), SION_DUE_NOT);
    pid_t child = fork();
    if (child == 0)
        _exit(sion_series_due(run) != -1 || sion_series_begin(run, 2) != -1 ||
              sion_series_end(run, sid) || sion_series_close(run));
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(sion_series_end(run, sid) && sion_series_close(run));
    CHECK_EQ(restored_with(task, ""), 1);
}
