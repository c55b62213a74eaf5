/* sion_paropen_any_mpi, as a reader and as a writer of the trials. */
#include "../parallel/frame/ranks.h"
#include "model.h"

static int open_any(const struct task *task, const char *mode)
{
    return sion_paropen_any_mpi(NAME, mode, comm_of(task));
}

/* The words that stand for the other opens' arguments come first, so that the trial's count. */
static int open_any_size(const struct task *task, struct opening *it)
{
    if (it->mode[1] == 'r')
        return sion_paropen_mpi(it->name, it->mode, &it->nfiles, comm_of(task),
                                &(MPI_Comm){MPI_COMM_NULL}, &it->chunksize, &it->fsblksize,
                                &it->number, NULL, NULL);
    struct path files =
        strstr(it->mode, "nodefiles") ? path_of("%s", "") : path_of(",files=%d", it->nfiles);
    return open_any(task, path_of("%.2s,keyval=no%s%s", it->mode, files.text, it->mode + 2).text);
}

static void run_ranks(struct task team)
{
    run_on_ranks(team, perform);
}

AT_START(any_mpi)
{
    any_size_kind = (struct kind){
        "any-rank MPI",        ON_MPI, 1, run_ranks, sum_over_ranks, .open = open_any_size,
        .close = sion_parclose};
    register_kind(&any_size_kind);
    open_on_any_ranks = open_any;
}
