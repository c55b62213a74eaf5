/* When a checkpoint is due. The tests move the library's clock on, so that none has to wait. */
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../support/fault.h"
#include "levels.h"

enum { MINUTE = 60 };

static _Atomic time_t skipped;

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
    pass_minutes(30);
    CHECK(30 + minutes_until(task, run, SION_DUE_LAST) > 70);
    CHECK(sion_series_close(run));
}

SERIES_TEST(a_suspension_is_not_taken_for_a_long_step_and_under_slurm_moves_the_end)
{
    for (int in_slurm = 0; in_slurm < 2; in_slurm++) {
        if (in_slurm)
            setenv("SLURM_JOB_ID", "7", 1);
        int run = open_at_start(task, "walltime=90m");
        for (int i = 0; i < 2; i++, pass_minutes(1))
            due_on_all(task, run);
        pass_minutes(30);
        CHECK_EQ(raise(SIGCONT), 0);
        int minutes = 32 + minutes_until(task, run, SION_DUE_LAST) - (in_slurm ? 30 : 0);
        at_case("%d minutes", minutes);
        CHECK(minutes > 70 && minutes < 88);
        CHECK(sion_series_close(run));
        unsetenv("SLURM_JOB_ID");
    }
}

SERIES_TEST(without_a_known_end_a_signal_is_enough)
{
    unsetenv("SLURM_JOB_END_TIME");
    int run = open_at_start(task, "walltime,signal=USR2");
    CHECK_WARNED(task, "only the signal");
    CHECK_EQ(due_on_all(task, run) + due_on_all(task, run), SION_DUE_NOT);
    CHECK(sion_series_close(run));
}

SERIES_TEST(a_save_signal_is_due_until_a_checkpoint_has_answered_it)
{
    CHECK_FAILS(open_at_start(task, "savesignal=USR2,signal=USR2"), -1, USAGE, "the same signal");
    int run = open_at_start(task, "savesignal=USR2");
    for (int step = 1; step <= 2; step++) {
        CHECK_EQ(due_on_all(task, run) + due_on_all(task, run), SION_DUE_NOT);
        CHECK(!is_last(task) || raise(SIGUSR2) == 0);
        due_on_all(task, run);
        CHECK_EQ(due_on_all(task, run) + due_on_all(task, run), 2 * SION_DUE_NOW);
        CHECK(save_state(task, run, step, step));
    }
    CHECK(sion_series_close(run));
}

static _Thread_local bool is_program;

static void take_long_to_list(const char *call, int synced)
{
    (void)synced;
    if (is_program && strstr(call, "scandir"))
        pass_minutes(15);
}

SERIES_TEST(the_wait_for_the_run_is_not_taken_for_a_long_step)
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

enum { HANGS, STEPS, WRITES, HAS_CLOSED, HAS_CLOSED_EARLY };

/* Whether a process in that state survives this signal, so many times and a minute apart. */
static bool survives(int state, int number, int times)
{
    static const struct task alone = {.size = 1};
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        signal(number, SIG_DFL);
        int run = open_at_start(&alone, path_of("restart=no,signal=%d", number).text);
        if (state == WRITES)
            sion_series_begin(run, 1);
        if (state == HAS_CLOSED)
            raise(number);
        if (state >= HAS_CLOSED)
            sion_series_close(run);
        for (int i = 0; i < times; i++, pass_minutes(1)) {
            raise(number); /* a launcher may pass on what the batch system has sent as well */
            if (raise(number) || (state == STEPS && sion_series_due(run) < 0))
                _exit(EXIT_FAILURE);
        }
        _exit(EXIT_SUCCESS);
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == number));
    return status == 0;
}

SERIES_TEST(late_and_repeated_signals_end_only_a_program_that_hangs)
{
    if (task->size > 1)
        return; /* MPI does not promise that a fork works */
    for (int state = HANGS; state <= HAS_CLOSED_EARLY; state++) {
        at_case("state %d", state);
        CHECK(survives(state, SIGUSR1, 5));
        CHECK_EQ(survives(state, SIGTERM, 1), state != HAS_CLOSED_EARLY);
        CHECK_EQ(survives(state, SIGTERM, 5), state == STEPS || state == WRITES);
    }
    CHECK_WARNED(task, "one more ends it");
}

SERIES_TEST(a_signal_that_was_blocked_before_the_open_counts)
{
    sigset_t only;
    if (task->size > 1)
        return; /* a thread of MPI would take it */
    CHECK(!sigemptyset(&only) && !sigaddset(&only, SIGXCPU));
    CHECK(!pthread_sigmask(SIG_BLOCK, &only, NULL) && !raise(SIGXCPU));
    int run = open_at_start(task, "signal=XCPU");
    CHECK_EQ(sion_series_due(run), SION_DUE_LAST);
    CHECK(sion_series_close(run));
}

static void copy_slowly(const char *call)
{
    if (strstr(call, "rename")) {
        watch_copies(NULL);
        pass_minutes(10);
    }
}

LEVELS_TEST(walltime_leaves_time_for_the_copy)
{
    skipped = 0;
    int run = open_levels(task, "walltime=90m");
    hold_copies(true);
    save_steps(task, run, "1");
    watch_copies(task->rank == 0 ? copy_slowly : NULL);
    hold_copies(false);
    await_only_copy(task, 1);
    int minutes = 0;
    skipped = (time_t)10 * MINUTE;
    while (due_on_all(task, run) == SION_DUE_NOT && ++minutes < 100)
        pass_minutes(1);
    at_case("%d minutes", minutes);
    CHECK(10 + minutes + 10 < 90 - 5 && minutes > 10);
    CHECK(sion_series_close(run));
}
