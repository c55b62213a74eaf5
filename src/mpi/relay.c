/* Collective writes over MPI. A sender announces its write, sends it in pieces that fit the
 * collector's buffer, and waits for the result. The collector takes its senders in slot order. */
#include "mpi/team.h"

static int send_write(MPI_Comm comm, int to, struct relayed_write *write)
{
    int64_t notice[] = {write->at, write->size};
    int err = mpi_check(MPI_Send(notice, 2, MPI_INT64_T, to, TAG_RELAYED, comm));
    for (int64_t done = 0; !err && done < write->size; done += RELAY_BUFFER)
        err = mpi_check(MPI_Send((const char *)write->data + done,
                                 (int)min64(write->size - done, RELAY_BUFFER), MPI_BYTE, to,
                                 TAG_RELAYED, comm));
    int stored = 0;
    if (!err)
        err = mpi_check(MPI_Recv(&stored, 1, MPI_INT, to, TAG_RESULT, comm, MPI_STATUS_IGNORE));
    return first_error(err, stored);
}

static int collect_write(MPI_Comm comm, int from, const struct relay *relay)
{
    int64_t notice[2] = {0};
    int err =
        mpi_check(MPI_Recv(notice, 2, MPI_INT64_T, from, TAG_RELAYED, comm, MPI_STATUS_IGNORE));
    struct relayed_write write = {.at = notice[0], .size = notice[1]};
    for (int64_t done = 0; !err && done < write.size; done += RELAY_BUFFER) {
        int size = (int)min64(write.size - done, RELAY_BUFFER);
        err = mpi_check(
            MPI_Recv(relay->buffer, size, MPI_BYTE, from, TAG_RELAYED, comm, MPI_STATUS_IGNORE));
        if (!err && !write.err)
            write.err = relay->store(relay, &write, done, relay->buffer, size, OTHER_PROCESS);
    }
    return err ? err : mpi_check(MPI_Send(&write.err, 1, MPI_INT, from, TAG_RESULT, comm));
}

void mpi_relay(struct team *team, const struct relay *relay)
{
    MPI_Comm comm = ((struct mpi_team *)team)->comm;
    int collector = relay->group.collector / team->threads;
    if (mpi_check_usable(team)) {
        for (int thread = 0; thread < team->threads; thread++)
            relay->writes[thread].err = -ESHUTDOWN;
        return;
    }
    if (collector != team->rank) {
        for (int thread = 0; thread < team->threads; thread++)
            relay->writes[thread].err = send_write(comm, collector, &relay->writes[thread]);
        return;
    }
    for (int i = team->threads - 1; i < relay->group.nsenders; i++) {
        int err = collect_write(comm, relay->senders[i] / team->threads, relay);
        relay->writes->err = first_error(relay->writes->err, err);
    }
}
