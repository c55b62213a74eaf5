/* Usage: arrays plain|array|independent|collective PLANES
 *
 * Writes a field of PLANES x 512 x 512 doubles, split over the ranks along its first axis, and
 * reads it back split along each of the others. Prints the seconds of each, from open to close.
 * The last two ways are HDF5's; `plain` is sion_fwrite, and only writes. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef BENCH_HDF5
#include <hdf5.h>
#endif

#include "sion.h"
#include "sion_array.h"

enum { DIMS = 3, EDGE = 512 };

#define MUST(condition) ((condition) ? (void)0 : give_up(#condition))

struct share {
    sion_int64 shape[DIMS], start[DIMS], count[DIMS], elements;
    double *data;
};

static const char file_name[] = "field";
static const char *way;
static int rank, ranks;

static _Noreturn void give_up(const char *what)
{
    (void)fprintf(stderr, "arrays: not true: %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static bool way_is(const char *name)
{
    return strcmp(way, name) == 0;
}

static void with_libsion(const struct share *it, bool writes)
{
    if (!writes) {
        int sid = sion_paropen_any_mpi(file_name, "br", MPI_COMM_WORLD);
        MUST(sion_array_read(sid, "T", it->start, NULL, it->count, NULL, it->data));
        MUST(sion_parclose(sid));
        return;
    }
    int nfiles = 1, number = rank;
    sion_int32 block = -1;
    sion_int64 chunk = it->elements * (sion_int64)sizeof(double) + 4096; /* and the description */
    MPI_Comm local = MPI_COMM_WORLD;
    int sid = sion_paropen_mpi(file_name, way_is("plain") ? "bw" : "bw,keyval=inline", &nfiles,
                               MPI_COMM_WORLD, &local, &chunk, &block, &number, NULL, NULL);
    if (way_is("plain"))
        MUST(sion_fwrite(it->data, sizeof(double), (size_t)it->elements, sid));
    else
        MUST(sion_array_write(sid, "T", SION_TYPE_FLOAT64, DIMS, it->shape, it->start, it->count,
                              it->data));
    MUST(sion_parclose_mpi(sid));
}

#ifdef BENCH_HDF5
/* A contiguous, aligned dataset that is never filled. The memory space has the shape of the
 * selection, which keeps HDF5 on its fast path. */
static void with_hdf5(const struct share *it, bool writes)
{
    hsize_t shape[DIMS], start[DIMS], count[DIMS];
    for (int d = 0; d < DIMS; d++) {
        shape[d] = (hsize_t)it->shape[d];
        start[d] = (hsize_t)it->start[d];
        count[d] = (hsize_t)it->count[d];
    }
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), layout = H5Pcreate(H5P_DATASET_CREATE);
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER), type = H5T_NATIVE_DOUBLE;
    hid_t whole = H5Screate_simple(DIMS, shape, NULL), own = H5Screate_simple(DIMS, count, NULL);
    MUST(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL) >= 0);
    MUST(H5Pset_alignment(access, 1 << 20, 1 << 20) >= 0);
    MUST(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER) >= 0);
    MUST(!way_is("collective") || H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE) >= 0);
    MUST(H5Sselect_hyperslab(whole, H5S_SELECT_SET, start, NULL, count, NULL) >= 0);

    hid_t file = writes ? H5Fcreate(file_name, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                        : H5Fopen(file_name, H5F_ACC_RDONLY, access);
    hid_t set = writes ? H5Dcreate2(file, "T", type, whole, H5P_DEFAULT, layout, H5P_DEFAULT)
                       : H5Dopen2(file, "T", H5P_DEFAULT);
    MUST((writes ? H5Dwrite(set, type, own, whole, transfer, it->data)
                 : H5Dread(set, type, own, whole, transfer, it->data)) >= 0);
    MUST(H5Dclose(set) >= 0 && H5Fclose(file) >= 0 && H5Sclose(own) >= 0 && H5Sclose(whole) >= 0);
    MUST(H5Pclose(transfer) >= 0 && H5Pclose(layout) >= 0 && H5Pclose(access) >= 0);
}
#endif

/* Each element holds its index in the whole field. */
static double value_at(const struct share *it, sion_int64 index)
{
    sion_int64 row = index / it->count[2];
    sion_int64 plane = it->start[0] + row / it->count[1], line = it->start[1] + row % it->count[1];
    return (double)((plane * EDGE + line) * EDGE + it->start[2] + index % it->count[2]);
}

static double seconds_along(int axis, sion_int64 planes,
                            void (*transfer)(const struct share *, bool writes))
{
    bool writes = axis == 0;
    struct share it = {.shape = {planes, EDGE, EDGE}, .count = {planes, EDGE, EDGE}};
    MUST(sion_split(it.shape[axis], ranks, rank, &it.start[axis], &it.count[axis]));
    it.elements = it.count[0] * it.count[1] * it.count[2];
    MUST(it.data = malloc((size_t)it.elements * sizeof(double)));
    for (sion_int64 i = 0; i < it.elements; i++)
        it.data[i] = writes ? value_at(&it, i) : -1;

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    transfer(&it, writes);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - start;

    for (sion_int64 i = 0; !writes && i < it.elements; i++)
        MUST(it.data[i] == value_at(&it, i));
    free(it.data);
    return seconds;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MUST(argc == 3);
    way = argv[1];
    sion_int64 planes = strtoll(argv[2], NULL, 10);
    void (*transfer)(const struct share *, bool) = NULL;
    if (way_is("plain") || way_is("array"))
        transfer = with_libsion;
#ifdef BENCH_HDF5
    if (way_is("independent") || way_is("collective"))
        transfer = with_hdf5;
#endif
    MUST(transfer && planes >= ranks && planes <= 1 << 20);

    /* The first pass loads libraries and touches fresh memory, so the second counts. */
    for (int pass = 0; pass < 2; pass++) {
        for (int axis = 0; axis < (way_is("plain") ? 1 : DIMS); axis++) {
            double seconds = seconds_along(axis, planes, transfer);
            MUST(rank != 0 || pass == 0 || printf("%.9f\n", seconds) > 0);
        }
        MUST(rank != 0 || unlink(file_name) == 0);
    }
    return MPI_Finalize() != MPI_SUCCESS;
}
