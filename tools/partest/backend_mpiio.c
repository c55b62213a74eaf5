/* MPI-IO with explicit offsets, by independent or collective calls. */
#include "backend.h"
#include "shared_file.h"

struct mpiio_file {
    struct shared_file shared;
    MPI_File handle;
};

static bool open_file(struct task *task)
{
    struct mpiio_file *file = task->state;
    if (!shared_file_prepare(&file->shared, task))
        return false;
    int access = (task->writing ? MPI_MODE_WRONLY : MPI_MODE_RDONLY) | MPI_MODE_UNIQUE_OPEN;
    int code =
        MPI_File_open(task->seating->file, task->path, access, file->shared.hints, &file->handle);
    MPI_Info_free(&file->shared.hints);
    return shared_file_check(task, "open", code);
}

/* Collective calls may report a full count past the end of the file or of the disk. */
static bool holds_all_shares(const struct task *task, const struct mpiio_file *file)
{
    MPI_Offset size;
    MPI_Barrier(task->seating->file);
    if (task->owner + 1 != job_first_task_of(task->job, task->file + 1))
        return true; /* only the last task is sure to see the end of its own writes */
    return shared_file_check(task, "get the size", MPI_File_get_size(file->handle, &size)) &&
           (size >= file->shared.size || task_fail(task, "the file ends after %lld of %lld bytes",
                                                   (long long)size, (long long)file->shared.size));
}

static bool close_file(struct task *task)
{
    struct mpiio_file *file = task->state;
    bool ok = true;
    if (task->writing && task->options->sync)
        ok = shared_file_check(task, "sync", MPI_File_sync(file->handle));
    if (task->collective)
        ok &= holds_all_shares(task, file);
    return shared_file_check(task, "close", MPI_File_close(&file->handle)) && ok;
}

static bool move_record(struct task *task, char *data, int size)
{
    struct mpiio_file *file = task->state;
    MPI_Offset position = file->shared.position;
    MPI_Status status;
    int code, moved;
    if (task->writing)
        code = (task->collective ? MPI_File_write_at_all : MPI_File_write_at)(
            file->handle, position, data, size, MPI_BYTE, &status);
    else
        code = (task->collective ? MPI_File_read_at_all : MPI_File_read_at)(
            file->handle, position, data, size, MPI_BYTE, &status);
    if (!shared_file_check(task, task->writing ? "write" : "read", code))
        return false;
    file->shared.position += size;
    /* ROMIO leaves the status of an empty call unset. */
    return size == 0 || (MPI_Get_count(&status, MPI_BYTE, &moved) == MPI_SUCCESS && moved == size);
}

static size_t transfer(struct task *task, char *data, size_t size, size_t count)
{
    size_t done = 0;
    while (done < count && move_record(task, data + done * size, (int)size))
        done++;
    return done;
}

const struct backend mpiio_backend = {
    .name = "mpiio",
    .storage = SHARED_FILES,
    .has_collective_calls = true,
    .state_size = sizeof(struct mpiio_file),
    .open = open_file,
    .close = close_file,
    .transfer = transfer,
};
