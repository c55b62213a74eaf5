/* System calls on physical files. */
#include "os/part.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/quirks.h"
#include "sion_common.h"

int duplicate_descriptor(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

int avoid_standard_descriptors(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = duplicate_descriptor(fd), code = errno;
    (void)close(fd); /* it was not used */
    errno = code;
    return moved;
}

static int open_patiently(const char *path, int flags)
{
    int fd;
    do
        fd = open(path, flags | O_CLOEXEC, 0666);
    while (fd < 0 && errno == EINTR);
    return avoid_standard_descriptors(fd);
}

/* A named pipe would keep a reader waiting for ever, so a reader first tries without waiting. That
 * fails only on a file on which somebody holds a lease, and such a file is worth waiting for. */
static int open_file(const char *path, int flags)
{
    if (flags != O_RDONLY)
        return open_patiently(path, flags);
    int fd = open_patiently(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return errno == EWOULDBLOCK ? open_patiently(path, O_RDONLY) : fd;
    if (!fcntl(fd, F_SETFL, 0))
        return fd;
    int code = errno;
    (void)close(fd); /* it was not used */
    errno = code;
    return -1;
}

static int examine(const struct part *part, struct stat *status)
{
    return fstat(part->fd, status) ? fail_errno(part->path, "examine the file") : 0;
}

static bool open_fresh(struct part *part, int flags)
{
    part->fd = open_file(part->path, flags);
    enum quirk quirk = part->fd < 0 ? NO_QUIRK : quirk_of(part->fd);
    if (quirk == KEEPS_STALE_CACHES && !(flags & O_EXCL) &&
        quirk_is_outdated(part->fd, part->path)) {
        (void)close(part->fd); /* it is the wrong file, and was not used */
        part->fd = open_file(part->path, flags);
    }
    part->is_open = part->fd >= 0;
    part->reserving_pays = quirk == LIKES_RESERVING;
    if (part->is_open && quirk == KEEPS_STALE_CACHES && !(flags & O_EXCL))
        quirk_refresh_contents(part->fd);
    return part->is_open;
}

int part_reopen(struct part *part)
{
    if (part->is_open)
        return 0;
    int flags = part->writable ? O_RDWR : O_RDONLY;
    return open_fresh(part, flags) ? 0 : fail_errno(part->path, "open the file");
}

int part_open(struct part *part, const char *path, enum access access)
{
    *part = (struct part){.path = strdup(path), .writable = access != READ_ONLY};
    if (!part->path)
        return out_of_memory();
    if (access != CREATE)
        return part_reopen(part);

    part->created = open_fresh(part, O_RDWR | O_CREAT | O_EXCL);
    bool opened = part->created || (errno == EEXIST && open_fresh(part, O_RDWR | O_CREAT));
    return opened ? 0 : fail_errno(path, "create the file");
}

int part_make_temporary(struct part *part, const char *beside)
{
    char *path;
    int err = first_error(part_close(part), print_new(&path, "%s.XXXXXX", beside));
    if (!err) {
        part->fd = avoid_standard_descriptors(mkostemp(path, O_CLOEXEC));
        part->is_open = part->temporary = part->fd >= 0;
        err = part->is_open ? path_remove(path) : fail_errno(path, "create a temporary file");
    }
    free(path);
    return err;
}

static int share_temporary(struct part *copy, const struct part *part)
{
    *copy = (struct part){.fd = duplicate_descriptor(part->fd), .temporary = true};
    copy->is_open = copy->fd >= 0;
    return copy->is_open ? print_new(&copy->path, "%s", part->path)
                         : fail_errno(part->path, "open the file");
}

int part_open_again(struct part *copy, const struct part *part)
{
    if (part->temporary)
        return share_temporary(copy, part);
    struct stat before, now;
    int err = part_open(copy, part->path, READ_ONLY);
    if (err || !part->is_open)
        return err;
    err = first_error(examine(part, &before), examine(copy, &now));
    if (!err && (before.st_ino != now.st_ino || before.st_dev != now.st_dev))
        err = fail_in(part->path, ESTALE, "the file was replaced after it had been opened");
    return err;
}

bool part_is_behind(const struct part *part, int fd)
{
    struct stat own, other;
    return !fstat(part->fd, &own) && !fstat(fd, &other) && own.st_ino == other.st_ino &&
           own.st_dev == other.st_dev;
}

int part_close(struct part *part)
{
    if (!part->is_open)
        return 0;
    /* Never retried: the descriptor is gone even if close fails. */
    part->is_open = false;
    return close(part->fd) ? fail_errno(part->path, "close the file") : 0;
}

void part_free(struct part *part)
{
    if (part->is_open)
        (void)close(part->fd);
    free(part->path);
    *part = (struct part){0};
}

int part_write(const struct part *part, const void *data, size_t size, int64_t at)
{
    for (size_t done = 0; done < size;) {
        ssize_t step = pwrite(part->fd, (const char *)data + done, size - done, at + (off_t)done);
        if (step > 0)
            done += step;
        else if (!step)
            return fail_in(part->path, EIO, "cannot write: the system accepts no more bytes");
        else if (errno != EINTR)
            return fail_errno(part->path, "write");
    }
    return 0;
}

int part_read_some(const struct part *part, void *data, size_t needed, size_t *size, int64_t at)
{
    size_t done = 0;
    bool asked_again = false;
    while (done < *size) {
        ssize_t step = pread(part->fd, (char *)data + done, *size - done, at + (off_t)done);
        if (!step && !asked_again && (done < needed || !needed)) {
            quirk_refresh_size(part->fd); /* another node may have written since the open */
            asked_again = true;
            continue;
        }
        if (!step)
            break;
        if (step > 0)
            done += step;
        else if (errno != EINTR)
            return fail_errno(part->path, "read");
    }
    *size = done;
    if (done < needed)
        return damaged(part->path, "truncated: the file ends at or before byte %" PRId64,
                       at + (int64_t)done);
    return 0;
}

int part_read(const struct part *part, void *data, size_t size, int64_t at)
{
    return part_read_some(part, data, size, &size, at);
}

void part_reserve(struct part *part, int64_t at, int64_t size)
{
    if (part->reserving_pays && size >= 128 * KiB)
        part->reserving_pays = !fallocate(part->fd, FALLOC_FL_KEEP_SIZE, at, size);
}

void part_start_writeback(const struct part *part, int64_t at, int64_t size)
{
    (void)sync_file_range(part->fd, at, size, SYNC_FILE_RANGE_WRITE);
}

int part_size(const struct part *part, int64_t *size)
{
    struct stat status;
    int err = examine(part, &status);
    *size = err ? 0 : status.st_size;
    if (!err && S_ISDIR(status.st_mode))
        err = fail_in(part->path, EISDIR, "it is a directory, not a container or any other file");
    return err;
}

int part_block_size(const struct part *part, int32_t *size)
{
    struct stat status;
    int err = examine(part, &status);
    bool usable = !err && status.st_blksize > 0 && status.st_blksize <= (int)SION_MAX_FSBLOCKSIZE;
    *size = usable ? (int32_t)status.st_blksize : SION_DEFAULT_FSBLOCKSIZE;
    return err;
}

int part_truncate(const struct part *part, int64_t size)
{
    while (ftruncate(part->fd, size))
        if (errno != EINTR)
            return fail_errno(part->path, "truncate the file");
    return 0;
}

int part_sync(const struct part *part)
{
    return fdatasync(part->fd) ? fail_errno(part->path, "sync the file") : 0;
}

static int read_source(const void *part, void *data, size_t size, int64_t at)
{
    return part_read(part, data, size, at);
}

int part_source(const struct part *part, struct source *source)
{
    *source = (struct source){.path = part->path, .read = read_source, .file = part};
    return part_size(part, &source->size);
}
