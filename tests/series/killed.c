/* Kills a job with keep=1 at each system call, from its open to its close. */
#include "../resilience/killing.h"
#include "simulation.h"
#include "threads.h"

enum { OLD = 1, NEW = 2, LATER = 3 };

struct job {
    int ntasks;
    const char *words;
    int files;      /* of one checkpoint */
    bool own_disks; /* each task has a folder of its own */
    int before;     /* the state that the folder starts with, or SION_SERIES_EMPTY */
    int step;       /* of the job that is killed */
    struct death death;
};

int open_in_team(const struct task *task, const char *folder, const char *mode)
{
    return open_in_threads((struct thread){task->rank, task->size, task, team_barrier}, folder,
                           mode);
}

static void name_case(const struct job *job)
{
    at_case("step %d after %d, call %d of task %d", job->step, job->before, job->death.nth,
            job->death.victim);
}

static int open_job(const struct task *task)
{
    const struct job *job = task->argument;
    return open_series(task, path_of("node%d", job->own_disks ? task->rank : 0).text,
                       path_of("keep=1,%s", job->words).text);
}

static void first_job(const struct task *task)
{
    int run = open_job(task);
    CHECK(save_state(task, run, OLD, OLD) && sion_series_close(run));
}

static void doomed_job(const struct task *task)
{
    const struct job *job = task->argument;
    int run = open_job(task);
    if (restore(task, run) != job->before || !save_state(task, run, job->step, NEW) ||
        !sion_series_close(run))
        abort();
}

static _Atomic int times_new;

static void next_job(const struct task *task)
{
    const struct job *job = task->argument;
    name_case(job);
    int run = open_job(task), state = restore(task, run);
    CHECK(state == NEW || (state == job->before && job->death.happened));
    CHECK_EQ(team_sum(task, state), state * task->size);
    times_new += state == NEW && job->death.happened;
    CHECK(save_state(task, run, LATER, LATER) && sion_series_close(run));
}

static void kill_everywhere(const struct kind *kind, struct job job)
{
    times_new = 0;
    for (struct death death = job.death; next_death(&death, death.in_workers ? 1 : job.ntasks);) {
        enter_new_folder();
        if (job.before == OLD)
            run_team(kind, job.ntasks, first_job, &job);
        run_until_death(&death, kind, job.ntasks, doomed_job, &job);
        job.death = death;
        run_team(kind, job.ntasks, next_job, &job);
        name_case(&job);
        CHECK_EQ(count_files("node*/*"), job.files);
        CHECK_EQ(count_files("node*/.sion-*"), job.own_disks ? job.ntasks : 1);
        if (death.happened && !is_full_run())
            death.nth += 6 * job.ntasks * job.ntasks; /* more tasks make more and slower cases */
    }
    CHECK(times_new > 0);
}

/* As it writes the first checkpoint, a later one, and the same step again. */
static void kill_each_job(const struct kind *kind, struct job job)
{
    static const int cases[][2] = {{SION_SERIES_EMPTY, NEW}, {OLD, NEW}, {OLD, OLD}};
    allow_messages();
    for (int i = 0; i < COUNT(cases); i++) {
        job.before = cases[i][0];
        job.step = cases[i][1];
        kill_everywhere(kind, job);
    }
}

KIND_TEST(a_killed_process_leaves_a_checkpoint, ON_GENERIC)
{
    kill_each_job(kind, (struct job){.ntasks = 1, .words = "", .files = 1});
}

KIND_TEST(killed_ranks_with_one_file_leave_a_checkpoint, ON_GENERIC)
{
    kill_each_job(kind, (struct job){.ntasks = 2, .words = "files=1", .files = 1});
}

KIND_TEST(killed_ranks_with_several_files_leave_a_checkpoint, ON_GENERIC)
{
    kill_each_job(kind, (struct job){.ntasks = 3, .words = "files=3", .files = 3});
}

KIND_TEST(killed_buddies_leave_a_checkpoint, ON_GENERIC)
{
    kill_each_job(kind, (struct job){.ntasks = 2, .words = "files=2,buddy", .files = 4});
}

KIND_TEST(killed_buddies_on_their_own_disks_leave_a_checkpoint, ON_GENERIC)
{
    kill_each_job(
        kind, (struct job){.ntasks = 3, .words = "files=3,buddy", .files = 6, .own_disks = true});
}

KIND_TEST(jobs_that_are_killed_in_the_background_leave_a_checkpoint, ON_GENERIC)
{
    const struct death death = {.in_workers = true};
    kill_each_job(kind,
                  (struct job){.ntasks = 1, .words = "background", .files = 1, .death = death});
    kill_each_job(
        kind,
        (struct job){.ntasks = 2, .words = "files=2,buddy,background", .files = 4, .death = death});
}
