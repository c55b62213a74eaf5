/* A container, opened by all tasks together or, for reading, by each on its own.
 * The library names the cause of a failure, so little is added here. */
#include <stdlib.h>

#include "../common/names.h"
#include "api/tools.h"
#include "backend.h"

enum { MODE_SIZE = MAX_MODE_LENGTH + 128, MAX_GROUP = 16 };

struct handle {
    int sid;
};

static int sid_of(const struct task *task)
{
    return ((const struct handle *)task->state)->sid;
}

/* collmsa needs a group size, of at least 2, and a group for every file. */
static int group_size(const struct job *job)
{
    int size = job->tasks / job->files;
    return size < 2 ? 2 : size > MAX_GROUP ? MAX_GROUP : size;
}

static void compose_mode(const struct task *task, char *mode)
{
    const struct options *options = task->options;
    char grouping[64] = "";
    if (options->collmsa)
        snprintf(grouping, sizeof grouping, ",collmsa,collsize=%d", group_size(task->job));
    snprintf(mode, MODE_SIZE, "%s%s%s%s%s%s%s", task->writing ? "bw" : "br",
             options->posix ? ",posix" : "", task->writing && options->sync ? ",sync" : "",
             task->collective || options->collmsa ? ",collective" : "", grouping,
             *options->mode ? "," : "", options->mode);
}

bool remove_staged(const struct task *task)
{
    char mode[MODE_SIZE];
    compose_mode(task, mode);
    return remove_staged_files(task->options->filename, mode);
}

static bool adopt(struct task *task, int sid)
{
    if (sid < 0)
        return false;
    ((struct handle *)task->state)->sid = sid;
    task->files = sion_get_number_of_files(sid);
    task->file = task->files > 1 ? sion_get_filenumber(sid) : 0;
    /* A failure counts after the phase: this task has to close with the others. */
    if (task->number == 0)
        task->mode = mode_in_force(sid);
    return true;
}

static bool open_together(struct task *task)
{
    const struct options *options = task->options;
    sion_int64 chunk_size = options->chunk_size < 0 ? task->share : options->chunk_size;
    sion_int32 block_size = (sion_int32)options->block_size;
    int files = task->job->files;
    int number;
    FILE *fileptr;
    char mode[MODE_SIZE];
    compose_mode(task, mode);
    return adopt(task,
                 task->job->program->paropen(options->filename, mode, &files, task->seating->all,
                                             &task->seating->file, &chunk_size, &block_size,
                                             &number, options->fileptr ? &fileptr : NULL, NULL));
}

static bool close_together(struct task *task)
{
    return task->job->program->parclose(sid_of(task)) == SION_SUCCESS;
}

/* collmsa stores the streams in another order, which their labels tell. Returns -1 on failure. */
static int find_stream(const struct task *task)
{
    int streams, files;
    sion_int32 block_size;
    int *labels = NULL;
    int sid = sion_open((char *)task->options->filename, "br", &streams, &files, NULL, &block_size,
                        &labels, NULL);
    if (sid < 0)
        return -1;
    int stream = streams - 1;
    while (stream >= 0 && labels[stream] != task->owner)
        stream--;
    free(labels);
    if (stream < 0)
        task_fail(task, "there is no stream of task %d", task->owner);
    return sion_close(sid) ? stream : -1;
}

static bool open_alone(struct task *task)
{
    const struct options *options = task->options;
    int stream = options->collmsa ? find_stream(task) : task->owner;
    sion_int64 chunk_size;
    sion_int32 block_size;
    FILE *fileptr;
    char mode[MODE_SIZE];
    compose_mode(task, mode);
    return stream >= 0 &&
           adopt(task, sion_open_rank((char *)options->filename, mode, &chunk_size, &block_size,
                                      &stream, options->fileptr ? &fileptr : NULL));
}

static bool close_alone(struct task *task)
{
    return sion_close(sid_of(task)) == SION_SUCCESS;
}

static size_t transfer(struct task *task, char *data, size_t size, size_t count)
{
    int sid = sid_of(task);
    size_t done = 0;
    if (task->writing) {
        size_t (*put)(const void *, size_t, size_t, int) =
            task->collective ? sion_coll_fwrite : sion_fwrite;
        while (done < count && put(data + done * size, 1, size, sid) == size)
            done++;
    } else {
        size_t (*get)(void *, size_t, size_t, int) =
            task->collective ? sion_coll_fread : sion_fread;
        while (done < count && get(data + done * size, 1, size, sid) == size)
            done++;
    }
    return done;
}

static bool transact(struct task *task, bool start)
{
    const struct program *program = task->job->program;
    int (*call)(int) = start ? program->start_transaction : program->end_transaction;
    return !call || call(sid_of(task)) == SION_SUCCESS;
}

const struct backend container_backend = {
    .name = "libsion",
    .storage = CONTAINER,
    .has_collective_calls = true,
    .state_size = sizeof(struct handle),
    .open = open_together,
    .close = close_together,
    .transfer = transfer,
    .transact = transact,
};

const struct backend one_stream_backend = {
    .name = "libsion",
    .storage = CONTAINER,
    .state_size = sizeof(struct handle),
    .open = open_alone,
    .close = close_alone,
    .transfer = transfer,
};
