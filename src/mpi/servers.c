/* The public calls that set ranks aside as servers, and that stop them. */
#include "mpi/servers.h"

#include "series/signals.h"
#include "sion_series.h"

/* The ranks are cut into as many runs as there are servers, and the last of each serves the others.
 * So with a server for each node, a rank's server is as a rule on its own. */
static int server_of(int rank, int size, int servers)
{
    int64_t run = (((int64_t)rank + 1) * servers - 1) / size;
    return (int)((run + 1) * size / servers - 1);
}

static int check_start(struct team *team, int servers, const MPI_Comm *compute)
{
    bool same;
    int err = 0;
    if (!compute)
        err = refuse("the pointer for the communicator is NULL");
    else if (servers < 0 || servers >= team->size)
        err = refuse("%d of %d ranks cannot be servers; at least one must compute", servers,
                     team->size);
    else if (links_are_started())
        err = refuse("servers are running already; stop them first");
    else
        err = mpi_wait_at_finalize();
    err = team_compare(team, err, max64(servers, 0), &same);
    return err || same ? err : refuse("the ranks ask for different numbers of servers");
}

int sion_servers_start_mpi(MPI_Comm all, int servers, MPI_Comm *compute)
{
    struct mpi_team team;
    MPI_Request end;
    if (compute)
        *compute = MPI_COMM_NULL;
    int err = mpi_team_init(&team, all);
    if (err)
        return parallel_report(NULL, NULL, SION_NOT_SUCCESS);
    int rank = team.team.rank, server = -1;
    uint64_t shielded = 0;
    if (!(err = check_start(&team.team, servers, compute))) {
        server = servers ? server_of(rank, team.team.size, servers) : -1;
        shielded = server == rank ? signals_shield() : 0;
        err = mpi_check(MPI_Comm_split(all, server == rank ? MPI_UNDEFINED : 0, rank, compute));
    }
    if (!err && server >= 0 && server != rank) {
        links_start(team.comm, server);
        return SION_SUCCESS;
    }
    if (!err && server == rank && !(err = mpi_check(MPI_Ibarrier(team.comm, &end))))
        err = serve_links(team.comm, &end);
    signals_unshield(shielded);
    err = first_error(err, team_release(&team.team));
    return err ? parallel_report(&team.team, NULL, SION_NOT_SUCCESS) : SION_SUCCESS;
}

int sion_servers_stop_mpi(MPI_Comm *compute)
{
    int err = mpi_check_running();
    if (!err && !(err = servers_stop()) && compute && *compute != MPI_COMM_NULL)
        err = mpi_check(MPI_Comm_free(compute));
    return err ? parallel_report(NULL, NULL, SION_NOT_SUCCESS) : SION_SUCCESS;
}
