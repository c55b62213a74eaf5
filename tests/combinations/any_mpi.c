/* The one reader of the trials that needs MPI. */
#include "../parallel/frame/ranks.h"
#include "model.h"

static int open_any(const struct task *task, const char *mode)
{
    return sion_paropen_any_mpi(NAME, mode, comm_of(task));
}

AT_START(any_mpi)
{
    open_on_any_ranks = open_any;
}
