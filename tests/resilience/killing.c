/* Forks the teams that are to die. */
#include "killing.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "death.h"
#include "folder.h"
#include "sampling.h"

/* Where a case takes far longer, only every so many calls get one. */
enum { STRIDE_ON_GLUSTERFS = 11 };

static int next_call(const struct death *death)
{
    unsigned seed = death->seed * MAX_TASKS + (unsigned)death->victim + 1;
    int passed = death->nth + (on_glusterfs() ? STRIDE_ON_GLUSTERFS - 1 : 0);
    return next_in_sample(seed, passed, death->one_in);
}

static int next_victim(const struct death *death)
{
    return death->victim + (death->one_in && on_glusterfs() ? sample_stride(3) : 1);
}

bool next_death(struct death *death, int ntasks)
{
    if (death->nth == 0)
        death->nth = 1;
    else if (death->happened)
        death->nth = next_call(death);
    else if (CHECK(death->nth > 1))
        *death = (struct death){next_victim(death), 1,           false,
                                death->one_in,      death->seed, death->in_workers};
    else
        return false;
    return death->victim < ntasks;
}

struct doomed {
    const struct death *death;
    void (*body)(const struct task *);
    const void *argument;
};

static void live(const struct task *task)
{
    const struct doomed *doomed = task->argument;
    struct task mortal = *task;
    mortal.argument = doomed->argument;
    if (task->rank == doomed->death->victim && doomed->death->in_workers)
        die_in_workers_at(doomed->death->nth);
    else if (task->rank == doomed->death->victim)
        die_at(NULL, doomed->death->nth);
    doomed->body(&mortal);
}

void run_until_death(struct death *death, const struct kind *kind, int ntasks,
                     void (*body)(const struct task *), const void *argument)
{
    pid_t child = fork();
    if (child == 0) {
        run_team(kind, ntasks, live, &(struct doomed){death, body, argument});
        _exit(EXIT_SUCCESS);
    }
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    sync_clients();
    death->happened = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    if (!death->happened)
        CHECK_EQ(status, 0);
}
