/* Usage: solver WAY EDGE STEPS CYCLES [WORDS]
 *
 * A solver on the field of arrays.c writes a checkpoint every STEPS steps, into a new folder in the
 * working folder, and keeps two. The ways:
 *
 *   series                   a series, with WORDS in the mode
 *   server                   the same, with the last rank as a server; WORDS need `background`
 *   files                    a synced file per process, halos included
 *   independent, collective  parallel HDF5, synced
 *   copy                     no file, but one copy into memory that is used again
 *
 * It prints milliseconds on the slowest rank, for each of CYCLES checkpoints of the steady state:
 *
 *   standstill     all the time in the way's calls
 *   due            the part of that in sion_series_due
 *   cycle          the checkpoint and the steps after it
 *   alone          as many steps without a checkpoint, twice before the run and twice after it
 *   lost           the difference of those two
 *
 * and then:
 *
 *   first          the standstill of a run's very first checkpoint
 *   restart        a cold restart from the steady state
 *   first-restart  a cold restart from the very first checkpoint */
#include "solver.h"
#include "sion.h"
#include "sion_series.h"

#ifdef BENCH_HDF5
#include "field_hdf5.h"
#endif

static const char *way_name, *words;
static int series;

static void open_series(struct solver *solver)
{
    char mode[4096];
    /* With `every`, sion_series_due has its usual work to do. */
    (void)snprintf(mode, sizeof mode, "keep=%d,every=24h,%s", KEEP, words);
    MUST((series = sion_series_open_mpi(solver->folder, mode, solver->comm)) >= 0);
}

static void save_series(struct solver *solver, int number)
{
    int sid = sion_series_begin(series, number);
    sion_box_write(sid, "T", SION_TYPE_FLOAT64, &solver->box, solver->data);
    MUST(sion_series_end(series, sid));
}

static void attend_series(void)
{
    MUST(sion_series_due(series) == SION_DUE_NOT);
}

static void close_series(struct solver *solver)
{
    (void)solver;
    MUST(sion_series_close(series));
}

static void restore_series(struct solver *solver, int number)
{
    int sid;
    sion_int64 step;
    open_series(solver);
    do {
        MUST((sid = sion_series_restart(series, &step)) >= 0 && step == number);
        sion_coll_box_read(sid, "T", SION_TYPE_FLOAT64, &solver->box, solver->data);
    } while (!sion_series_end(series, sid));
    close_series(solver);
}

static void name_own_file(const struct solver *solver, int number, char *name)
{
    MUST(snprintf(name, NAME_SIZE, "%s/%d.%d", solver->folder, number, solver->rank) < NAME_SIZE);
}

static void transfer_own_file(struct solver *solver, int number, bool writes)
{
    char name[NAME_SIZE], *next = (char *)solver->data;
    const sion_int64 *shape = solver->box.memory_shape;
    size_t left = shape[0] * shape[1] * shape[2] * sizeof *solver->data;
    name_own_file(solver, number, name);
    int fd = open(name, writes ? O_WRONLY | O_CREAT | O_EXCL : O_RDONLY, 0666);
    MUST(fd >= 0);
    while (left > 0) {
        ssize_t moved = writes ? write(fd, next, left) : read(fd, next, left);
        MUST(moved > 0);
        next += moved;
        left -= moved;
    }
    MUST((!writes || !fsync(fd)) && !close(fd));
}

static void save_files(struct solver *solver, int number)
{
    char old[NAME_SIZE];
    transfer_own_file(solver, number, true);
    MPI_Barrier(solver->comm);
    name_own_file(solver, number - KEEP, old);
    MUST(number < KEEP || !unlink(old));
}

static void restore_files(struct solver *solver, int number)
{
    transfer_own_file(solver, number, false);
}

static void save_copy(struct solver *solver, int number)
{
    static double *copy;
    const sion_int64 *count = solver->box.count;
    (void)number;
    MUST(copy || (copy = malloc(count[0] * count[1] * count[2] * sizeof *copy)));
    copy_rows(&solver->box, solver->data, copy, true);
}

#ifdef BENCH_HDF5
static void with_hdf5(struct solver *solver, int number, bool writes)
{
    char name[NAME_SIZE];
    struct hdf5_choices choices = {.is_collective = !strcmp(way_name, "collective"), .syncs = true};
    name_checkpoint(solver, number, name);
    transfer_hdf5(name, choices, &solver->box, solver->data, writes);
}

static void save_hdf5(struct solver *solver, int number)
{
    with_hdf5(solver, number, true);
    prune(solver, number);
}

static void restore_hdf5(struct solver *solver, int number)
{
    with_hdf5(solver, number, false);
}
#endif

static const struct {
    const char *name;
    struct way way;
} ways[] = {
    {"series", {open_series, save_series, attend_series, close_series, restore_series}},
    {"server", {open_series, save_series, attend_series, close_series, restore_series}},
    {"files", {.save = save_files, .restore = restore_files}},
    {"copy", {.save = save_copy}},
#ifdef BENCH_HDF5
    {"independent", {.save = save_hdf5, .restore = restore_hdf5}},
    {"collective", {.save = save_hdf5, .restore = restore_hdf5}},
#endif
};

int main(int argc, char **argv)
{
    const struct way *way = NULL;
    MPI_Comm compute = MPI_COMM_WORLD;
    MPI_Init(&argc, &argv);
    MUST(argc == 5 || argc == 6);
    way_name = argv[1];
    words = argc == 6 ? argv[5] : "";
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (!strcmp(way_name, ways[i].name))
            way = &ways[i].way;
    MUST(way);

    bool has_server = !strcmp(way_name, "server");
    MUST(!has_server || sion_servers_start_mpi(MPI_COMM_WORLD, 1, &compute));
    if (compute != MPI_COMM_NULL) {
        time_solver(compute, way, argv + 2);
        MUST(!has_server || sion_servers_stop_mpi(&compute));
    }
    return MPI_Finalize() != MPI_SUCCESS;
}
