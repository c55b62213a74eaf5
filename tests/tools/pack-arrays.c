/* pack-arrays CONTAINER [KIND TYPE SHAPE NAME]...
 *
 * Makes a container of three tasks for the tests of the tools. TYPE is a number from sion_array.h
 * and SHAPE is like 4x5. Byte n of each array is n modulo 251. KIND is one of:
 *   array   split over the tasks along the last dimension
 *   holed   the same without the middle task's box
 *   list    of one dimension
 *   record  no array, but NAME as a value of the middle task under the key TYPE */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <sion.h>
#include <sion_array.h>

enum { TASKS = 3, MIDDLE = 1, WORDS = 4, PERIOD = 251 };

static int write_share(int sid, int task, char **words)
{
    const char *kind = words[0], *name = words[3];
    int type = (int)strtol(words[1], NULL, 0), ndims = 0;
    if (!strcmp(kind, "record"))
        return task != MIDDLE || sion_fwrite_key(name, (uint64_t)type, strlen(name), 1, sid) == 1;
    if (!strcmp(kind, "holed") && task == MIDDLE)
        return 1;

    sion_int64 shape[SION_MAX_DIMS], start[SION_MAX_DIMS] = {0}, count[SION_MAX_DIMS], rows = 1;
    char *rest = words[2];
    do {
        rows *= ndims ? shape[ndims - 1] : 1;
        count[ndims] = shape[ndims] = strtoll(rest, &rest, 10);
    } while (++ndims < SION_MAX_DIMS && *rest++);
    int last = ndims - 1;
    sion_split(shape[last], TASKS, task, &start[last], &count[last]);

    sion_int64 size = SION_TYPE_SIZE(type), run = count[last] * size;
    unsigned char *data = malloc((size_t)(rows * run) + 1);
    if (!data)
        return 0;
    for (sion_int64 row = 0; row < rows; row++)
        for (sion_int64 i = 0; i < run; i++)
            data[row * run + i] = ((row * shape[last] + start[last]) * size + i) % PERIOD;
    int ok = !strcmp(kind, "list")
                 ? sion_list_write(sid, name, type, count[0], data)
                 : sion_array_write(sid, name, type, ndims, shape, start, count, data);
    free(data);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc % WORDS != 2)
        errx(EXIT_FAILURE, "usage: pack-arrays CONTAINER [KIND TYPE SHAPE NAME]...");
    sion_int64 *sizes = (sion_int64[TASKS]){100000, 100000, 100000};
    int *ranks = (int[TASKS]){2, 0, 1}; /* lists go by these, not by position */
    int ntasks = TASKS, nfiles = 2, fsblksize = 512;
    int sid = sion_open(argv[1], "bw,keyval", &ntasks, &nfiles, &sizes, &fsblksize, &ranks, NULL);
    for (int position = 0; position < TASKS; position++) {
        if (!sion_seek(sid, position, SION_CURRENT_BLK, SION_CURRENT_POS))
            return EXIT_FAILURE;
        for (int word = 2; word < argc; word += WORDS)
            if (!write_share(sid, ranks[position], argv + word))
                errx(EXIT_FAILURE, "cannot write %s", argv[word + 3]);
    }
    return sion_close(sid) ? EXIT_SUCCESS : EXIT_FAILURE;
}
