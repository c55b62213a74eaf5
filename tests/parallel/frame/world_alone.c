/* A world of one process, for the programs that link without MPI. */
#include "frame.h"

void world_begin(void)
{
}

void world_end(void)
{
}

int world_sum(int value)
{
    return value;
}

int world_communicators(void)
{
    return 0;
}
