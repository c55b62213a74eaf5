/* The field of field.h through parallel HDF5. */
#ifndef BENCH_FIELD_HDF5_H
#define BENCH_FIELD_HDF5_H

#include "field.h"

#include <hdf5.h>

struct hdf5_choices {
    bool is_collective, syncs;
};

static inline hid_t make_space(const sion_int64 *shape, const sion_int64 *start,
                               const sion_int64 *count)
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
static inline void transfer_hdf5(const char *name, struct hdf5_choices choices, const sion_box *box,
                                 double *data, bool writes)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), layout = H5Pcreate(H5P_DATASET_CREATE);
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER), type = H5T_NATIVE_DOUBLE;
    hid_t whole = make_space(box->shape, box->start, box->count);
    hid_t own = make_space(box->memory_shape, box->memory_start, box->count);
    MUST(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL) >= 0);
    MUST(H5Pset_alignment(access, 1 << 20, 1 << 20) >= 0);
    MUST(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER) >= 0);
    MUST(!choices.is_collective || H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE) >= 0);

    hid_t file = writes ? H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                        : H5Fopen(name, H5F_ACC_RDONLY, access);
    hid_t set = writes ? H5Dcreate2(file, "T", type, whole, H5P_DEFAULT, layout, H5P_DEFAULT)
                       : H5Dopen2(file, "T", H5P_DEFAULT);
    MUST((writes ? H5Dwrite(set, type, own, whole, transfer, data)
                 : H5Dread(set, type, own, whole, transfer, data)) >= 0);
    MUST(!writes || !choices.syncs || H5Fflush(file, H5F_SCOPE_GLOBAL) >= 0);
    MUST(H5Dclose(set) >= 0 && H5Fclose(file) >= 0 && H5Sclose(own) >= 0 && H5Sclose(whole) >= 0);
    MUST(H5Pclose(transfer) >= 0 && H5Pclose(layout) >= 0 && H5Pclose(access) >= 0);
}

#endif
