/* One process that packs by itself, and so has nothing to tell anyone. */
#include <sion.h>

#include "ranks.h"

static bool agree(bool ok)
{
    return ok;
}

static void keep(void *data, size_t size)
{
    (void)data;
    (void)size;
}

static int open_container(char *path, const char *mode, int64_t chunk_size)
{
    int tasks = 1, files = 1, rank = 0, *ranks = &rank;
    sion_int64 size = chunk_size, *sizes = &size;
    sion_int32 block_size = -1;
    return sion_open(path, mode, &tasks, &files, &sizes, &block_size, &ranks, NULL);
}

static void leave(void)
{
}

const struct ranks alone = {0, 1, agree, keep, keep, open_container, sion_close, leave};
