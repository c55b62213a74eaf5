/* Gets a file ready for MPI_File_open, and explains the errors of MPI-IO. */
#include "shared_file.h"

#include <fcntl.h>
#include <unistd.h>

bool shared_file_check(const struct task *task, const char *action, int code)
{
    if (code == MPI_SUCCESS)
        return true;
    char cause[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, cause, &length);
    return task_fail(task, "cannot %s: %s", action, cause);
}

static bool can_open(const struct task *task, int flags)
{
    int fd = open(task->path, flags, 0666);
    return (fd >= 0 && close(fd) == 0) || task_fail_to(task, flags & O_CREAT ? "create" : "open");
}

static MPI_Info hints_from(const struct options *options)
{
    MPI_Info hints;
    MPI_Info_create(&hints);
    if (options->hint_large_block)
        MPI_Info_set(hints, "IBM_largeblock_io", "true");
    if (options->hint_sparse)
        MPI_Info_set(hints, "IBM_sparse_access", "true");
    if (options->hint_buffer_kb > 0) {
        char size[32];
        snprintf(size, sizeof size, "%lldKB", (long long)options->hint_buffer_kb);
        MPI_Info_set(hints, "IBM_io_buffer_size", size);
    }
    return hints;
}

bool shared_file_prepare(struct shared_file *file, const struct task *task)
{
    const struct job *job = task->job;
    MPI_Comm comm = task->seating->file;
    int first = job_first_task_of(job, task->file);

    bool ok = true;
    if (task->options->buffer_size > INT_MAX && task->share > INT_MAX)
        ok = task_fail(task, "a call of MPI-IO moves less than 2 GiB; lower --bufsize");
    else if (task->writing && task->owner == first)
        ok = can_open(task, O_WRONLY | O_CREAT | O_TRUNC);
    if (!task_agree(task, comm, ok) ||
        !task_agree(task, comm, can_open(task, task->writing ? O_WRONLY : O_RDONLY)))
        return false;

    file->position = job_shares(job, first, task->owner);
    file->size = job_shares(job, first, job_first_task_of(job, task->file + 1));
    file->hints = hints_from(task->options);
    return true;
}
