/* Collective writes over MPI. A sender announces its parcel, sends it in pieces that fit the
 * collector's buffer, and waits for a receipt. The collector takes its senders in slot order. */
#include "mpi/team.h"

static int send_parcel(MPI_Comm comm, int to, struct parcel *parcel)
{
    int64_t notice[] = {parcel->at, parcel->size};
    int err = mpi_check(MPI_Send(notice, 2, MPI_INT64_T, to, TAG_PARCEL, comm));
    for (int64_t done = 0; !err && done < parcel->size; done += RELAY_BUFFER)
        err = mpi_check(MPI_Send((const char *)parcel->data + done,
                                 (int)min64(parcel->size - done, RELAY_BUFFER), MPI_BYTE, to,
                                 TAG_PARCEL, comm));
    int stored = 0;
    if (!err)
        err = mpi_check(MPI_Recv(&stored, 1, MPI_INT, to, TAG_RECEIPT, comm, MPI_STATUS_IGNORE));
    return first_error(err, stored);
}

static int collect_parcel(MPI_Comm comm, int from, const struct relay *relay)
{
    int64_t notice[2] = {0};
    int err =
        mpi_check(MPI_Recv(notice, 2, MPI_INT64_T, from, TAG_PARCEL, comm, MPI_STATUS_IGNORE));
    struct parcel parcel = {.at = notice[0], .size = notice[1]};
    for (int64_t done = 0; !err && done < parcel.size; done += RELAY_BUFFER) {
        int size = (int)min64(parcel.size - done, RELAY_BUFFER);
        err = mpi_check(
            MPI_Recv(relay->buffer, size, MPI_BYTE, from, TAG_PARCEL, comm, MPI_STATUS_IGNORE));
        if (!err && !parcel.err)
            parcel.err = relay->store(relay, &parcel, done, relay->buffer, size, OTHER_PROCESS);
    }
    return err ? err : mpi_check(MPI_Send(&parcel.err, 1, MPI_INT, from, TAG_RECEIPT, comm));
}

void mpi_relay(struct team *team, const struct relay *relay)
{
    MPI_Comm comm = ((struct mpi_team *)team)->comm;
    int collector = relay->group.collector / team->threads;
    if (mpi_check_running()) {
        for (int thread = 0; thread < team->threads; thread++)
            relay->parcels[thread].err = -ESHUTDOWN;
        return;
    }
    if (collector != team->rank) {
        for (int thread = 0; thread < team->threads; thread++)
            relay->parcels[thread].err = send_parcel(comm, collector, &relay->parcels[thread]);
        return;
    }
    for (int i = team->threads - 1; i < relay->group.nsenders; i++) {
        int err = collect_parcel(comm, relay->senders[i] / team->threads, relay);
        relay->parcels->err = first_error(relay->parcels->err, err);
    }
}
