/* A rescue by the ranks of an MPI job. A failed MPI call ends the job, by MPI's default handler. */
#include "rescue.h"

#include "../common/launcher.h"
#include "../common/names.h"
#include "../common/tool.h"
#include "mpi/team.h"

const bool rescue_has_mpi = true;

bool rescue(const char *folder)
{
    struct mpi_team ranks;
    struct team alone = solo_team();
    if (!is_launched())
        return rescue_in_team(&alone, folder);
    MPI_Init(NULL, NULL);
    bool ok = (succeeds(folder, mpi_team_init(&ranks, MPI_COMM_WORLD)) ||
               tool_fail("%s", error_last_raw())) &&
              rescue_in_team(&ranks.team, folder);
    MPI_Finalize();
    return ok;
}
