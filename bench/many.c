/* Writes a container of one task with many small things in it, for bench/growth.py; or reads each
 * of those things back, in the order of writing. */
#include <err.h>
#include <sion.h>
#include <sion_array.h>
#include <sion_series.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A box is a cube, and a layer of the array is a square of boxes if they fill whole layers. */
enum { SIDE = 4, ROW = 25 };

static double values[SIDE * SIDE * SIDE] = {1, 2, 3};
static bool reads;

static bool move_region(int sid, const char *name, int ndims, const sion_int64 *shape,
                        const sion_int64 *start, const sion_int64 *count)
{
    return reads
               ? sion_array_read(sid, name, start, NULL, count, NULL, values)
               : sion_array_write(sid, name, SION_TYPE_FLOAT64, ndims, shape, start, count, values);
}

static bool move_box(int sid, long number, long count)
{
    long row = count % ROW || count / ROW % ROW ? 1 : ROW, layer = row * row;
    sion_int64 shape[] = {count / layer * SIDE, row * SIDE, row * SIDE};
    sion_int64 start[] = {number / layer * SIDE, number / row % row * SIDE, number % row * SIDE};
    return move_region(sid, "a", 3, shape, start, (sion_int64[]){SIDE, SIDE, SIDE});
}

static bool move_sparse(int sid, long number, long count)
{
    return (number || reads ||
            sion_attr_write(sid, "a", "_FillValue", SION_TYPE_FLOAT64, 1, values)) &&
           move_box(sid, 2 * number, 2 * count);
}

static bool move_column(int sid, long number, long count)
{
    sion_int64 height = sizeof values / sizeof *values;
    return move_region(sid, "a", 2, (sion_int64[]){height, count}, (sion_int64[]){0, number},
                       (sion_int64[]){height, 1});
}

static bool move_array(int sid, long number, long count)
{
    char name[32];
    (void)count;
    snprintf(name, sizeof name, "a%.0ld", number);
    return reads ? move_region(sid, name, 1, NULL, &(sion_int64){0}, &(sion_int64){SIDE})
                 : sion_list_write(sid, name, SION_TYPE_FLOAT64, SIDE, values);
}

static bool move_key(int sid, long number, long count)
{
    (void)count;
    return reads ? sion_fread_key(values, (uint64_t)number, sizeof *values, SIDE, sid)
                 : sion_fwrite_key(values, (uint64_t)number, sizeof *values, SIDE, sid);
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
    bool (*move)(int sid, long number, long count);
} kinds[] = {{"boxes", move_box},
             {"sparse", move_sparse},
             {"columns", move_column},
             {"arrays", move_array},
             {"keys", move_key}};

static bool move_all(int sid, const char *name, long count, bool shuffled)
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
        ok = kinds[kind].move(sid, order[i], count);
    free(order);
    return ok;
}

static int open_container(char *path)
{
    if (reads)
        return sion_open(path, "br,keyval", NULL, NULL, NULL, NULL, NULL, NULL);
    return sion_open(path, "bw,keyval", &(int){1}, &(int){1},
                     &(sion_int64 *){&(sion_int64){1 << 20}}, &(sion_int32){0}, &(int *){&(int){0}},
                     NULL);
}

int main(int argc, char **argv)
{
    long count = argc == 6 ? strtol(argv[3], NULL, 10) : 0;
    if (count < 1)
        errx(EXIT_FAILURE,
             "usage: many PATH KIND COUNT ordered|shuffled "
             "container|series|read\nKIND is boxes, sparse, columns, arrays, keys, or "
             "cube with COUNT as its side.\nOnly a series has summaries.");
    reads = !strcmp(argv[5], "read");
    bool in_series = !strcmp(argv[5], "series");
    int series = in_series ? sion_series_open(argv[1], "") : -1;
    int sid = in_series ? sion_series_begin(series, 0) : open_container(argv[1]);
    bool ok =
        sid >= 0 && move_all(sid, argv[2], count, !strcmp(argv[4], "shuffled")) &&
        (in_series ? sion_series_end(series, sid) && sion_series_close(series) : sion_close(sid));
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
