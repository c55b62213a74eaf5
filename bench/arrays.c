/* Usage: arrays WAY EDGE [WORDS]
 *
 * Writes a field of EDGE^3 doubles, which the ranks hold with halos and split along its first axis,
 * and reads it back split along each axis. Prints the seconds of each, from open to close. The
 * ways:
 *
 *   box                      sion_box_write, with WORDS in the mode, and sion_coll_box_read
 *   packed                   packing by hand, around sion_array_write and sion_array_read
 *   independent, collective  parallel HDF5 */
#include "field.h"
#include "sion.h"

#include <unistd.h>

#ifdef BENCH_HDF5
#include "field_hdf5.h"
#endif

static const char *way, *words;

static int open_container(bool writes)
{
    char mode[200];
    (void)snprintf(mode, sizeof mode, writes ? "w,files=2,%s" : "r", words);
    return sion_paropen_any_mpi(FIELD_NAME, mode, MPI_COMM_WORLD);
}

static void with_boxes(const sion_box *box, double *data, bool writes)
{
    int sid = open_container(writes);
    MUST(writes ? sion_box_write(sid, "T", SION_TYPE_FLOAT64, box, data)
                : sion_coll_box_read(sid, "T", SION_TYPE_FLOAT64, box, data));
    MUST(sion_parclose(sid));
}

static void with_arrays(const sion_box *box, double *packed, bool writes)
{
    int sid = open_container(writes);
    MUST(writes ? sion_array_write(sid, "T", SION_TYPE_FLOAT64, DIMS, box->shape, box->start,
                                   box->count, packed)
                : sion_array_read(sid, "T", box->start, NULL, box->count, NULL, packed));
    MUST(sion_parclose(sid));
}

static void with_packing(const sion_box *box, double *data, bool writes)
{
    pack_by_hand(box, data, writes, with_arrays);
}

#ifdef BENCH_HDF5
static void with_hdf5(const sion_box *box, double *data, bool writes)
{
    struct hdf5_choices choices = {.is_collective = !strcmp(way, "collective")};
    transfer_hdf5(FIELD_NAME, choices, box, data, writes);
}
#endif

static void remove_field(void)
{
    bool is_container = !strcmp(way, "box") || !strcmp(way, "packed");
    MUST(is_container ? sion_remove(FIELD_NAME) : !unlink(FIELD_NAME));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MUST(argc == 3 || argc == 4);
    way = argv[1];
    words = argc == 4 ? argv[3] : "";
    field_transfer *transfer = !strcmp(way, "box")      ? with_boxes
                               : !strcmp(way, "packed") ? with_packing
                                                        : NULL;
#ifdef BENCH_HDF5
    if (!strcmp(way, "independent") || !strcmp(way, "collective"))
        transfer = with_hdf5;
#endif
    MUST(transfer);
    time_field(strtoll(argv[2], NULL, 10), transfer, remove_field);
    return MPI_Finalize() != MPI_SUCCESS;
}
