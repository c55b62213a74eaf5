/* Crews of MPI ranks with two OpenMP threads each. */
#include "ranks.h"
#include "team.h"

enum { THREADS = 2 };

static void run_threads(const struct task *first)
{
    run_team(first, THREADS);
}

static void run(struct task crew)
{
    run_on_ranks(crew, run_threads);
}

static int sum(const struct task *task, int value)
{
    int of_process = sum_over_team(value);
    return sum_over_team(omp_get_thread_num() == 0 ? sum_over_ranks(task, of_process) : 0);
}

static int open_hybrid(const struct task *task, struct opening *o)
{
    MPI_Comm local = MPI_COMM_NULL;
    return sion_paropen_ompi(o->name, o->mode, &o->nfiles, comm_of(task), &local, &o->chunksize,
                             &o->fsblksize, &o->number, o->fp, o->file);
}

AT_START(hybrid)
{
    static const struct kind kind = {
        "hybrid", ON_HYBRID, THREADS, run, sum, .open = open_hybrid, .close = sion_parclose_ompi};
    enlist_kind(&kind);
}
