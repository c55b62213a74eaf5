/* When a checkpoint is due. The tests move the library's clock on, so that none has to wait. */
#include <signal.h>
#include <time.h>

#include "../support/fault.h"
#include "simulation.h"

enum { MINUTE = 60 };

static time_t skipped;

/* NOLINTBEGIN: the linker dictates the reserved names. */
int __real_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = __real_clock_gettime(clock, time);
    time->tv_sec += clock == CLOCK_MONOTONIC ? skipped : 0;
    return result;
}
/* NOLINTEND */

static void pass_minutes(int minutes)
{
    skipped += (time_t)minutes * MINUTE;
}

static int open_at_start(const struct task *task, const char *mode)
{
    static int opened;
    skipped = 0;
    return open_series(task, path_of("run%d", opened++).text, mode);
}

static int due_on_all(const struct task *task, int run)
{
    int due = sion_series_due(run);
    CHECK_EQ(team_sum(task, due), due * task->size);
    return due;
}

/* How many calls late the answer comes. */
static int delay(const struct task *task)
{
    return task->size > 1;
}

/* Only the last rank's clock moves. */
static int minutes_until(const struct task *task, int run, int wanted)
{
    int minutes = 0, due = SION_DUE_NOT;
    for (; due == SION_DUE_NOT && minutes < 100; minutes++) {
        pass_minutes(is_last(task));
        due = due_on_all(task, run);
    }
    CHECK_EQ(due, wanted);
    return minutes;
}

SERIES_TEST(every_counts_from_the_last_checkpoint)
{
    int run = open_at_start(task, "every=9m59s");
    for (int step = 1; step <= 3; step++) {
        CHECK_EQ(minutes_until(task, run, SION_DUE_NOW), 10 + delay(task));
        CHECK_EQ(due_on_all(task, run), SION_DUE_NOW);
        CHECK(save_state(task, run, step, step));
    }
    CHECK(sion_series_close(run));
}

SERIES_TEST(a_failed_checkpoint_stays_due)
{
    int run = open_at_start(task, "every=10m,quiet");
    minutes_until(task, run, SION_DUE_NOW);
    int sid = sion_series_begin(run, 1);
    CHECK(sion_reject(sid, "no") && !sion_series_end(run, sid));
    CHECK_EQ(minutes_until(task, run, SION_DUE_NOW), 1 + delay(task));
    CHECK(sion_series_close(run));
}

SERIES_TEST(every_form_of_a_duration_has_its_length)
{
    static const struct {
        const char *text;
        int minutes;
    } forms[] = {{"120s", 2},          {"30m", 30},     {"1h30m", 90},     {"01:30:00", 90},
                 {"2-00:00:00", 2880}, {"1-12", 2160},  {"1-0:30", 1470},  {"48:00:00", 2880},
                 {"1.5h", 90},         {" 30 MIN", 30}, {"1 h 5 min", 65}, {"'2d'\r\n", 2880}};
    for (int i = 0; i < COUNT(forms); i++) {
        at_case("%s", forms[i].text);
        int run = open_at_start(task, path_of("every=%s", forms[i].text).text);
        for (int late = 0; late < 2; late++) {
            pass_minutes(late ? 1 : forms[i].minutes - 1);
            due_on_all(task, run);
            CHECK_EQ(due_on_all(task, run), late ? SION_DUE_NOW : SION_DUE_NOT);
        }
        CHECK(sion_series_close(run));
    }
}

SERIES_TEST(the_last_checkpoint_is_due_in_time_to_finish)
{
    static const char *const modes[] = {"walltime=90m", "walltime"};
    setenv("SLURM_JOB_END_TIME", path_of("%lld", time(NULL) + 90LL * MINUTE).text, 1);
    for (int i = 0; i < COUNT(modes); i++) {
        int run = open_at_start(task, modes[i]), sid = sion_series_begin(run, 1);
        pass_minutes(10);
        CHECK(write_state(task, sid, 1) && sion_series_end(run, sid));
        int minutes = 10 + minutes_until(task, run, SION_DUE_LAST);
        at_case("%s, after %d minutes", modes[i], minutes);
        CHECK(minutes > 50 && minutes + 10 < 90);
        CHECK(sion_series_close(run));
    }
    unsetenv("SLURM_JOB_END_TIME");
}

SERIES_TEST(a_long_setup_is_not_taken_for_a_long_step)
{
    int run = open_at_start(task, "walltime=90m");
    pass_minutes(15);
    CHECK(15 + minutes_until(task, run, SION_DUE_LAST) > 70);
    CHECK(sion_series_close(run));
}

static _Thread_local bool is_program;

static void take_long_to_list(const char *call, int synced)
{
    (void)synced;
    if (is_program && strstr(call, "scandir"))
        pass_minutes(15);
}

SERIES_TEST(nor_is_the_wait_for_the_run)
{
    int run = open_at_start(task, "walltime=110m");
    is_program = true;
    fault_observe(take_long_to_list);
    due_on_all(task, run);
    fault_observe(NULL);
    int waited = (int)team_sum(task, (int)(skipped / MINUTE));
    skipped = (time_t)waited * MINUTE; /* the others have waited for the first rank */
    CHECK(waited >= 30 && waited + minutes_until(task, run, SION_DUE_LAST) > 90);
    CHECK(sion_series_close(run));
}

static volatile sig_atomic_t own_arrivals;

static void own_handler(int number)
{
    (void)number;
    own_arrivals++;
}

static bool has_own_handler(void)
{
    struct sigaction action;
    return sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_handler == own_handler;
}

SERIES_TEST(a_signal_to_one_rank_ends_the_job)
{
    void (*before)(int) = signal(SIGUSR1, own_handler);
    int plain = open_at_start(task, "every=1h");
    CHECK(has_own_handler());
    int other = open_at_start(task, "signal=USR1"), run = open_at_start(task, "signal=sigusr1");
    CHECK(sion_series_close(other));
    CHECK_EQ(due_on_all(task, run), SION_DUE_NOT);
    CHECK(!is_last(task) || raise(SIGUSR1) == 0);
    /* A checkpoint in between must not swallow it. */
    due_on_all(task, run);
    save_steps(task, run, "1");
    CHECK_EQ(due_on_all(task, run), SION_DUE_LAST);
    CHECK_EQ(due_on_all(task, plain), SION_DUE_NOT);
    CHECK(sion_series_close(run) && sion_series_close(plain));
    CHECK(has_own_handler() && own_arrivals == 0);

    run = open_at_start(task, "signal=USR1");
    CHECK_EQ(due_on_all(task, run) + due_on_all(task, run), SION_DUE_NOT);
    CHECK(sion_series_close(run));
    CHECK_FAILS(open_series(task, "", "signal=USR1"), -1, USAGE, "folder");
    CHECK(has_own_handler());
    signal(SIGUSR1, before);
}
