/* The flag O_DIRECT is set for one transfer at a time, so all other code may ignore it. */
#include "os/uncached.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/fork.h"
#include "os/quirks.h"

/* Below this, waiting for the disk costs more than the copy that is saved. */
#define LEAST_UNCACHED (128 * KiB)

int64_t uncached_unit(void)
{
    return sysconf(_SC_PAGESIZE);
}

char *uncached_buffer_new(size_t size)
{
    char *map =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (map == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)map % HUGE_PAGE;
    uncached_buffer_free(map, before);
    uncached_buffer_free(map + before + size, HUGE_PAGE - before);
    (void)madvise(map + before, size, MADV_HUGEPAGE); /* a wish */
    return map + before;
}

void uncached_buffer_free(char *buffer, size_t size)
{
    if (buffer && size)
        (void)munmap(buffer, size); /* as with free, nothing could be done about a failure */
}

bool part_is_cold(const struct part *part, int64_t at, int64_t size)
{
    enum { MOST_PAGES = 256 };
    unsigned char is_cached[MOST_PAGES];
    int64_t page = uncached_unit(), pages = min64(size / page, MOST_PAGES), cached = 0;
    void *map = part->quirks & LIKES_UNCACHED
                    ? mmap(NULL, pages * page, PROT_NONE, MAP_SHARED, part->fd, at - at % page)
                    : MAP_FAILED;
    if (map == MAP_FAILED)
        return false;
    bool is_known = !mincore(map, pages * page, is_cached);
    for (int64_t i = 0; is_known && i < pages; i++)
        cached += is_cached[i] & 1;
    return !munmap(map, pages * page) && is_known && cached < pages / 2;
}

/* After a fork both processes may read on, and the flag would be set for the other too. Only the
 * parent may write on. */
static bool may_set_flag(const struct part *part)
{
    return (part->quirks & LIKES_UNCACHED) && (part->writable || part->forks_seen == forks_seen);
}

/* Moves as many of the first bytes as it can, and sets *done to their number. After a failure it
 * does not try again with this file; the ordinary call for the rest tells if that was a real one.
 */
static int transfer(struct part *part, void *data, size_t size, int64_t at, size_t *done)
{
    size_t unit = uncached_unit(), whole = size - size % unit;
    *done = 0;
    if (!may_set_flag(part) || whole < LEAST_UNCACHED || at % unit || (uintptr_t)data % unit)
        return 0;
    bool is_set = !fcntl(part->fd, F_SETFL, O_DIRECT);
    ssize_t moved = !is_set          ? -1
                    : part->writable ? pwrite(part->fd, data, whole, at)
                                     : pread(part->fd, data, whole, at);
    if (moved < 0)
        part->quirks &= ~LIKES_UNCACHED;
    else
        *done = moved;
    return is_set && fcntl(part->fd, F_SETFL, 0) ? fail_errno(part->path, "set the file's flags")
                                                 : 0;
}

int part_write_uncached(struct part *part, const void *data, size_t size, int64_t at)
{
    size_t done;
    int err = transfer(part, (void *)data, size, at, &done);
    return err ? err : part_write(part, (const char *)data + done, size - done, at + (int64_t)done);
}

int part_read_uncached(struct part *part, void *data, size_t needed, size_t *size, int64_t at)
{
    size_t done;
    int err = transfer(part, data, *size, at, &done);
    size_t rest = done < needed ? *size - done : 0;
    if (!err && rest)
        err = part_read_some(part, (char *)data + done, needed - done, &rest, at + (int64_t)done);
    *size = done + rest;
    return err;
}
