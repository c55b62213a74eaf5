/* Usage: adios2 WAY EDGE
 *
 * The field of arrays.c through ADIOS2's BP5, in two files. The halos are skipped by a memory
 * `selection`, or the field is `packed` by hand. It is compiled by run.py, against the MPI that
 * ADIOS2 came with. */
#define ADIOS2_USE_MPI 1
#include <adios2_c.h>
#include <ftw.h>

#include "field.h"

static bool packs;

static void with_adios2(const sion_box *box, double *data, bool writes)
{
    size_t shape[DIMS], start[DIMS], count[DIMS], memory_shape[DIMS], memory_start[DIMS];
    for (int d = 0; d < DIMS; d++) {
        shape[d] = box->shape[d];
        start[d] = box->start[d];
        count[d] = box->count[d];
        memory_shape[d] = box->memory_shape[d];
        memory_start[d] = box->memory_start[d];
    }
    adios2_adios *adios = adios2_init_mpi(MPI_COMM_WORLD);
    adios2_io *io = adios2_declare_io(adios, "bench");
    MUST(!adios2_set_engine(io, "BP5") && !adios2_set_parameter(io, "NumAggregators", "2"));
    MUST(!adios2_set_parameter(io, "StatsLevel", "0"));
    adios2_engine *engine =
        adios2_open(io, FIELD_NAME, writes ? adios2_mode_write : adios2_mode_readRandomAccess);
    adios2_variable *field = writes
                                 ? adios2_define_variable(io, "T", adios2_type_double, DIMS, shape,
                                                          start, count, adios2_constant_dims_false)
                                 : adios2_inquire_variable(io, "T");
    MUST(engine && field && !adios2_set_selection(field, DIMS, start, count));
    MUST(packs || !adios2_set_memory_selection(field, DIMS, memory_start, memory_shape));
    MUST(writes ? !adios2_put(engine, field, data, adios2_mode_deferred)
                : !adios2_get(engine, field, data, adios2_mode_deferred));
    MUST(!adios2_close(engine) && !adios2_finalize(adios));
}

static void with_packing(const sion_box *box, double *data, bool writes)
{
    pack_by_hand(box, data, writes, with_adios2);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    return remove(path);
}

static void remove_field(void)
{
    MUST(!nftw(FIELD_NAME, remove_entry, 4, FTW_DEPTH | FTW_PHYS));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MUST(argc == 3);
    packs = !strcmp(argv[1], "packed");
    time_field(strtoll(argv[2], NULL, 10), packs ? with_packing : with_adios2, remove_field);
    return MPI_Finalize() != MPI_SUCCESS;
}
