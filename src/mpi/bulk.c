/* Large amounts of data over MPI, straight from one rank's buffer to another's. */
#include "mpi/team.h"

int mpi_broadcast(struct team *team, void *bytes, size_t size)
{
    MPI_Comm comm = ((struct mpi_team *)team)->comm;
    int err = 0;
    for (int64_t done = 0, step; !err && done < (int64_t)size; done += step) {
        step = min64((int64_t)size - done, 1024 * MiB); /* MPI counts in an int */
        err = mpi_check(MPI_Bcast((char *)bytes + done, (int)step, MPI_BYTE, ROOT, comm));
    }
    return err;
}

/* The requests need memory, and a rank that lacks it must not leave its peers waiting. So they are
 * on the stack, and a long list is started one call deeper for each batch. */
/* NOLINTNEXTLINE(misc-no-recursion) */
int mpi_transfer(struct team *team, const struct transfer *transfers, size_t count)
{
    enum { BATCH = 256 };
    MPI_Comm comm = ((struct mpi_team *)team)->comm;
    MPI_Request requests[BATCH];
    MPI_Status statuses[BATCH];
    int started = 0, err = mpi_check_usable(team);
    if (err)
        return err;
    for (; !err && (size_t)started < count && started < BATCH; started += !err) {
        const struct transfer *it = &transfers[started];
        err = mpi_check(it->sends ? MPI_Isend(it->data, (int)it->size, MPI_BYTE, it->peer, TAG_BULK,
                                              comm, &requests[started])
                                  : MPI_Irecv(it->data, (int)it->size, MPI_BYTE, it->peer, TAG_BULK,
                                              comm, &requests[started]));
    }
    if (!err && count > BATCH)
        err = mpi_transfer(team, transfers + BATCH, count - BATCH);
    return first_error(err, mpi_check(MPI_Waitall(started, requests, statuses)));
}
