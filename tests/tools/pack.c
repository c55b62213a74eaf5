/* pack CONTAINER MODE NFILES FSBLKSIZE CHUNKSIZE RANK=FILE...
 *
 * Makes a container for the tests of the tools: a task for each FILE, with that file as its stream
 * and RANK as its global rank. If MODE ends in ",die", each task flushes and nothing is closed. */
#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <sion.h>

#include "api/tools.h"

enum { FIRST_TASK = 6, MAX_TASKS = 64 };

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static void pack_stream(int sid, int task, const char *path)
{
    static char buffer[1 << 16];
    FILE *file = fopen(path, "rb");
    if (!file || !sion_seek(sid, task, SION_CURRENT_BLK, SION_CURRENT_POS))
        err(EXIT_FAILURE, "%s", path);
    while (!feof(file)) {
        size_t size = fread(buffer, 1, sizeof buffer, file);
        if (ferror(file) || sion_fwrite(buffer, 1, size, sid) != size)
            errx(EXIT_FAILURE, "cannot pack %s", path);
    }
    if (fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}

int main(int argc, char **argv)
{
    int ntasks = argc - FIRST_TASK;
    if (ntasks < 1 || ntasks > MAX_TASKS)
        errx(EXIT_FAILURE, "usage: pack CONTAINER MODE NFILES FSBLKSIZE CHUNKSIZE RANK=FILE...");

    sion_int64 size_array[MAX_TASKS], *sizes = size_array;
    int rank_array[MAX_TASKS], *ranks = rank_array;
    for (int task = 0; task < ntasks; task++) {
        sizes[task] = strtoll(argv[5], NULL, 10);
        ranks[task] = number(argv[FIRST_TASK + task]);
    }
    int nfiles = number(argv[3]), fsblksize = number(argv[4]);
    char *ours = strstr(argv[2], ",die");
    bool dies = ours;
    if (ours)
        *ours = '\0'; /* the library would warn of it */
    int sid = sion_open(argv[1], argv[2], &ntasks, &nfiles, &sizes, &fsblksize, &ranks, NULL);
    if (sid < 0 || (sion_get_keyval_mode(sid) == SION_KEYVAL_INLINE && !write_records_raw(sid)))
        return EXIT_FAILURE;
    for (int task = 0; task < ntasks; task++) {
        pack_stream(sid, task, strchr(argv[FIRST_TASK + task], '=') + 1);
        if (dies && !sion_flush(sid))
            return EXIT_FAILURE;
    }
    if (dies)
        _exit(EXIT_SUCCESS);
    return sion_close(sid) ? EXIT_SUCCESS : EXIT_FAILURE;
}
