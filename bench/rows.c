/* Usage: rows list|id|owner dense|sparse ROWS
 *
 * Prints the seconds that it takes to save so many particles of 56 bytes in a series: the first
 * time, and again after they have changed their order. Then those to restore them, on the same
 * partition and on a random new one.
 *
 *   list   one list of records; on the new partition with one hand-written MPI_Alltoallv
 *   id     a set by id, with two columns that lie in the records
 *   owner  a set by owner, with three
 *
 * The ids are all the numbers from 0 on, or are spread over 64 bits. */
#include "must.h"

#include <sion.h>
#include <stdint.h>

struct particle {
    sion_int64 id;
    double x[3], v[3];
};

static enum { LIST, BY_ID, BY_OWNER } way;
static int rank, ranks;
static int axis; /* along which the ranks share the unit cube */
static bool is_sparse;
static sion_int64 all, count, room, *ids;
static struct particle *particles;

static uint64_t scrambled(uint64_t bits)
{
    bits = (bits ^ bits >> 31) * UINT64_C(0xD6E8FEB86659FD93);
    return (bits ^ bits >> 31) * UINT64_C(0xD6E8FEB86659FD93);
}

static struct particle particle_of(sion_int64 number)
{
    uint64_t bits = scrambled(number + 1);
    return (struct particle){
        is_sparse ? (sion_int64)bits : number,
        {(double)(bits >> 44) * 0x1p-20, (double)(bits >> 24 & 0xFFFFF) * 0x1p-20},
        {(double)number}};
}

static int owner_of(const double *x)
{
    return (int)(x[axis] * ranks);
}

static void owners_of(sion_int64 rows, const void *x, int *owners, void *unused)
{
    (void)unused;
    for (sion_int64 i = 0; i < rows; i++)
        owners[i] = owner_of((const double *)x + 3 * i);
}

/* Gives this rank its particles, in an order that follows from the seed. */
static void place_particles(int seed)
{
    count = 0;
    for (sion_int64 number = 0; number < all; number++) {
        struct particle it = particle_of(number);
        if (owner_of(it.x) != rank)
            continue;
        MUST(count < room);
        sion_int64 other = (sion_int64)(scrambled(number + seed * all) >> 1) % (count + 1);
        particles[count++] = particles[other];
        particles[other] = it;
    }
    for (sion_int64 i = 0; i < count; i++)
        ids[i] = particles[i].id;
}

static void check_particles(sion_int64 expected)
{
    MUST(count == expected);
    for (sion_int64 i = 0; i < count; i++) {
        struct particle it = particle_of((sion_int64)particles[i].v[0]);
        MUST(it.id == (way == BY_ID ? ids[i] : particles[i].id) && it.x[0] == particles[i].x[0] &&
             owner_of(particles[i].x) == rank);
    }
}

static void send_to_owners(void)
{
    int sent[ranks], sent_at[ranks], next[ranks], got[ranks], got_at[ranks],
        size = sizeof *particles;
    struct particle *sorted = malloc(count * size);
    MPI_Datatype type;
    MUST(sorted);
    memset(sent, 0, sizeof sent);
    for (sion_int64 i = 0; i < count; i++)
        sent[owner_of(particles[i].x)]++;
    MPI_Alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, MPI_COMM_WORLD);
    for (int r = 0; r < ranks; r++) {
        next[r] = sent_at[r] = r ? sent_at[r - 1] + sent[r - 1] : 0;
        got_at[r] = r ? got_at[r - 1] + got[r - 1] : 0;
    }
    for (sion_int64 i = 0; i < count; i++)
        sorted[next[owner_of(particles[i].x)]++] = particles[i];
    MUST((count = got_at[ranks - 1] + got[ranks - 1]) <= room);
    MPI_Type_contiguous(size, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Alltoallv(sorted, sent, sent_at, type, particles, got, got_at, type, MPI_COMM_WORLD);
    MPI_Type_free(&type);
    free(sorted);
}

static void as_list(int sid, void *unused)
{
    int type = SION_TYPE_RECORD(sizeof *particles);
    sion_box box;
    (void)unused;
    if (!sion_restoring(sid)) {
        sion_list_write(sid, "particles", type, count, particles);
        return;
    }
    MUST(sion_box_inquire(sid, "particles", rank, &box, NULL) &&
         sion_box_read(sid, "particles", type, &box, particles));
    count = box.count[0];
    if (axis)
        send_to_owners();
}

static void as_set(int sid, void *unused)
{
    size_t size = sizeof *particles;
    (void)unused;
    if (way == BY_ID) {
        sion_rows_by_id(sid, "particles", count, count, ids);
    } else {
        count =
            sion_rows_by_owner(sid, "particles", count, "x", SION_TYPE_FLOAT64, 3, owners_of, NULL);
        MUST(count >= 0 && count <= room);
        sion_column(sid, "particles", "id", SION_TYPE_INT64, 1, &particles->id, size);
    }
    sion_column(sid, "particles", "x", SION_TYPE_FLOAT64, 3, particles->x, size);
    sion_column(sid, "particles", "v", SION_TYPE_FLOAT64, 3, particles->v, size);
}

static void time_saves(double seconds[2])
{
    int run = sion_series_open_mpi("rows", "", MPI_COMM_WORLD);
    MUST(!sion_series_restore(run, way == LIST ? as_list : as_set, NULL, NULL));
    for (int step = 0; step < 2; step++) {
        place_particles(step);
        double start = time_together();
        MUST(sion_series_step(run, step, true) == 1);
        seconds[step] = time_together() - start;
    }
    MUST(sion_series_close(run));
}

static double time_restore(void)
{
    place_particles(1 + axis);
    sion_int64 expected = count;
    memset(particles, 0, room * sizeof *particles);
    double start = time_together();
    int run = sion_series_open_mpi("rows", "", MPI_COMM_WORLD);
    MUST(sion_series_restore(run, way == LIST ? as_list : as_set, NULL, NULL) == 1 &&
         sion_series_close(run));
    double seconds = time_together() - start;
    check_particles(expected);
    return seconds;
}

int main(int argc, char **argv)
{
    double seconds[4];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MUST(argc == 4 && (all = strtoll(argv[3], NULL, 10)) > 0);
    way = !strcmp(argv[1], "list") ? LIST : !strcmp(argv[1], "id") ? BY_ID : BY_OWNER;
    is_sparse = !strcmp(argv[2], "sparse");
    room = all / ranks * 11 / 10 + 1000;
    MUST((particles = calloc(room, sizeof *particles)) && (ids = calloc(room, sizeof *ids)));
    time_saves(seconds);
    for (axis = 0; axis < 2; axis++)
        seconds[2 + axis] = time_restore();
    if (!rank)
        printf("%.6f %.6f %.6f %.6f\n", seconds[0], seconds[1], seconds[2], seconds[3]);
    MPI_Finalize();
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
