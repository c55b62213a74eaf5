/* Locks that belong to an open file, so that two threads of one process exclude each other too. */
#include "os/lock.h"
#include "os/thread.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

/* A file server may take a moment to notice that a holder has died. */
enum { RETRIES = 10, FIRST_PAUSE_NS = 500000 };

static int set_lock(int fd, short type)
{
    return fcntl(fd, F_OFD_SETLK,
                 &(struct flock){.l_type = type, .l_start = MAX_OFFSET, .l_len = 1});
}

static int acquire(struct lock *lock, const struct part *part, short type, int retries)
{
    *lock = (struct lock){0};
    if (part->is_special)
        return 0;
    int fd = duplicate_descriptor(part->fd), code = 0;
    if (fd < 0)
        return fail_errno(part->path, "lock the file");
    for (int i = 0; (code = set_lock(fd, type) ? errno : 0) && i < retries; i++) {
        if (code != EAGAIN && code != EACCES)
            break;
        nap((int64_t)FIRST_PAUSE_NS << i);
    }
    bool busy = code == EAGAIN || code == EACCES;
    *lock = (struct lock){fd, !code, code && !busy};
    if (code)
        (void)close(fd); /* it was not used */
    return busy ? fail_in(part->path, EBUSY, "another writer has it open, and is still running")
                : 0;
}

static int acquire_at(struct lock *lock, const char *path, short type, int retries)
{
    struct part part;
    *lock = (struct lock){0};
    int err = part_open(&part, path, READ_WRITE);
    if (err == -ENOENT || err == -EACCES || err == -EROFS || err == -EISDIR) {
        error_forget();
        err = 0;
    } else if (!err) {
        err = acquire(lock, &part, type, retries);
    }
    part_free(&part);
    return err;
}

int lock_take(struct lock *lock, const struct part *part)
{
    return acquire(lock, part, F_WRLCK, RETRIES);
}

int lock_take_at(struct lock *lock, const char *path)
{
    return acquire_at(lock, path, F_WRLCK, RETRIES);
}

int lock_probe_at(struct lock *lock, const char *path)
{
    return acquire_at(lock, path, F_RDLCK, 0);
}

void lock_release(struct lock *lock)
{
    /* Closing alone would leave it to a forked child. If this fails, closing is all there is. */
    if (lock->held)
        (void)set_lock(lock->fd, F_UNLCK);
    lock_forget(lock);
}

void lock_forget(struct lock *lock)
{
    if (lock->held)
        (void)close(lock->fd); /* nothing was written through it */
    lock->held = false;
}
