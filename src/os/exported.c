/* Sharing a file's offset with the program. Calls on the default mutex used here cannot fail. */
#include "os/exported.h"

#include <fcntl.h>
#include <stdio_ext.h>
#include <unistd.h>

#include "os/fork.h"

enum {
    WRITE_BUFFER = 256 * KiB,
    READ_BUFFER = 64 * KiB, /* a seek throws it away */
    SKIP_BY_READING = 4 * KiB,
};

/* A child's exit flushes every FILE, through a descriptor that shares its offset with the parent's.
 * It would write a writer's buffer a second time, and move a reader back by what that has read
 * ahead. So a child inherits these FILEs empty, and for that they are kept in a list. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct exported *listed;

/* The program may have closed the FILE and not have said so yet. */
static bool is_still_open(const struct exported *exported)
{
    return part_is_behind(exported->part, exported->fd);
}

bool exported_is_gone(const struct exported *exported)
{
    return exported->file && !is_still_open(exported);
}

/* This keeps a reader's position for a child that reads on. */
static void before_fork(void)
{
    pthread_mutex_lock(&mutex);
    for (struct exported *it = listed; it; it = it->next)
        if (!it->part->writable && is_still_open(it) && !ftrylockfile(it->file)) {
            (void)fflush(it->file); /* the next call will find any error */
            funlockfile(it->file);
        }
}

static void in_parent(void)
{
    pthread_mutex_unlock(&mutex);
}

static void in_child(void)
{
    for (struct exported *it = listed; it; it = it->next)
        if (is_still_open(it))
            __fpurge(it->file);
    pthread_mutex_unlock(&mutex);
}

AT_FORK(before_fork, in_parent, in_child)

static bool has_second(const struct exported *exported)
{
    return exported->file && exported->file != exported->own;
}

/* Makes `file` the one in use. NULL ends the export. */
static void use(struct exported *exported, const struct part *part, FILE *file)
{
    if (has_second(exported))
        (void)close(exported->second_fd); /* nothing was written through it */
    pthread_mutex_lock(&mutex);
    if (exported->part) {
        *(exported->previous ? &exported->previous->next : &listed) = exported->next;
        if (exported->next)
            exported->next->previous = exported->previous;
    }
    exported->part = file ? part : NULL;
    exported->file = file;
    if (file) {
        exported->fd = fileno(file);
        exported->previous = NULL;
        exported->next = listed;
        if (listed)
            listed->previous = exported;
        listed = exported;
    }
    pthread_mutex_unlock(&mutex);
    exported->active = file != NULL;
    exported->position = -1;
}

static int give_buffer(struct exported *exported, const struct part *part)
{
    size_t size =
        max64(part->writable ? WRITE_BUFFER : READ_BUFFER, (int64_t)exported->buffer_size);
    char *buffer = malloc(size);
    if (!buffer)
        return out_of_memory();
    if (setvbuf(exported->own, buffer, _IOFBF, size)) {
        free(buffer);
        return fail_errno(part->path, "give the stream a buffer");
    }
    free(exported->own_buffer);
    exported->own_buffer = buffer;
    exported->buffer_size = size;
    return 0;
}

int export_descriptor(struct exported *exported, const struct part *part)
{
    exported->fd = duplicate_descriptor(part->fd);
    exported->active = exported->fd >= 0;
    exported->position = -1;
    return exported->active ? 0 : fail_errno(part->path, "duplicate the descriptor");
}

int export_file(struct exported *exported, const struct part *part)
{
    if (exported->own) {
        use(exported, part, exported->own);
        return 0;
    }
    /* It is write-only so that seeking never reads a block that belongs to another task. */
    int fd = duplicate_descriptor(part->fd);
    exported->own = fd < 0 ? NULL : fdopen(fd, part->writable ? "w" : "r");
    if (!exported->own) {
        int err = fail_errno(part->path, "open a stream");
        if (fd >= 0)
            (void)close(fd);
        return err;
    }
    use(exported, part, exported->own);
    return give_buffer(exported, part);
}

int exported_switch(struct exported *exported, const struct part *part, FILE *file)
{
    bool is_second = file && file != exported->own;
    int err = exported_flush(exported, part), fd = -1;
    if (!err && is_second && (fd = duplicate_descriptor(fileno(file))) < 0)
        err = fail_errno(part->path, "use the second stream");
    if (err)
        return err;
    use(exported, part, file ? file : exported->own);
    exported->second_fd = fd;
    exported->was_used = true;
    return 0;
}

int exported_follow(struct exported *exported, const struct part *part)
{
    bool second = has_second(exported);
    int fds[] = {exported->active ? exported->fd : -1, exported->own ? fileno(exported->own) : -1,
                 second ? exported->second_fd : -1};
    for (size_t i = 0; i < sizeof fds / sizeof *fds; i++)
        if (fds[i] >= 0 && dup3(part->fd, fds[i], O_CLOEXEC) < 0)
            return fail_errno(part->path, "duplicate the descriptor");
    exported->position = -1;
    return 0;
}

int exported_enlarge_buffer(struct exported *exported, const struct part *part, size_t size)
{
    if (size <= exported->buffer_size)
        return 0;
    exported->buffer_size = size;
    return exported->own ? give_buffer(exported, part) : 0;
}

/* Such a FILE stands wherever its descriptor does, so it can be asked and moved without its lock,
 * which the background writer may hold. */
