/* crowd CONTAINER TASKS FILES KEYS ARRAYS
 *
 * Makes a container with many of something, for the tests of the tools. Each task has KEYS records
 * with distinct keys and one element of each of ARRAYS lists; without either, 8 plain bytes. */
#include <err.h>
#include <stdlib.h>

#include <sion.h>
#include <sion_array.h>

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static int fill_task(int sid, int task, int keys, int arrays)
{
    sion_int64 value = task;
    int ok = sion_seek(sid, task, SION_CURRENT_BLK, SION_CURRENT_POS);
    if (!keys && !arrays)
        return ok && sion_fwrite(&value, sizeof value, 1, sid) == 1;
    for (int key = 0; ok && key < keys; key++)
        ok = sion_fwrite_key(&value, (uint64_t)key, sizeof value, 1, sid) == 1;
    for (int array = 0; ok && array < arrays; array++) {
        char name[16];
        snprintf(name, sizeof name, "%d", array);
        ok = sion_list_write(sid, name, SION_TYPE_INT64, 1, &value);
    }
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        errx(EXIT_FAILURE, "usage: crowd CONTAINER TASKS FILES KEYS ARRAYS");
    int tasks = number(argv[2]), files = number(argv[3]), keys = number(argv[4]);
    int arrays = number(argv[5]), fsblksize = 8;
    sion_int64 *sizes = calloc((size_t)tasks, sizeof *sizes);
    int *ranks = calloc((size_t)tasks, sizeof *ranks);
    if (!sizes || !ranks)
        err(EXIT_FAILURE, "%s", argv[1]);
    for (int task = 0; task < tasks; task++) {
        sizes[task] = 8 + 24LL * keys + 96LL * arrays;
        ranks[task] = task;
    }
    int sid = sion_open(argv[1], keys || arrays ? "bw,keyval" : "bw", &tasks, &files, &sizes,
                        &fsblksize, &ranks, NULL);
    int ok = sid >= 0;
    for (int task = 0; ok && task < tasks; task++)
        ok = fill_task(sid, task, keys, arrays);
    free(sizes);
    free(ranks);
    return ok && sion_close(sid) ? EXIT_SUCCESS : EXIT_FAILURE;
}
