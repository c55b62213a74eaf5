/* What a writer leaves behind is cleared only if it is known to be dead. */
#include <errno.h>

#include "../support/fault.h"
#include "simulation.h"

static int leftovers(void)
{
    return count_files(FOLDER "/*.sion-*");
}

SERIES_TEST(a_dead_first_writer_leaves_an_empty_series)
{
    BY_HAND(task, (kill_writer(start_writer("", 1)), CHECK_EQ(leftovers(), 1)));
    CHECK_EQ(restored_with(task, ""), SION_SERIES_EMPTY);
    CHECK_EQ(count_files(FOLDER "/*"), 0);
}

SERIES_TEST(a_dead_writer_s_replacement_goes_and_the_step_stays)
{
    run_afresh(task, "", "1");
    BY_HAND(task, kill_writer(start_writer("", 1)));
    CHECK_EQ(restored_with(task, ""), 1);
    CHECK_EQ(count_files(FOLDER "/*"), 1);
}

SERIES_TEST(a_live_writer_keeps_its_files)
{
    int writer = 0, run = open_series(task, FOLDER, "keep=1");
    BY_HAND(task, writer = start_writer("", 1));
    save_steps(task, run, "2");
    BY_HAND(task, (CHECK_EQ(leftovers(), 1), kill_writer(writer)));
    save_steps(task, run, "3");
    CHECK_EQ(count_files(FOLDER "/*"), 1);
    CHECK(sion_series_close(run));
}

static _Atomic int lock_calls;

static void count_lock_calls(const char *call, int synced)
{
    (void)synced;
    lock_calls += strstr(call, "fcntl") != NULL;
}

SERIES_TEST(a_listing_does_not_wait_for_a_live_writer)
{
    int writer = 0;
    BY_HAND(task, writer = start_writer("", 1));
    lock_calls = 0;
    fault_observe(count_lock_calls);
    CHECK(sion_series_close(open_series(task, FOLDER, "")));
    fault_observe(NULL);
    CHECK(lock_calls < 5);
    BY_HAND(task, (CHECK_EQ(leftovers(), 1), kill_writer(writer)));
}

SERIES_TEST(without_locks_leftovers_stay_and_pruning_goes_on)
{
    run_afresh(task, "", "1");
    BY_HAND(task, kill_writer(start_writer("atomic=no", 2)));
    BY_HAND(task, kill_writer(start_writer("", 3)));
    fault_refuse_locks(ENOLCK);
    run_afresh(task, "keep=1", "4 5");
    fault_refuse_locks(0);
    CHECK_HOLDS(task, "2 5");
    CHECK_EQ(leftovers(), 1);
}
