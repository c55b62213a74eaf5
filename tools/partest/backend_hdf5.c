/* Parallel HDF5: each file holds one dataset of bytes, in which a record is a hyperslab.
 *
 * It is set up for speed: contiguous, aligned to the block size, never filled, and with metadata
 * moved collectively. */
#include <hdf5.h>
#include <stdlib.h>

#include "backend.h"
#include "shared_file.h"

#define DATASET "data"

struct hdf5_file {
    struct shared_file shared;
    hid_t file, dataset, file_space, record_space, transfer;
    hsize_t record_size; /* the extent of record_space */
};

/* MPI's error handlers take no context. */
static const struct task *current_task;

static void give_up(MPI_File *file, int *code, ...)
{
    (void)file;
    shared_file_check(current_task, "go on", *code);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* When MPI-IO fails under HDF5 on some ranks only, they wait for each other for ever. */
static void end_job_on_io_error(const struct task *task)
{
    MPI_Errhandler handler;
    current_task = task;
    MPI_File_create_errhandler(give_up, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    /* Not freed: in MPICH 4.0, closing a file that inherited the handler drops our reference. */
}

static herr_t print_entry(unsigned depth, const H5E_error2_t *entry, void *task)
{
    if (depth == 0)
        task_fail(task, "HDF5: %s", entry->desc);
    return 0;
}

/* The innermost entry has the cause. HDF5's own report would print the file's name unescaped. */
static herr_t print_cause(hid_t stack, void *task)
{
    return H5Ewalk2(stack, H5E_WALK_UPWARD, print_entry, task);
}

/* Closes an object of any kind, if it was ever made. */
static bool release(hid_t id)
{
    return id <= 0 || H5Idec_ref(id) >= 0;
}

static bool set_access(hid_t access, const struct task *task, MPI_Info hints)
{
    hsize_t alignment = task->options->block_size > 0 ? (hsize_t)task->options->block_size : 4096;
    return H5Pset_fapl_mpio(access, task->seating->file, hints) >= 0 &&
           H5Pset_alignment(access, alignment, alignment) >= 0 &&
           H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST) >= 0 &&
           H5Pset_all_coll_metadata_ops(access, true) >= 0 &&
           H5Pset_coll_metadata_write(access, true) >= 0;
}

static bool create_dataset(struct hdf5_file *h5, const char *path, hid_t access)
{
    hsize_t size = (hsize_t)h5->shared.size;
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    bool ok = H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER) >= 0 &&
              (h5->file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access)) >= 0 &&
              (h5->file_space = H5Screate_simple(1, &size, NULL)) >= 0 &&
              (h5->dataset = H5Dcreate2(h5->file, DATASET, H5T_NATIVE_UCHAR, h5->file_space,
                                        H5P_DEFAULT, creation, H5P_DEFAULT)) >= 0;
    return release(creation) && ok;
}

static bool open_dataset(struct hdf5_file *h5, const char *path, hid_t access)
{
    return (h5->file = H5Fopen(path, H5F_ACC_RDONLY, access)) >= 0 &&
           (h5->dataset = H5Dopen2(h5->file, DATASET, H5P_DEFAULT)) >= 0 &&
           (h5->file_space = H5Dget_space(h5->dataset)) >= 0;
}

/* Checked here, because a collective read that fails on one task leaves the others waiting. */
static bool holds_all_shares(const struct task *task, const struct hdf5_file *h5)
{
    return (H5Sget_simple_extent_ndims(h5->file_space) == 1 &&
            H5Sget_simple_extent_npoints(h5->file_space) >= h5->shared.size) ||
           task_fail(task, "the dataset is not a row of %lld bytes", (long long)h5->shared.size);
}

static bool release_all(const struct hdf5_file *h5)
{
    const hid_t ids[] = {h5->transfer, h5->record_space, h5->file_space, h5->dataset, h5->file};
    bool ok = true;
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        ok &= release(ids[i]);
    /* The handler must not outlive its task. */
    return H5Eset_auto2(H5E_DEFAULT, NULL, NULL) >= 0 && ok;
}

static bool open_file(struct task *task)
{
    struct hdf5_file *h5 = task->state;
    if (!shared_file_prepare(&h5->shared, task))
        return false;
    end_job_on_io_error(task);
    H5FD_mpio_xfer_t calls = task->collective ? H5FD_MPIO_COLLECTIVE : H5FD_MPIO_INDEPENDENT;
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    bool ok = H5Eset_auto2(H5E_DEFAULT, print_cause, task) >= 0 &&
              set_access(access, task, h5->shared.hints) &&
              (task->writing ? create_dataset : open_dataset)(h5, task->path, access) &&
              holds_all_shares(task, h5) &&
              (h5->record_space = H5Screate_simple(1, &h5->record_size, NULL)) >= 0 &&
              (h5->transfer = H5Pcreate(H5P_DATASET_XFER)) >= 0 &&
              H5Pset_dxpl_mpio(h5->transfer, calls) >= 0;
    ok &= release(access);
    MPI_Info_free(&h5->shared.hints);
    if (task_agree(task, task->seating->file, ok))
        return true;
    release_all(h5);
    return false;
}

static bool close_file(struct task *task)
{
    const struct hdf5_file *h5 = task->state;
    bool durable = task->writing && task->options->sync;
    bool ok = !durable || H5Fflush(h5->file, H5F_SCOPE_LOCAL) >= 0; /* ends in MPI_File_sync */
    return release_all(h5) && ok;
}

static bool select_record(struct hdf5_file *h5, hsize_t size)
{
    if (size != h5->record_size && H5Sset_extent_simple(h5->record_space, 1, &size, NULL) < 0)
        return false;
    h5->record_size = size;
    hsize_t start = (hsize_t)h5->shared.position;
    hsize_t once = 1;
    h5->shared.position += (int64_t)size;
    if (size == 0)
        return H5Sselect_none(h5->file_space) >= 0;
    return H5Sselect_hyperslab(h5->file_space, H5S_SELECT_SET, &start, NULL, &once, &size) >= 0;
}

static bool move_record(struct hdf5_file *h5, bool writing, char *data)
{
    hid_t type = H5T_NATIVE_UCHAR;
    hid_t here = h5->record_space, there = h5->file_space;
    return (writing ? H5Dwrite(h5->dataset, type, here, there, h5->transfer, data)
                    : H5Dread(h5->dataset, type, here, there, h5->transfer, data)) >= 0;
}

static size_t transfer(struct task *task, char *data, size_t size, size_t count)
{
    size_t done = 0;
    while (done < count && select_record(task->state, size) &&
           move_record(task->state, task->writing, data + done * size))
        done++;
    return done;
}

const struct backend hdf5_backend = {
    .name = "hdf5",
    .storage = SHARED_FILES,
    .has_collective_calls = true,
    .state_size = sizeof(struct hdf5_file),
    .open = open_file,
    .close = close_file,
    .transfer = transfer,
};
