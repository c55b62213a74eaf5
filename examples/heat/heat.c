/* Heat spreads from a ring and a disc through a plate with cold edges. Each rank has a tile of the
 * plate, inside a halo that mirrors its neighbours. Kill the program, and start it again on another
 * number of ranks: it ends with the same bits.
 *
 *     mpicc heat.c $(sionconfig --mpi --cflags) $(sionconfig --mpi --libs) -lm -o heat
 *     mpirun -n 4 ./heat plate 100 20 keep=3 */
#include <math.h>
#include <mpi.h>
#include <sion_state.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 101, COLUMNS = 151 };
static const double DIFFUSIVITY = 0.2; /* in cells^2 per step; stable up to 0.25 */

struct tile {
    sion_box box;
    double *now, *next;
    MPI_Comm grid;
    MPI_Datatype edges[2]; /* a row and a column */
};

static int rank, ranks;

static void require(bool ok)
{
    if (ok)
        return;
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static struct tile make_tile(void)
{
    struct tile tile = {.box = {.ndims = 2, .shape = {ROWS, COLUMNS}, .memory_start = {1, 1}}};
    sion_box *box = &tile.box;
    int parts[2] = {0}, place[2];
    MPI_Dims_create(ranks, 2, parts);
    MPI_Cart_create(MPI_COMM_WORLD, 2, parts, (int[]){false, false}, false, &tile.grid);
    MPI_Cart_coords(tile.grid, rank, 2, place);
    for (int axis = 0; axis < 2; axis++) {
        require(sion_split(box->shape[axis], parts[axis], place[axis], &box->start[axis],
                           &box->count[axis]));
        box->memory_shape[axis] = box->count[axis] + 2;
    }
    MPI_Type_contiguous((int)box->count[1], MPI_DOUBLE, &tile.edges[0]);
    MPI_Type_vector((int)box->count[0], 1, (int)box->memory_shape[1], MPI_DOUBLE, &tile.edges[1]);
    MPI_Type_commit(&tile.edges[0]);
    MPI_Type_commit(&tile.edges[1]);
    tile.now = calloc(box->memory_shape[0] * box->memory_shape[1], sizeof(double));
    tile.next = calloc(box->memory_shape[0] * box->memory_shape[1], sizeof(double));
    require(tile.now && tile.next);
    return tile;
}

static void free_tile(struct tile *tile)
{
    free(tile->now);
    free(tile->next);
    MPI_Type_free(&tile->edges[0]);
    MPI_Type_free(&tile->edges[1]);
    MPI_Comm_free(&tile->grid);
}

/* Rows and columns count from the tile's corner, so -1 is in the halo. */
static double *cell(const struct tile *tile, sion_int64 row, sion_int64 column)
{
    return &tile->now[(row + 1) * tile->box.memory_shape[1] + column + 1];
}

static void heat_up(struct tile *tile)
{
    for (int i = 0; i < tile->box.count[0]; i++)
        for (int j = 0; j < tile->box.count[1]; j++) {
            double y = (double)(tile->box.start[0] + i), x = (double)(tile->box.start[1] + j);
            bool in_ring = fabs(hypot(x - 55, y - 50) - 28) < 5;
            bool in_disc = hypot(x - 115, y - 35) < 10;
            *cell(tile, i, j) = in_ring || in_disc ? 100 : 0;
        }
}

static void fill_halo(struct tile *tile)
{
    for (int axis = 0; axis < 2; axis++) {
        sion_int64 stride = axis ? 1 : tile->box.memory_shape[1];
        double *first = cell(tile, 0, 0), *last = first + (tile->box.count[axis] - 1) * stride;
        MPI_Datatype edge = tile->edges[axis];
        int before, after;
        MPI_Cart_shift(tile->grid, axis, 1, &before, &after);
        MPI_Sendrecv(first, 1, edge, before, 0, last + stride, 1, edge, after, 0, tile->grid,
                     MPI_STATUS_IGNORE);
        MPI_Sendrecv(last, 1, edge, after, 0, first - stride, 1, edge, before, 0, tile->grid,
                     MPI_STATUS_IGNORE);
    }
}

static void advance(struct tile *tile)
{
    double *now = tile->now;
    sion_int64 width = tile->box.memory_shape[1];
    fill_halo(tile);
    for (int i = 0; i < tile->box.count[0]; i++)
        for (int j = 0; j < tile->box.count[1]; j++) {
            const double *it = cell(tile, i, j);
            double around = it[-width] + it[width] + it[-1] + it[1];
            tile->next[it - now] = *it + DIFFUSIVITY * (around - 4 * *it);
        }
    tile->now = tile->next;
    tile->next = now;
}

/* Saves and restores. Each rank names the tile that it has now, whoever has saved it. */
static void state(int sid, void *context)
{
    static const char axes[] = "row column";
    struct tile *tile = context;
    sion_field(sid, "temperature", SION_TYPE_FLOAT64, &tile->box, tile->now);
    sion_expect(sid, "diffusivity", SION_TYPE_FLOAT64, 1, &DIFFUSIVITY);
    if (!sion_restoring(sid))
        sion_attr_write(sid, "temperature", "dimensions", SION_TYPE_TEXT, sizeof axes - 1, axes);
}

/* The cells' bits are added as integers, so the order of the sum makes no difference. */
static void print_result(sion_int64 step, const struct tile *tile)
{
    uint64_t bits, own = 0, sum = 0;
    for (int i = 0; i < tile->box.count[0]; i++)
        for (int j = 0; j < tile->box.count[1]; j++) {
            memcpy(&bits, cell(tile, i, j), sizeof bits);
            own += bits;
        }
    MPI_Reduce(&own, &sum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("step %lld: the plate's checksum is %016llx\n", (long long)step,
               (unsigned long long)sum);
}

/* After any failure the close fails too, and the library has said on stderr what went wrong. */
static bool run(const char *folder, const char *words, sion_int64 last)
{
    struct tile tile = make_tile();
    heat_up(&tile);

    int series = sion_series_open_mpi(folder, words, MPI_COMM_WORLD);
    sion_int64 step = 0;
    if (sion_series_restore(series, state, &tile, &step) == 1 && rank == 0)
        printf("resuming after step %lld on %d ranks\n", (long long)step, ranks);
    while (step < last) {
        advance(&tile);
        step++;
        if (sion_series_step(series, step, step == last))
            break;
    }
    bool ok = sion_series_close(series);

    if (ok)
        print_result(step, &tile);
    free_tile(&tile);
    return ok;
}

/* 0 unless the text is a number of 1 to 18 digits. */
static sion_int64 count_in(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return text[digits] || digits > 18 ? 0 : strtoll(text, NULL, 10);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool ok = (argc == 4 || argc == 5) && count_in(argv[2]) && count_in(argv[3]) && ranks <= ROWS;
    if (ok) {
        const char *more = argc == 5 ? argv[4] : "";
        char words[strlen(more) + 32];
        snprintf(words, sizeof words, "steps=%lld,%s", (long long)count_in(argv[3]), more);
        ok = run(argv[1], words, count_in(argv[2]));
    } else if (rank == 0) {
        fprintf(stderr, "usage: heat FOLDER STEPS INTERVAL [WORDS], on at most %d ranks\n", ROWS);
    }
    MPI_Finalize();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
