/* Teams of MPI ranks. */
#include "ranks.h"

void run_on_ranks(struct task team, void (*part)(const struct task *first_of_process))
{
    int first = world.size - team.size / team.kind->threads;
    if (first < 0)
        abort();
    MPI_Comm comm;
    PMPI_Comm_split(MPI_COMM_WORLD, world.rank < first ? MPI_UNDEFINED : 0, 0, &comm);
    if (comm == MPI_COMM_NULL)
        return;
    team.rank = (world.rank - first) * team.kind->threads;
    team.group = &comm;
    part(&team);
    PMPI_Comm_free(&comm);
}

static void run(struct task team)
{
    run_on_ranks(team, perform);
}

int sum_over_ranks(const struct task *task, int value)
{
    PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm_of(task));
    return value;
}

static int open_plain(const struct task *task, struct opening *o)
{
    MPI_Comm local = MPI_COMM_NULL;
    if (o->colours)
        PMPI_Comm_split(comm_of(task), o->colours[task->rank], o->keys[task->rank], &local);
    int sid = sion_paropen_mpi(o->name, o->mode, &o->nfiles, comm_of(task), &local, &o->chunksize,
                               &o->fsblksize, &o->number, o->fp, o->file);
    if (o->colours)
        PMPI_Comm_free(&local);
    return sid;
}

static int open_mapped(const struct task *task, struct opening *o, struct claims *c)
{
    return sion_paropen_mapped_mpi((char *)o->name, o->mode, &o->nfiles, comm_of(task), &c->count,
                                   &c->ranks, &c->sizes, &c->files, &c->slots, &o->fsblksize,
                                   o->fp);
}

AT_START(mpi)
{
    static const struct kind plain = {"MPI",
                                      ON_MPI,
                                      1,
                                      run,
                                      sum_over_ranks,
                                      .open = open_plain,
                                      .reinit = sion_parreinit_mpi,
                                      .close = sion_parclose_mpi};
    static const struct kind mapped = {"mapped MPI",
                                       ON_MAPPED_MPI,
                                       1,
                                       run,
                                       sum_over_ranks,
                                       .open = open_own_stream,
                                       .open_mapped = open_mapped,
                                       .close = sion_parclose_mapped_mpi};
    register_kind(&plain);
    register_kind(&mapped);
}
