/* System calls on physical files. */
#include "os/part.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/fork.h"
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

static int open_patiently(const char *path, int flags, unsigned permissions)
{
    int fd;
    do
        fd = open(path, flags | O_CLOEXEC, permissions);
    while (fd < 0 && errno == EINTR);
    return avoid_standard_descriptors(fd);
}

/* A named pipe would keep a reader waiting for ever, so a reader first tries without waiting. That
 * fails only on a file on which somebody holds a lease, and such a file is worth waiting for. */
static int open_file(const char *path, int flags, unsigned permissions)
{
    if (flags != O_RDONLY)
        return open_patiently(path, flags, permissions);
    int fd = open_patiently(path, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0)
        return errno == EWOULDBLOCK ? open_patiently(path, O_RDONLY, 0) : fd;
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

/* Opens what the name means on the server, and not what this client remembers of it. */
static int open_current(const char *path, int flags, unsigned permissions, unsigned *quirks)
{
    int fd = open_file(path, flags, permissions);
    bool is_in_doubt = fd < 0 && (errno == ESTALE || (errno == ENOENT && !(flags & O_CREAT)));
    if (is_in_doubt && quirk_refresh_name(path))
        fd = open_file(path, flags, permissions);
    *quirks = fd < 0 ? 0 : quirks_of(fd);
    if ((*quirks & CACHES_NAMES) && !(flags & O_EXCL) && quirk_refresh_name(path) &&
        is_another_file(fd, path)) {
        (void)close(fd); /* it is the wrong file, and was not used */
        fd = open_file(path, flags, permissions);
    }
    return fd;
}

static int open_with(struct part *part, int flags, unsigned permissions, const char *action)
{
    part->forks_seen = forks_seen;
    part->fd = open_current(part->path, flags, permissions, &part->quirks);
    if (part->fd >= 0 && part->writable && part->shares_pages && (part->quirks & WIDENS_WRITES)) {
        (void)close(part->fd); /* it was not used, and this flag can be given only at the open */
        part->fd = open_file(part->path, O_RDWR | O_DSYNC, 0);
    }
    part->is_open = part->fd >= 0;
    if (!part->is_open)
        return fail_errno(part->path, action);
    if ((part->quirks & CACHES_CONTENTS) && !(flags & O_EXCL))
        quirk_refresh_contents(part->fd);

    struct stat status;
    int err = examine(part, &status);
    part->is_special = !err && !S_ISREG(status.st_mode);
    part->permissions = err ? 0 : status.st_mode & 0777;
    part->changed = err ? 0 : nanoseconds_of(status.st_mtim);
    return err;
}

void part_expect(struct part *part, int64_t identity)
{
    part->expects = true;
    part->identity = identity;
}

static int check_identity(const struct part *part)
{
    struct source source;
    struct header header = {0};
    struct stamp stamp;
    if (!part->expects || part->is_special)
        return 0;
    int err = part_source(part, &source);
    if (!err)
        err = decode_stamp(&source, &header, &stamp);
    /* Before format 5 a mark proves nothing, but an append does set one. */
    if (!err && part->identity && header.flag2 < 0)
        stamp.identity = header.flag2 & IDENTITY_MASK;
    if (err ? !is_absent_or_unsound(err) : stamp.identity == part->identity)
        return err;
    error_forget();
    return fail_in(part->path, ESTALE,
                   "another writer has replaced the file, or this task sees another one here");
}

int part_check(const struct part *part)
{
    if (part->quirks & CACHES_CONTENTS)
        quirk_refresh_contents(part->fd);
    return check_identity(part);
}

int part_set_sharing(struct part *part, bool shares_pages)
{
    bool changes = shares_pages != part->shares_pages && (part->quirks & WIDENS_WRITES);
    part->shares_pages = shares_pages;
    return changes ? part_close(part) : 0;
}

bool is_page_aligned(int64_t offset)
{
    return offset % sysconf(_SC_PAGESIZE) == 0;
}

bool part_is_unlinked(const struct part *part)
{
    struct stat status;
    /* NFS keeps an open file under a hidden name, or has not heard that it is gone. */
    if ((part->quirks & CACHES_NAMES) && quirk_refresh_name(part->path))
        return is_another_file(part->fd, part->path);
    return !fstat(part->fd, &status) && !status.st_nlink;
}

bool part_was_replaced(const struct part *part)
{
    return part_is_unlinked(part) && path_exists(part->path);
}

static int open_and_check(struct part *part)
{
    int err = open_with(part, part->writable ? O_RDWR : O_RDONLY, 0, "open the file");
    if (!err)
        err = check_identity(part);
    if (err && part->is_open) {
        (void)close(part->fd); /* it was not used */
        part->is_open = false;
    }
    return err;
}

int part_reopen(struct part *part)
{
    int err = part->is_open ? 0 : open_and_check(part);
    if ((err != -ENOENT && err != -ESTALE) || part->writable || !part->expects || !part->identity ||
        !ends_with(part->path, PENDING))
        return err;
    /* Its writer may have given it its final name since. */
    char *end = part->path + strlen(part->path) - strlen(PENDING);
    error_forget();
    *end = 0;
    if ((err = open_and_check(part)))
        *end = *PENDING;
    return err;
}

int part_prepare(struct part *part, const char *path, enum access access)
{
    *part = (struct part){.path = strdup(path), .writable = access != READ_ONLY};
    return part->path ? 0 : out_of_memory();
}

int part_create(struct part *part, const char *path, int flags, unsigned permissions)
{
    int err = part_prepare(part, path, READ_WRITE);
    if (!err)
        err = open_with(part, O_RDWR | O_CREAT | O_EXCL | flags, permissions, "create the file");
    part->created = part->is_open;
    return err;
}

int part_create_striped(struct part *part, const char *path, const struct striping *striping,
                        unsigned permissions)
{
    bool stripes = striping_applies(striping, path);
    int err = part_create(part, path, stripes ? DELAY_LAYOUT : 0, permissions);
    if (err || !stripes)
        return err;
    if (!striping_set(striping, part->fd) && striping_is_wished(striping))
        warn(-1, path, "the file keeps the default striping: %s", strerror(errno));
    /* Lustre gives a file that is still without a layout its default one at the next open. */
    err = part_close(part);
    return err ? err : part_reopen(part);
}

int part_open(struct part *part, const char *path, enum access access)
{
    int err = part_prepare(part, path, access);
    return err ? err : part_reopen(part);
}

int part_open_or_create(struct part *part, const char *path, const struct striping *striping)
{
    int err = part_create_striped(part, path, striping, 0666);
    if (err != -EEXIST)
        return err;
    error_forget();
    return open_with(part, O_RDWR | O_CREAT, 0666, "create the file");
}

int part_make_temporary(struct part *part, const char *beside)
{
    char *path;
    int err = first_error(part_close(part), print_new(&path, "%s.XXXXXX", beside));
    part->expects = false;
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
    int err = part_prepare(copy, part->path, READ_ONLY);
    copy->expects = part->expects;
    copy->identity = part->identity;
    if (!err && part->is_open && !(err = part_reopen(copy)) && !part_is_behind(part, copy->fd))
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

int part_close_and_free(struct part *part, int err)
{
    err = first_error(err, part_close(part));
    part_free(part);
    return err;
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
    if ((part->quirks & LIKES_RESERVING) && size >= 128 * KiB &&
        fallocate(part->fd, FALLOC_FL_KEEP_SIZE, at, size))
        part->quirks &= ~LIKES_RESERVING;
}

void part_start_writeback(const struct part *part, int64_t at, int64_t size)
{
    (void)sync_file_range(part->fd, at, size, SYNC_FILE_RANGE_WRITE);
}

int part_publish(const struct part *part)
{
    return part->quirks & CACHES_CONTENTS ? part_sync(part) : 0;
}

int part_barrier(const struct part *part, bool durable)
{
    return durable || (part->quirks & KEEPS_WRITES) ? part_sync(part) : 0;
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

int64_t part_largest_offset(const struct part *part)
{
    int64_t offset = MAX_OFFSET;
    while (offset > MiB && lseek(part->fd, offset, SEEK_SET) < 0)
        offset /= 2;
    return offset;
}

/* On ext4 one byte stays, as a file that is cut to nothing is flushed at its close. Elsewhere none
 * does, since keeping one would first recall a file that has been moved to an archive. */
int part_empty(const struct part *part)
{
    int64_t size;
    int err = part_size(part, &size);
    return err || !size ? err
                        : part_truncate(part, part->quirks & FLUSHES_AFTER_TRUNCATION ? 1 : 0);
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
