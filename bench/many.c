/* Writes a container of one task with many small things in it, for bench/growth.py to read. */
#include <err.h>
#include <sion.h>
#include <sion_array.h>
#include <sion_series.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A box is a cube, and a layer of the array is a square of boxes if they fill whole layers. */
enum { SIDE = 4, ROW = 25 };

static const double values[SIDE * SIDE * SIDE] = {1, 2, 3};

static bool write_box(int sid, long number, long count)
{
    long row = count % ROW || count / ROW % ROW ? 1 : ROW, layer = row * row;
    sion_int64 shape[] = {count / layer * SIDE, row * SIDE, row * SIDE};
    sion_int64 start[] = {number / layer * SIDE, number / row % row * SIDE, number % row * SIDE};
    return sion_array_write(sid, "a", SION_TYPE_FLOAT64, 3, shape, start,
                            (sion_int64[]){SIDE, SIDE, SIDE}, values);
}

static bool write_sparse(int sid, long number, long count)
{
    return (number || sion_attr_write(sid, "a", "_FillValue", SION_TYPE_FLOAT64, 1, values)) &&
           write_box(sid, 2 * number, 2 * count);
}

static bool write_column(int sid, long number, long count)
{
    sion_int64 height = sizeof values / sizeof *values;
    return sion_array_write(sid, "a", SION_TYPE_FLOAT64, 2, (sion_int64[]){height, count},
                            (sion_int64[]){0, number}, (sion_int64[]){height, 1}, values);
}

static bool write_array(int sid, long number, long count)
{
    char name[32];
    (void)count;
    snprintf(name, sizeof name, "a%.0ld", number);
    return sion_list_write(sid, name, SION_TYPE_FLOAT64, SIDE, values);
}

static bool write_key(int sid, long number, long count)
{
    (void)count;
    return sion_fwrite_key(values, (uint64_t)number, sizeof *values, SIDE, sid) == SIDE;
}

static bool write_cube(int sid, long side)
{
    sion_int64 shape[] = {side, side, side}, start[] = {0, 0, 0};
    double *zeros = calloc((size_t)(side * side * side), sizeof *zeros);
    bool ok = zeros && sion_array_write(sid, "a", SION_TYPE_FLOAT64, 3, shape, start, shape, zeros);
    free(zeros);
    return ok;
}

static const struct {
    const char *name;
    bool (*write)(int sid, long number, long count);
} kinds[] = {{"boxes", write_box},
             {"sparse", write_sparse},
             {"columns", write_column},
             {"arrays", write_array},
             {"keys", write_key}};

static bool write_all(int sid, const char *name, long count, bool shuffled)
{
    if (!strcmp(name, "cube"))
        return write_cube(sid, count);
    size_t kind = 0;
    while (strcmp(kinds[kind].name, name) != 0)
        if (++kind == sizeof kinds / sizeof *kinds)
            errx(EXIT_FAILURE, "there is no kind '%s'", name);

    long *order = calloc((size_t)count, sizeof *order);
    unsigned short seed[3] = {1};
    bool ok = order;
    for (long i = 0; ok && i < count; i++) {
        long other = shuffled ? nrand48(seed) % (i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }
    for (long i = 0; ok && i < count; i++)
        ok = kinds[kind].write(sid, order[i], count);
    free(order);
    return ok;
}

static int open_container(char *path)
{
    return sion_open(path, "bw,keyval", &(int){1}, &(int){1},
                     &(sion_int64 *){&(sion_int64){1 << 20}}, &(sion_int32){0}, &(int *){&(int){0}},
                     NULL);
}

int main(int argc, char **argv)
{
    long count = argc == 6 ? strtol(argv[3], NULL, 10) : 0;
    if (count < 1)
        errx(EXIT_FAILURE, "usage: many PATH KIND COUNT ordered|shuffled "
                           "container|series\nKIND is boxes, sparse, columns, arrays, keys, or "
                           "cube with COUNT as its side.\nOnly a series has summaries.");
    bool in_series = !strcmp(argv[5], "series");
    int series = in_series ? sion_series_open(argv[1], "") : -1;
    int sid = in_series ? sion_series_begin(series, 0) : open_container(argv[1]);
    bool ok =
        sid >= 0 && write_all(sid, argv[2], count, !strcmp(argv[4], "shuffled")) &&
        (in_series ? sion_series_end(series, sid) && sion_series_close(series) : sion_close(sid));
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