static bool is_flushed(const FILE *file)
{
    return !file || (!peek_is_buffering(file) && peek_offset(file) < 0);
}

int exported_flush(struct exported *exported, const struct part *part)
{
    if (is_flushed(exported->file) || !fflush(exported->file))
        return 0;
    return fail_errno(part->path, part->writable ? "write" : "seek");
}

/* The caller holds the lock. Negative after an error. */
static int64_t tell(const struct exported *exported, bool writing)
{
    FILE *file = exported->file;
    if (!peek_is_buffering(file))
        return fflush(file) ? -1 : lseek(exported->fd, 0, SEEK_CUR);
    int64_t position = ftello(file);
    /* One seek saves ftello a system call every time from now on. */
    bool learns = position >= 0 && file == exported->own && peek_position(file, writing) < 0;
    return learns && fseeko(file, position, SEEK_SET) ? -1 : position;
}

int exported_notice(struct exported *exported, const struct part *part)
{
    FILE *file = exported->file;
    int64_t expected = exported->position;
    if (is_flushed(file)) {
        exported->was_used |= file && exported->left_offset >= 0;
        exported->position = lseek(exported->fd, 0, SEEK_CUR);
    } else {
        flockfile(file);
        exported->was_used |= peek_offset(file) != exported->left_offset;
        exported->position = tell(exported, part->writable);
        funlockfile(file);
    }
    exported->was_used |= exported->position != expected;
    if (exported->position < 0)
        return fail_errno(part->path, "tell the file position");
    if (file && part->writable && ferror_unlocked(file))
        return fail_in(part->path, EIO, "bytes were lost: a write to the FILE failed (%s?)",
                       strerror(ENOSPC));
    return 0;
}

/* Only a run of small reads by the library is worth filling the FILE's buffer for. Otherwise it
 * stays empty, and the descriptor stands at the cursor. */
static bool read_up_to(struct exported *exported, int64_t to, bool has_read)
{
    char skipped[SKIP_BY_READING];
    FILE *file = exported->file;
    int64_t from = exported->position;
    bool hop = from >= 0 && to > from && to - from <= SKIP_BY_READING;
    bool in_a_run = hop && has_read && exported->hopped;
    exported->hopped = hop && has_read;
    if (!in_a_run && !(hop && peek_is_buffering(file)))
        return false;
    return (peek_offset(file) >= 0 || !fseeko(file, from, SEEK_SET)) &&
           fread(skipped, to - from, 1, file) == 1;
}

static int move(struct exported *exported, const struct part *part, int64_t to, bool has_read)
{
    if (exported->file && !part->writable) {
        if (read_up_to(exported, to, has_read))
            return 0;
        clearerr(exported->file);
    }
    int err = exported_flush(exported, part);
    return err || lseek(exported->fd, to, SEEK_SET) >= 0 ? err : fail_errno(part->path, "seek");
}

int exported_leave(struct exported *exported, const struct part *part, int64_t position,
                   bool has_read)
{
    int err = position == exported->position ? 0 : move(exported, part, position, has_read);
    exported->position = position;
    exported->left_offset = exported->file ? peek_offset(exported->file) : -1;
    return err;
}

int exported_write(struct exported *exported, const struct part *part, const void *data,
                   size_t size, int64_t at)
{
    FILE *file = exported->file;
    flockfile(file);
    bool in_place = at == exported->position && peek_offset(file) >= 0;
    bool failed = (!in_place && fseeko(file, at, SEEK_SET)) ||
                  fwrite_unlocked(data, 1, size, file) != size || ferror_unlocked(file);
    funlockfile(file);
    exported->position = at + (int64_t)size;
    return failed ? fail_errno(part->path, "write") : 0;
}

int64_t exported_fast_bytes(const struct exported *exported, bool writing)
{
    if (!exported->file || has_second(exported))
        return 0;
    /* A write must not make the FILE flush, since only the long way can report an error. */
    return writing ? (int64_t)exported->buffer_size - peek_pending(exported->file) : INT64_MAX;
}

int exported_was_closed(struct exported *exported, const struct part *part)
{
    if (!exported->active)
        return 0;
    int64_t position = lseek(has_second(exported) ? exported->second_fd : part->fd, 0, SEEK_CUR);
    int err = position < 0 ? fail_errno(part->path, "tell the file position") : 0;
    bool was_own = exported->file == exported->own;
    use(exported, part, NULL);
    exported->own = was_own ? NULL : exported->own;
    exported->position = position;
    exported->was_used = true;
    return err;
}

/* Gives 0, or the errno of the first close that failed. */
static int close_all(struct exported *exported)
{
    FILE *second = has_second(exported) ? exported->file : NULL;
    int code = exported->active && !exported->file && close(exported->fd) ? errno : 0;
    if (exported->part)
        use(exported, NULL, NULL);
    if (second && fclose(second) && !code)
        code = errno;
    if (exported->own && fclose(exported->own) && !code)
        code = errno;
    free(exported->own_buffer);
    *exported = (struct exported){0};
    return code;
}

int exported_end(struct exported *exported, const struct part *part)
{
    errno = close_all(exported);
    return errno ? fail_errno(part->path, part->writable ? "write" : "close the file") : 0;
}

void exported_free(struct exported *exported)
{
    (void)close_all(exported);
}
