/* Ends a job with two levels and keep=1 at each system call of its copies, by a kill or by exit. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/fault.h"
#include "simulation.h"

enum { OLD = 1, NEW = 2, LATER = 3, CUT_SHORT = 42 };

struct job {
    int ntasks, step, nth;
    bool exits;
};

static _Thread_local bool is_program;
static atomic_int calls_left;
static atomic_bool is_committed, has_stopped, is_exiting;

static void count_down(const char *call, int synced)
{
    (void)call;
    (void)synced;
    while (!is_program && !is_committed)
        usleep(200);
    if (!is_program && --calls_left == 0)
        for (has_stopped = true; !is_exiting;)
            usleep(200);
}

/* After the library's handler. The job is still running, which a search for leaks cannot allow for.
 */
static void end_the_exit(void)
{
    if (is_exiting)
        _exit(CUT_SHORT);
}

__attribute__((constructor)) static void watch_the_exit(void)
{
    if (atexit(end_the_exit))
        abort();
}

static void *end_job(void *exits)
{
    while (!has_stopped)
        usleep(200);
    if (*(const bool *)exits) {
        is_program = true;
        is_exiting = true; /* the exit waits for the copy */
        exit(CUT_SHORT);
    }
    raise(SIGKILL);
    return NULL;
}

static int open_job(const struct task *task)
{
    return open_series(task, FOLDER,
                       path_of("keep=1,files=%d,local=node%d", task->size, task->rank).text);
}

static void first_job(const struct task *task)
{
    int run = open_job(task);
    CHECK(save_state(task, run, OLD, OLD) && sion_series_close(run));
}

static void doomed_job(const struct task *task)
{
    const struct job *job = task->argument;
    is_program = true;
    team_barrier(task);
    fault_observe(count_down);
    int run = open_job(task);
    if (restore(task, run) != OLD || !save_state(task, run, job->step, NEW))
        abort();
    team_barrier(task);
    is_committed = true;
    if (!sion_series_close(run))
        abort();
}

static bool is_cut_short(const struct kind *kind, struct job *job)
{
    int status = -1;
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        pthread_t thread;
        alarm(60);
        calls_left = job->nth;
        if (pthread_create(&thread, NULL, end_job, &job->exits))
            abort();
        run_team(kind, job->ntasks, doomed_job, job);
        while (has_stopped)
            pause(); /* until the other thread has ended the process */
        _exit(EXIT_SUCCESS);
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    bool ended = job->exits ? WIFEXITED(status) && WEXITSTATUS(status) == CUT_SHORT
                            : WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    at_case("step %d, call %d", job->step, job->nth);
    CHECK_EQ(ended ? 0 : status, 0);
    return ended;
}

static void next_jobs(const struct task *task)
{
    const struct job *job = task->argument;
    at_case("step %d, call %d", job->step, job->nth);

    BY_HAND(task, fault_refuse_locks(job->nth % 2 ? ENOLCK : 0));
    int state = restored_with(task, "");
    CHECK(state == OLD || state == NEW);
    int run = open_job(task);
    CHECK_EQ(restore(task, run), NEW);
    CHECK(sion_series_close(run));
    CHECK_EQ(restored_with(task, ""), NEW);
    BY_HAND(task, fault_refuse_locks(0));

    run = open_job(task);
    CHECK(restore(task, run) == NEW && save_state(task, run, LATER, LATER));
    CHECK(sion_series_close(run));
    CHECK_EQ(count_files(FOLDER "/*"), task->size);
    CHECK_EQ(count_files("node*/*/*"), task->size);
}

static void end_everywhere(const struct kind *kind, struct job job)
{
    int stride = is_full_run() ? 1 : 11 * job.ntasks;
    allow_messages();
    for (job.step = OLD; job.step <= NEW; job.step++) {
        bool ended = true;
        for (job.nth = job.step; ended; job.nth += stride) {
            enter_new_folder();
            run_team(kind, job.ntasks, first_job, &job);
            ended = is_cut_short(kind, &job);
            CHECK(ended || job.nth > job.step);
            run_team(kind, job.ntasks, next_jobs, &job);
        }
    }
}

KIND_TEST(an_exit_during_a_copy_loses_nothing, ON_GENERIC)
{
    end_everywhere(kind, (struct job){.ntasks = 1, .exits = true});
}

KIND_TEST(a_kill_during_a_copy_loses_nothing, ON_GENERIC)
{
    end_everywhere(kind, (struct job){.ntasks = 3});
}
