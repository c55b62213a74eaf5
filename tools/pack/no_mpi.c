/* Takes the place of mpi.c in a build without MPI. */
#include "ranks.h"

struct ranks ranks_join(void)
{
    return alone;
}
