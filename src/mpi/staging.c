/* Waiting for staged containers on request, and for all that is under way in MPI_Finalize. */
#include "mpi/team.h"

#include <stdatomic.h>

#include "commit/drain.h"
#include "mpi/servers.h"
#include "sion_mpi.h"

int sion_wait_staged_mpi(MPI_Comm comm)
{
    struct mpi_team team;
    int err = mpi_team_init(&team, comm);
    if (err)
        return parallel_report(NULL, NULL, SION_NOT_SUCCESS);
    /* Of several failures, the first is the one that is told. */
    for (int failure; (failure = drain_wait(NULL));)
        err = first_error(err, failure);
    err = team_agree(&team.team, err);
    err = first_error(err, team_release(&team.team));
    return err ? parallel_report(&team.team, NULL, SION_NOT_SUCCESS) : SION_SUCCESS;
}

static int finish(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    (void)finish_open_series(); /* it has told of a failure, and there is no one to return it to */
    if (servers_stop())
        (void)parallel_report(NULL, NULL, SION_NOT_SUCCESS);
    while (drain_wait(NULL))
        (void)parallel_report(NULL, NULL, SION_NOT_SUCCESS);
    return MPI_SUCCESS;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF. */
int mpi_wait_at_finalize(void)
{
    static atomic_flag asked = ATOMIC_FLAG_INIT;
    int key;
    if (!mpi_has_world() || atomic_flag_test_and_set(&asked))
        return 0;
    int err = mpi_check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL));
    if (!err)
        err = mpi_check(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    if (err)
        atomic_flag_clear(&asked);
    return err ? err : mpi_check(MPI_Comm_free_keyval(&key));
}
