/* Teams of OpenMP threads. */
#include "sion_omp.h"
#include "team.h"

static void run(struct task team)
{
    run_omp_threads(&team, team.size);
}

static int sum(const struct task *task, int value)
{
    (void)task;
    return sum_over_threads(value);
}

static int open_team(const struct task *task, struct opening *o)
{
    (void)task;
    o->nfiles = 1;
    return sion_paropen_omp(o->name, o->mode, &o->chunksize, &o->fsblksize, &o->number, o->fp,
                            o->file);
}

AT_START(openmp)
{
    static const struct kind kind = {
        "OpenMP", ON_OPENMP, MAX_TASKS, run, sum, .open = open_team, .close = sion_parclose_omp};
    register_kind(&kind);
}
