/* A serial client, which prints "0 1". */
#include "client.h"

int main(void)
{
    char name[] = CONTAINER;
    int ntasks = 2;
    int nfiles = 1;
    sion_int64 sizes[] = {64, 64};
    sion_int64 *chunk_sizes = sizes;
    int ranks[] = {0, 1};
    int *global_ranks = ranks;
    sion_int32 block_size = -1;
    int sid =
        sion_open(name, "bw", &ntasks, &nfiles, &chunk_sizes, &block_size, &global_ranks, NULL);
    for (int task = 0; task < ntasks; task++)
        if (!sion_seek(sid, task, SION_CURRENT_BLK, SION_CURRENT_POS) || !write_number(sid, task))
            return 1;
    return sion_close(sid) ? print_numbers() : 1;
}
