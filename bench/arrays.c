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
#include <hdf5.h>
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
static hid_t make_space(const sion_int64 *shape, const sion_int64 *start, const sion_int64 *count)
{
    hsize_t rows[3][DIMS];
    for (int d = 0; d < DIMS; d++) {
        rows[0][d] = shape[d];
        rows[1][d] = start[d];
        rows[2][d] = count[d];
    }
    hid_t space = H5Screate_simple(DIMS, rows[0], NULL);
    MUST(H5Sselect_hyperslab(space, H5S_SELECT_SET, rows[1], NULL, rows[2], NULL) >= 0);
    return space;
}

/* A contiguous, aligned dataset that is never filled. */
static void with_hdf5(const sion_box *box, double *data, bool writes)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), layout = H5Pcreate(H5P_DATASET_CREATE);
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER), type = H5T_NATIVE_DOUBLE;
    hid_t whole = make_space(box->shape, box->start, box->count);
    hid_t own = make_space(box->memory_shape, box->memory_start, box->count);
    MUST(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL) >= 0);
    MUST(H5Pset_alignment(access, 1 << 20, 1 << 20) >= 0);
    MUST(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER) >= 0);
    MUST(strcmp(way, "collective") != 0 || H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE) >= 0);

    hid_t file = writes ? H5Fcreate(FIELD_NAME, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                        : H5Fopen(FIELD_NAME, H5F_ACC_RDONLY, access);
    hid_t set = writes ? H5Dcreate2(file, "T", type, whole, H5P_DEFAULT, layout, H5P_DEFAULT)
                       : H5Dopen2(file, "T", H5P_DEFAULT);
    MUST((writes ? H5Dwrite(set, type, own, whole, transfer, data)
                 : H5Dread(set, type, own, whole, transfer, data)) >= 0);
    MUST(H5Dclose(set) >= 0 && H5Fclose(file) >= 0 && H5Sclose(own) >= 0 && H5Sclose(whole) >= 0);
    MUST(H5Pclose(transfer) >= 0 && H5Pclose(layout) >= 0 && H5Pclose(access) >= 0);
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
