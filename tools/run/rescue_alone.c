/* Takes the place of rescue_mpi.c in a build without MPI. */
#include "rescue.h"

const bool rescue_has_mpi = false;

bool rescue(const char *folder)
{
    struct team team = solo_team();
    return rescue_in_team(&team, folder);
}
