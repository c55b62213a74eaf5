/* Teams of MPI ranks with two OpenMP threads each. */
#include "ranks.h"
#include "team.h"

enum { THREADS = 2 };

static void run_threads(const struct task *first)
{
    run_omp_threads(first, THREADS);
}

static void run(struct task team)
{
    run_on_ranks(team, run_threads);
}

static int sum(const struct task *task, int value)
{
    int of_process = sum_over_threads(value);
    return sum_over_threads(omp_get_thread_num() == 0 ? sum_over_ranks(task, of_process) : 0);
}

static int open_hybrid(const struct task *task, struct opening *o)
{
    static MPI_Comm of_process;
    MPI_Comm local = MPI_COMM_NULL;
    if (o->colours) {
#pragma omp master
        PMPI_Comm_split(comm_of(task), o->colours[task->rank], o->keys[task->rank], &of_process);
#pragma omp barrier
        local = of_process;
    }
    int sid = sion_paropen_ompi(o->name, o->mode, &o->nfiles, comm_of(task), &local, &o->chunksize,
                                &o->fsblksize, &o->number, o->fp, o->file);
    if (o->colours && omp_get_thread_num() == 0)
        PMPI_Comm_free(&local);
    return sid;
}

AT_START(hybrid)
{
    static const struct kind kind = {
        "hybrid", ON_HYBRID, THREADS, run, sum, .open = open_hybrid, .close = sion_parclose_ompi};
    register_kind(&kind);
}
