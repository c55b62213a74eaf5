/* What a task is given, what its files are called, and how it reports failure. */
#include "task.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "../common/console.h"
#include "../common/names.h"
#include "backend.h"
#include "base/base.h"

static void name_file(struct task *task, int file)
{
    enum storage storage = task->seating->backend->storage;
    const char *name = task->options->filename;
    if (storage != CONTAINER)
        snprintf(task->path, sizeof task->path, "%s.%06d", name,
                 storage == FILE_PER_TASK ? task->owner : file);
    else if (!locate_file(name, file, false, task->path))
        snprintf(task->path, sizeof task->path, "%s", name); /* the open will fail too */
}

void task_init(struct task *task, const struct job *job, int thread, enum direction direction)
{
    const struct options *options = job->options;
    const struct seating *seating = &job->seatings[direction];
    bool writing = direction == WRITING;
    int number = job->rank * job->threads + thread;
    int owner = (number + seating->task_offset) % job->tasks;

    *task = (struct task){
        .job = job,
        .options = options,
        .seating = seating,
        .writing = writing,
        .collective = seating->backend->has_collective_calls &&
                      (writing ? options->collective_write : options->collective_read),
        .number = number,
        .owner = owner,
        .share = job_share(job, owner),
        .file = job_file_of(job, owner),
        .files = job->files,
    };
    name_file(task, task->file);
}

bool task_agree(const struct task *task, MPI_Comm comm, bool ok)
{
    double failed = !ok;
    task->job->program->combine(&failed, 1, MAXIMUM, comm);
    return ok && failed == 0;
}

bool task_fail(const struct task *task, const char *format, ...)
{
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    console_line(stderr, "%s: ERROR on task %d: %s: %s", task->job->program->name, task->number,
                 task->path, cause);
    return false;
}

bool task_fail_to(const struct task *task, const char *action)
{
    return task_fail(task, "cannot %s: %s", action, strerror(errno));
}

static bool remove_file(struct task *task, int file)
{
    name_file(task, file);
    return unlink(task->path) == 0 || errno == ENOENT || task_fail_to(task, "remove");
}

/* Each file falls to its first writer, as other nodes may not see it. */
static bool writes_first(const struct task *task, int file, int files)
{
    return task->number == file * (task->job->ranks / files) * task->job->threads;
}

/* Task 0 goes first. Where it sees all files, the others then find nothing left to look through. */
static bool remove_whole_container(const struct task *task, int thread, int files)
{
    const char *name = task->options->filename;
    MPI_Comm all = task->seating->all;
    bool ok = task_agree(task, all, thread != 0 || sion_wait_staged_mpi(MPI_COMM_WORLD)) &&
              task_agree(task, all, task->number != 0 || sion_remove(name));
    for (int file = 1; ok && file < files; file++)
        if (writes_first(task, file, files))
            ok = sion_remove(name);
    return ok && (thread != 0 || remove_staged(task));
}

bool task_remove_files(const struct job *job, int thread, int files)
{
    struct task task;
    task_init(&task, job, thread, WRITING);
    enum storage storage = task.seating->backend->storage;
    bool ok = true;
    if (storage == CONTAINER) {
        ok = remove_whole_container(&task, thread, files);
    } else if (storage == FILE_PER_TASK) {
        ok = remove_file(&task, task.file);
    } else {
        for (int file = 0; file < files; file++)
            if (writes_first(&task, file, files))
                ok &= remove_file(&task, file);
    }
    return task_agree(&task, task.seating->all, ok);
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}
