/* Placing tasks in files by the communicators that a program gives. */
#include "mpi/team.h"

int mpi_translate_rank(MPI_Comm from, int rank, MPI_Comm to, int *there)
{
    MPI_Group source, target;
    int err = mpi_check(MPI_Comm_group(to, &target));
    if (err)
        return err;
    if (!(err = mpi_check(MPI_Comm_group(from, &source)))) {
        err = mpi_check(MPI_Group_translate_ranks(source, 1, &rank, target, there));
        err = first_error(err, mpi_check(MPI_Group_free(&source)));
    }
    return first_error(err, mpi_check(MPI_Group_free(&target)));
}

/* A local communicator is named after the global rank of its rank 0. */
static int find_communicator(MPI_Comm global, MPI_Comm local, struct claim *claim)
{
    int head = MPI_UNDEFINED, err = mpi_check(MPI_Comm_rank(local, &claim->slot));
    if (!err)
        err = mpi_translate_rank(local, 0, global, &head);
    claim->sharers = head;
    if (!err && head == MPI_UNDEFINED)
        err = refuse("the local communicator is not a part of the global one");
    return err;
}

int mpi_placing(const struct mpi_team *self, const MPI_Comm *local, struct paropen *open)
{
    if (!open->files || !local)
        return refuse("numFiles or lComm is NULL");
    open->placing = mode_writes(open->mode) && *open->files <= 0 ? BY_COMMUNICATOR : BY_COUNT;
    if (open->placing == BY_COUNT)
        return 0;
    open->claim.sharers = self ? 0 : WITH_PREVIOUS;
    if (!self)
        return 0;
    open->claim.slot = self->team.rank;
    return *local == MPI_COMM_NULL ? 0 : find_communicator(self->comm, *local, &open->claim);
}
