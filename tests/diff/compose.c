/* compose CONTAINER MODE TASKS FILES < SCRIPT
 *
 * Makes a container from lines like these. Values are hex, in the byte order of the host.
 *   box TASK ARRAY TYPE NDIMS SHAPE... START... COUNT... VALUES   (VALUES repeat to fill the box)
 *   list TASK ARRAY TYPE VALUES
 *   attribute TASK ARRAY NAME TYPE VALUES                         (ARRAY is - for the container)
 *   member TASK ARRAY NAME TYPE COUNT OFFSET */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <sion.h>
#include <sion_array.h>

enum { MAX_TASKS = 8 };

static char *word(void)
{
    char *text = strtok(NULL, " \n");
    if (!text)
        errx(EXIT_FAILURE, "a line is too short");
    return text;
}

static sion_int64 number(void)
{
    return strtoll(word(), NULL, 0);
}

/* Turns the hex digits into bytes, in their place. */
static size_t unhex(char *text)
{
    size_t size = strlen(text) / 2;
    for (size_t i = 0; i < size; i++)
        text[i] = (char)strtol((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
    return size;
}

static int write_box(int sid, const char *array)
{
    int type = (int)number();
    sion_box box = {.ndims = (int)number()};
    sion_int64 *rows[] = {box.shape, box.start, box.count};
    for (int row = 0; row < 3; row++)
        for (int dim = 0; dim < box.ndims; dim++)
            rows[row][dim] = number();
    char *values = word();
    size_t period = unhex(values), size = SION_TYPE_SIZE(type);
    for (int dim = 0; dim < box.ndims; dim++)
        size *= box.count[dim];
    char *data = period ? malloc(size + 1) : NULL;
    for (size_t at = 0; data && at < size; at += period)
        memcpy(data + at, values, size - at < period ? size - at : period);
    int ok = data && sion_box_write(sid, array, type, &box, data);
    free(data);
    return ok;
}

static int write_list(int sid, const char *array)
{
    int type = (int)number();
    char *values = word();
    return sion_list_write(sid, array, type, (sion_int64)unhex(values) / SION_TYPE_SIZE(type),
                           values);
}

static int write_attribute(int sid, const char *array)
{
    const char *name = word();
    int type = (int)number();
    char *values = word();
    sion_int64 count = (sion_int64)unhex(values) / SION_TYPE_SIZE(type);
    return sion_attr_write(sid, strcmp(array, "-") ? array : NULL, name, type, count, values);
}

static int write_member(int sid, const char *array)
{
    const char *name = word();
    int type = (int)number(), count = (int)number();
    return sion_record_member(sid, array, name, type, count, (size_t)number());
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(EXIT_FAILURE, "usage: compose CONTAINER MODE TASKS FILES < SCRIPT");
    sion_int64 size_array[MAX_TASKS], *sizes = size_array;
    int ntasks = (int)strtol(argv[3], NULL, 10), nfiles = (int)strtol(argv[4], NULL, 10);
    int rank_array[MAX_TASKS], *ranks = rank_array, fsblksize = 512;
    for (int task = 0; task < MAX_TASKS; task++) {
        sizes[task] = (sion_int64)10000 * ntasks;
        ranks[task] = task;
    }
    int sid = sion_open(argv[1], argv[2], &ntasks, &nfiles, &sizes, &fsblksize, &ranks, NULL);
    static char line[1 << 20];
    while (fgets(line, sizeof line, stdin)) {
        const char *kind = strtok(line, " ");
        if (!sion_seek(sid, (int)number(), SION_CURRENT_BLK, SION_CURRENT_POS) ||
            !(*kind == 'b'   ? write_box
              : *kind == 'l' ? write_list
              : *kind == 'a' ? write_attribute
                             : write_member)(sid, word()))
            return EXIT_FAILURE;
    }
    return sion_close(sid) ? EXIT_SUCCESS : EXIT_FAILURE;
}
