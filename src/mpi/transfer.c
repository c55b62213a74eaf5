/* The MPI names of the collective transfers, and transactions. */
#include "mpi/team.h"

#include "sion_generic.h"
#include "sion_mpi.h"

size_t sion_coll_fwrite_mpi(const void *data, size_t size, size_t nitems, int sid)
{
    return sion_coll_fwrite(data, size, nitems, sid);
}

size_t sion_coll_write_mpi(const void *data, size_t size, size_t nitems, int sid)
{
    return sion_coll_fwrite(data, size, nitems, sid);
}

size_t sion_coll_fread_mpi(void *data, size_t size, size_t nitems, int sid)
{
    return sion_coll_fread(data, size, nitems, sid);
}

size_t sion_coll_read_mpi(void *data, size_t size, size_t nitems, int sid)
{
    return sion_coll_fread(data, size, nitems, sid);
}

static int not_from_mpi(void)
{
    return refuse("transactions need a handle from sion_paropen_mpi");
}

static int await_turn(struct team *team, struct turn turn)
{
    const struct mpi_team *self = as_mpi_team(team);
    if (!self)
        return not_from_mpi();
    if (turn.after < 0 || team_has_ended(team))
        return mpi_check_running();
    return mpi_check(
        MPI_Recv(NULL, 0, MPI_BYTE, turn.after, TAG_TURN, self->comm, MPI_STATUS_IGNORE));
}

static int pass_turn(struct team *team, struct turn turn)
{
    const struct mpi_team *self = as_mpi_team(team);
    MPI_Request request;
    if (!self)
        return not_from_mpi();
    if (turn.before < 0 || team_has_ended(team))
        return mpi_check_running();
    int err = mpi_check(MPI_Isend(NULL, 0, MPI_BYTE, turn.before, TAG_TURN, self->comm, &request));
    return err ? err : mpi_check(MPI_Request_free(&request));
}

int sion_startof_transaction_mpi(int sid)
{
    return parallel_take_turns(sid, await_turn);
}

int sion_endof_transaction_mpi(int sid)
{
    return parallel_take_turns(sid, pass_turn);
}
