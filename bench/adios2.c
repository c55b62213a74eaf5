/* Usage: adios2 WAY EDGE [STEPS CYCLES sync|async]
 *
 * The field of arrays.c through ADIOS2's BP5, in two files. The halos are skipped by a memory
 * `selection`, or the field is `packed` by hand. It is compiled by run.py, against the MPI that
 * ADIOS2 came with.
 *
 * With STEPS it is the solver of solver.c. A checkpoint is then synced, or is written with
 * AsyncWrite, closed when the next is due, and never synced. */
#define ADIOS2_USE_MPI 1
#include <adios2_c.h>

#include "solver.h"

static bool packs, is_async;
static adios2_adios *adios;
static adios2_io *io;
static adios2_engine *engine;

static void start_adios2(void)
{
    adios = adios2_init_mpi(MPI_COMM_WORLD);
    io = adios2_declare_io(adios, "bench");
    MUST(!adios2_set_engine(io, "BP5") && !adios2_set_parameter(io, "NumAggregators", "2"));
    MUST(!adios2_set_parameter(io, "StatsLevel", "0"));
    MUST(!is_async || !adios2_set_parameter(io, "AsyncWrite", "true"));
}

static void open_engine(const char *name, bool writes)
{
    MUST(engine = adios2_open(io, name, writes ? adios2_mode_write : adios2_mode_readRandomAccess));
}

static void put_or_get(const sion_box *box, double *data, bool writes)
{
    size_t shape[DIMS], start[DIMS], count[DIMS], memory_shape[DIMS], memory_start[DIMS];
    for (int d = 0; d < DIMS; d++) {
        shape[d] = box->shape[d];
        start[d] = box->start[d];
        count[d] = box->count[d];
        memory_shape[d] = box->memory_shape[d];
        memory_start[d] = box->memory_start[d];
    }
    adios2_variable *field = adios2_inquire_variable(io, "T");
    if (!field && writes)
        field = adios2_define_variable(io, "T", adios2_type_double, DIMS, shape, start, count,
                                       adios2_constant_dims_false);
    MUST(field && !adios2_set_selection(field, DIMS, start, count));
    MUST(packs || !adios2_set_memory_selection(field, DIMS, memory_start, memory_shape));
    MUST(writes ? !adios2_put(engine, field, data, adios2_mode_deferred)
                : !adios2_get(engine, field, data, adios2_mode_deferred));
}

static const char *field_name = FIELD_NAME;

static void with_adios2(const sion_box *box, double *data, bool writes)
{
    start_adios2();
    open_engine(field_name, writes);
    put_or_get(box, data, writes);
    MUST(!adios2_close(engine) && !adios2_finalize(adios));
}

static void with_packing(const sion_box *box, double *data, bool writes)
{
    pack_by_hand(box, data, writes, with_adios2);
}

static void remove_field(void)
{
    remove_tree(FIELD_NAME);
}

static int unfinished = -1; /* the checkpoint that the engine has open */

static void open_run(struct solver *solver)
{
    (void)solver;
    start_adios2();
}

static int sync_entry(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    int fd = open(path, O_RDONLY);
    MUST(fd >= 0 && !fsync(fd) && !close(fd));
    return 0;
}

/* ADIOS2 does not sync, so each rank syncs the data that it wrote, and then rank 0 the rest. */
static void sync_checkpoint(const struct solver *solver, int number)
{
    char name[NAME_SIZE], data[2 * NAME_SIZE];
    name_checkpoint(solver, number, name);
    (void)snprintf(data, sizeof data, "%s/data.%d", name, solver->rank);
    sync_entry(data, NULL, FTW_F, NULL);
    MPI_Barrier(solver->comm);
    MUST(solver->rank != 0 || !nftw(name, sync_entry, 4, FTW_PHYS));
}

static void finish_checkpoint(struct solver *solver)
{
    if (unfinished < 0)
        return;
    MUST(!adios2_close(engine));
    if (!is_async)
        sync_checkpoint(solver, unfinished);
    prune(solver, unfinished);
    unfinished = -1;
}

static void save(struct solver *solver, int number)
{
    char name[NAME_SIZE];
    adios2_step_status status;
    finish_checkpoint(solver);
    name_checkpoint(solver, number, name);
    open_engine(name, true);
    MUST(!adios2_begin_step(engine, adios2_step_mode_append, -1, &status));
    if (packs)
        pack_by_hand(&solver->box, solver->data, true, put_or_get);
    else
        put_or_get(&solver->box, solver->data, true);
    MUST(!adios2_end_step(engine));
    unfinished = number;
    if (!is_async)
        finish_checkpoint(solver);
}

static void close_run(struct solver *solver)
{
    finish_checkpoint(solver);
    MUST(!adios2_finalize(adios));
}

static void restore(struct solver *solver, int number)
{
    static char name[NAME_SIZE];
    name_checkpoint(solver, number, name);
    field_name = name;
    (packs ? with_packing : with_adios2)(&solver->box, solver->data, false);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MUST(argc == 3 || argc == 6);
    packs = !strcmp(argv[1], "packed");
    is_async = argc == 6 && !strcmp(argv[5], "async");
    if (argc == 6)
        time_solver(MPI_COMM_WORLD, &(struct way){open_run, save, NULL, close_run, restore},
                    argv + 2);
    else
        time_field(strtoll(argv[2], NULL, 10), packs ? with_packing : with_adios2, remove_field);
    return MPI_Finalize() != MPI_SUCCESS;
}
