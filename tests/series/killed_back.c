/* Kills a job at each system call as it takes over from a dead one, adopts a folder, or goes back.
 * No checkpoint that it has left may be lost, and none may come back once it has moved. */
#include <unistd.h>

#include "../resilience/killing.h"
#include "simulation.h"

enum { NEW = 99, LATER = 100 };

struct job {
    int ntasks;
    const char *level; /* words of all jobs */
    const char *words; /* of the one that is killed */
    bool own_disks, is_adopted;
    int from, step; /* it restores the first, and saves the second */
    int first_left; /* the lowest of the steps 10, 20 and 30 that it leaves */
    struct death death;
};

static int open_job(const struct task *task, const char *words)
{
    const struct job *job = task->argument;
    return open_series(task, path_of("run%d", job->own_disks ? task->rank : 0).text,
                       path_of("keep=all,files=%d,%s,%s", task->size, job->level, words).text);
}

/* It ends without a close, so the next takes over. */
static void first_job(const struct task *task)
{
    int run = open_job(task, "");
    for (int step = 10; step <= 30; step += 10)
        if (!save_state(task, run, step, step))
            abort();
    if (!sion_series_end(run, sion_series_restart(run, NULL)))
        abort();
}

static void doomed_job(const struct task *task)
{
    const struct job *job = task->argument;
    int run = open_job(task, job->words);
    if (restore(task, run) != job->from || !save_state(task, run, job->step, NEW) ||
        !sion_series_close(run))
        abort();
}

static _Atomic int outcomes[3];

static void next_job(const struct task *task)
{
    const struct job *job = task->argument;
    at_case("\"%s\", step %d, call %d of task %d", job->words, job->step, job->death.nth,
            job->death.victim);
    bool has_moved = count_files("run*/set-aside/*/*");
    int run = open_job(task, ""), state = restore(task, run);
    CHECK(state == NEW || (job->death.happened && state == job->from && job->from < job->step) ||
          (job->death.happened && state == 30 && !has_moved));
    outcomes[state == NEW ? 2 : state != 30]++;
    CHECK(save_state(task, run, LATER, LATER) && sion_series_close(run));
    for (int step = job->first_left; step <= 30; step += 10)
        CHECK_EQ(count_files(
                     path_of("run*/%sstep-%010d.*", state == 30 ? "" : "set-aside/1/", step).text),
                 task->size);
    CHECK_EQ(count_files("run*/.sion-*"), job->own_disks ? task->size : 1);
}

static void kill_everywhere(const struct kind *kind, struct job job)
{
    allow_messages();
    outcomes[0] = outcomes[1] = outcomes[2] = 0;
    for (struct death death = {0}; next_death(&death, job.ntasks);) {
        enter_new_folder();
        run_until_death(&(struct death){.victim = -1}, kind, job.ntasks, first_job, &job);
        CHECK(!job.is_adopted || unlink("run0/.sion-run") == 0);
        run_until_death(&death, kind, job.ntasks, doomed_job, &job);
        job.death = death;
        run_team(kind, job.ntasks, next_job, &job);
        if (death.happened && !is_full_run())
            death.nth += 6 * job.ntasks * job.ntasks;
    }
    CHECK(outcomes[0] > 0 && outcomes[2] > 0);
}

static void kill_each_way(const struct kind *kind, struct job job)
{
    static const struct job ways[] = {
        {.words = "restart=10", .from = 10, .step = 20, .first_left = 20},
        {.words = "restart=no", .from = SION_SERIES_EMPTY, .step = 5, .first_left = 10},
        {.words = "", .from = 30, .step = 15, .first_left = 20}};
    for (int i = 0; i < COUNT(ways); i++) {
        job.words = ways[i].words;
        job.from = ways[i].from;
        job.step = ways[i].step;
        job.first_left = ways[i].first_left;
        kill_everywhere(kind, job);
    }
}

KIND_TEST(a_kill_while_going_back_loses_nothing, ON_GENERIC)
{
    kill_each_way(kind, (struct job){.ntasks = 1, .level = ""});
}

KIND_TEST(a_kill_while_going_back_loses_nothing_with_an_adoption, ON_GENERIC)
{
    kill_each_way(kind, (struct job){.ntasks = 1, .level = "", .is_adopted = true});
}

KIND_TEST(a_kill_while_going_back_loses_nothing_with_two_levels, ON_GENERIC)
{
    kill_each_way(kind, (struct job){.ntasks = 1, .level = "local=disk"});
}

KIND_TEST(a_kill_while_going_back_loses_nothing_on_the_nodes_own_disks, ON_GENERIC)
{
    kill_each_way(kind, (struct job){.ntasks = 2, .level = "", .own_disks = true});
}
