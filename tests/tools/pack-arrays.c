/* pack-arrays CONTAINER [KIND TYPE SHAPE NAME]...
 *
 * Makes a container of three tasks for the tests of the tools. TYPE is a number from sion_array.h
 * and SHAPE is like 4x5. Byte n of each array is n modulo 251. KIND is one of:
 *   array   split over the tasks along the last dimension
 *   holed   the same without the middle task's box
 *   list    of one dimension
 *   record  no array, but NAME as a value of the middle task under the key TYPE
 * The middle task alone writes these, whose NAME is ARRAY:NAME, or :NAME for the container:
 *   attribute  with text, or with the bytes that SHAPE gives in hex
 *   member     for which SHAPE is COUNTxOFFSET
 * and this one, whose bytes are all 1:
 *   patch   a box, for which SHAPE is like 9x9,2x3,4x4: the shape, the start and the count */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <sion.h>
#include <sion_array.h>

enum { TASKS = 3, MIDDLE = 1, WORDS = 4, PERIOD = 251 };

static int write_attribute(int sid, const char *array, const char *name, int type, const char *text)
{
    unsigned char bytes[1024];
    size_t size = 0;
    if (type == SION_TYPE_TEXT)
        return sion_attr_write(sid, array, name, type, (sion_int64)strlen(text), text);
    for (; size < sizeof bytes && text[0] && text[1]; text += 2)
        bytes[size++] = strtol((char[]){text[0], text[1], 0}, NULL, 16);
    return sion_attr_write(sid, array, name, type, (sion_int64)size / SION_TYPE_SIZE(type), bytes);
}

static int write_about_array(int sid, int type, char **words)
{
    char array[64], *rest;
    int length = (int)strcspn(words[3], ":");
    const char *name = words[3] + length + 1;
    snprintf(array, sizeof array, "%.*s", length, words[3]);
    if (!strcmp(words[0], "attribute"))
        return write_attribute(sid, length ? array : NULL, name, type, words[2]);
    int count = (int)strtol(words[2], &rest, 10);
    return sion_record_member(sid, array, name, type, count, strtoul(rest + 1, NULL, 10));
}

static int write_patch(int sid, const char *name, int type, char *rest)
{
    sion_box box = {0};
    sion_int64 *rows[] = {box.shape, box.start, box.count};
    size_t size = SION_TYPE_SIZE(type);
    for (int row = 0; row < 3; row++) {
        box.ndims = 0;
        do
            rows[row][box.ndims++] = strtoll(rest, &rest, 10);
        while (*rest++ == 'x');
    }
    for (int dim = 0; dim < box.ndims; dim++)
        size *= box.count[dim];
    void *data = malloc(size + 1);
    int ok = data && sion_box_write(sid, name, type, &box, memset(data, 1, size));
    free(data);
    return ok;
}

static int write_share(int sid, int task, char **words)
{
    const char *kind = words[0], *name = words[3];
    int type = (int)strtol(words[1], NULL, 0), ndims = 0;
    if (!strcmp(kind, "record"))
        return task != MIDDLE || sion_fwrite_key(name, (uint64_t)type, strlen(name), 1, sid) == 1;
    if (!strcmp(kind, "attribute") || !strcmp(kind, "member"))
        return task != MIDDLE || write_about_array(sid, type, words);
    if (!strcmp(kind, "patch"))
        return task != MIDDLE || write_patch(sid, name, type, words[2]);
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
