/* What a writer leaves behind is cleared by the next job that takes the run. */
#include <errno.h>
#include <stdio.h>

#include "../support/fault.h"
#include "simulation.h"

static int leftovers(void)
{
    return count_files(FOLDER "/*.sion-*");
}

SERIES_TEST(a_job_that_only_restores_clears_no_leftovers)
{
    BY_HAND(task, kill_writer(start_writer("", 1)));
    CHECK_EQ(restored_with(task, ""), SION_SERIES_EMPTY);
    CHECK_EQ(leftovers(), 1);
    run_job(task, "", "2");
    CHECK_EQ(count_files(FOLDER "/*"), 1);
}

SERIES_TEST(a_dead_writer_s_replacement_goes_and_the_step_stays)
{
    run_job(task, "", "1");
    BY_HAND(task, kill_writer(start_writer("", 1)));
    int run = open_series(task, FOLDER, "");
    CHECK_EQ(restore(task, run), 1);
    CHECK_EQ(sion_series_due(run), SION_DUE_NOT);
    CHECK(sion_series_close(run));
    CHECK_EQ(count_files(FOLDER "/*"), 1);
    CHECK_EQ(restored_with(task, ""), 1);
}

SERIES_TEST(a_commit_that_was_cut_short_is_finished)
{
    struct path words = path_of("files=%d", task->size);
    struct path last = physical_file(file_of(1, "").text, task->size - 1);
    if (task->size == 1)
        return; /* one file is committed in one step */
    run_job(task, words.text, "1");
    BY_HAND(task, CHECK_EQ(rename(last.text, path_of("%s.sion-new", last.text).text), 0));
    run_job(task, words.text, "2");
    CHECK_EQ(leftovers(), 0);
    CHECK_EQ(restored_with(task, "restart=1"), 1);
}

SERIES_TEST(leftovers_are_cleared_without_locks)
{
    run_job(task, "", "1");
    BY_HAND(task, kill_writer(start_writer("", 3)));
    fault_refuse_locks(ENOLCK);
    run_job(task, "keep=1", "4 5");
    fault_refuse_locks(0);
    CHECK_EQ(count_files(FOLDER "/*"), 1);
    CHECK_EQ(count_files(FOLDER "/.sion-*"), 1);
}
