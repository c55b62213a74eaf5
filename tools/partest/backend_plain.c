/* A plain file per task, through stdio or straight through its descriptor. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "backend.h"

struct plain_file {
    int fd;
    FILE *stream; /* NULL with --posix */
};

static bool open_file(struct task *task)
{
    struct plain_file *file = task->state;
    /* The file has just been created. Truncating it again would make ext4 write it out at close. */
    file->fd = open(task->path, task->writing ? O_WRONLY : O_RDONLY);
    if (file->fd < 0)
        return task_fail_to(task, "open");
    if (task->options->posix)
        return true;
    file->stream = fdopen(file->fd, task->writing ? "wb" : "rb");
    if (!file->stream) {
        task_fail_to(task, "open");
        close(file->fd);
    }
    return file->stream;
}

static bool close_file(struct task *task)
{
    struct plain_file *file = task->state;
    bool ok = true;
    if (task->writing && task->options->sync)
        if ((file->stream && fflush(file->stream)) || fsync(file->fd))
            ok = task_fail_to(task, "sync");
    if (file->stream ? fclose(file->stream) : close(file->fd))
        ok = task_fail_to(task, "close");
    return ok;
}

static bool move_directly(int fd, bool writing, char *data, size_t size)
{
    while (size > 0) {
        ssize_t moved = writing ? write(fd, data, size) : read(fd, data, size);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return false;
        data += moved;
        size -= (size_t)moved;
    }
    return true;
}

static size_t transfer(struct task *task, char *data, size_t size, size_t count)
{
    const struct plain_file *file = task->state;
    FILE *stream = file->stream;
    size_t done = 0;
    errno = 0;
    if (!stream)
        while (done < count && move_directly(file->fd, task->writing, data + done * size, size))
            done++;
    else if (task->writing)
        while (done < count && fwrite(data + done * size, 1, size, stream) == size)
            done++;
    else
        while (done < count && fread(data + done * size, 1, size, stream) == size)
            done++;
    if (done < count && errno)
        task_fail_to(task, task->writing ? "write" : "read");
    return done;
}

const struct backend plain_backend = {
    .name = "plain",
    .storage = FILE_PER_TASK,
    .state_size = sizeof(struct plain_file),
    .open = open_file,
    .close = close_file,
    .transfer = transfer,
};
