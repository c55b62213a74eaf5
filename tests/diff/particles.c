/* particles SERIES ROWS SEED [ID]
 *
 * Saves a set with 56 bytes in each row, in an order that the seed shuffles. The row with the ID
 * has moved. */
#include <err.h>
#include <stdlib.h>

#include <sion_state.h>

struct particle {
    sion_int64 id;
    double x[3], v[3];
};

struct particles {
    sion_int64 count;
    struct particle *all;
};

static void describe(int sid, void *context)
{
    struct particles *it = context;
    sion_rows_by_owner(sid, "p", it->count, NULL, 0, 0, NULL, NULL);
    sion_column(sid, "p", "id", SION_TYPE_INT64, 1, &it->all->id, sizeof *it->all);
    sion_column(sid, "p", "x", SION_TYPE_FLOAT64, 3, it->all->x, sizeof *it->all);
    sion_column(sid, "p", "v", SION_TYPE_FLOAT64, 3, it->all->v, sizeof *it->all);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        errx(EXIT_FAILURE, "usage: particles SERIES ROWS SEED [ID]");
    struct particles it = {.count = strtoll(argv[2], NULL, 10)};
    sion_int64 moved = argc > 4 ? strtoll(argv[4], NULL, 10) : -1, step;
    if (!(it.all = calloc((size_t)it.count + 1, sizeof *it.all)))
        err(EXIT_FAILURE, "%s", argv[1]);
    srandom((unsigned)strtoul(argv[3], NULL, 10));
    for (sion_int64 id = 0; id < it.count; id++) {
        sion_int64 place = random() % (id + 1);
        double x = (double)id;
        it.all[id] = it.all[place];
        it.all[place] = (struct particle){id, {x, x + (id == moved), -x}, {1, 2, x}};
    }
    int series = sion_series_open(argv[1], "");
    sion_series_restore(series, describe, &it, &step);
    sion_series_step(series, 1, 1);
    free(it.all);
    return !sion_series_close(series);
}
