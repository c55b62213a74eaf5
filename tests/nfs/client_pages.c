/* The cache of pages, and the calls that take descriptors.
 *
 * A page is cached once it has been read, or written through a readable descriptor or beyond
 * the end of the file. Reads take what is cached. A write to a cached page stays there, unless the
 * descriptor has O_DSYNC or O_DIRECT. It makes all of the page dirty, unless the client has a
 * byte-range lock on the file. A sync, a close, a read or an fstat sends the dirty bytes, with
 * whatever old ones are among them of other clients. Locking, resizing and POSIX_FADV_DONTNEED send
 * them too, and empty the file's cache. So do opening and a forced statx, but only if this client
 * has not written to the cached pages: else it takes every change of the file for its own. */
#include "client.h"

enum { PAGE = 4096 };

struct page {
    struct page *next;
    off_t start;
    size_t length;
    int dirtied_by; /* a descriptor, or -1 */
    size_t dirty_from, dirty_to;
    char bytes[PAGE];
};

struct file {
    struct file *next;
    ino_t inode;
    bool locked, written;
    struct page *pages;
};

static struct file *files;

/* Gives the cache of an open file with the mutex held, or NULL if it is none of the server's. */
static struct file *lock_file(int fd, struct stat *status)
{
    if (!is_remote(fd) || NEXT_LARGE(fstat)(fd, status) != 0 || !S_ISREG(status->st_mode))
        return NULL;
    lock();
    for (struct file *file = files; file; file = file->next)
        if (file->inode == status->st_ino)
            return file;
    struct file *file = allocate(sizeof *file);
    *file = (struct file){.next = files, .inode = status->st_ino};
    files = file;
    return file;
}

static struct page *cached_page(const struct file *file, off_t start)
{
    struct page *page = file->pages;
    while (page && page->start != start)
        page = page->next;
    return page;
}

/* Through a descriptor that cannot read, the page comes out empty. */
static struct page *fetch_page(struct file *file, int fd, off_t start)
{
    struct page *page = allocate(sizeof *page);
    ssize_t length = NEXT_LARGE(pread)(fd, page->bytes, PAGE, start);
    page->length = length < 0 ? 0 : (size_t)length;
    page->start = start;
    page->dirtied_by = -1;
    page->next = file->pages;
    file->pages = page;
    return page;
}

static void send_page(struct page *page)
{
    if (page->dirtied_by >= 0 &&
        NEXT_LARGE(pwrite)(page->dirtied_by, page->bytes + page->dirty_from,
                           page->dirty_to - page->dirty_from,
                           page->start + (off_t)page->dirty_from) < 0)
        abort();
    page->dirtied_by = -1;
}

/* A page has one dirty range. */
static void make_dirty(struct page *page, int fd, size_t from, size_t to)
{
    if (page->dirtied_by >= 0 && (from > page->dirty_to || to < page->dirty_from))
        send_page(page);
    if (page->dirtied_by < 0 || from < page->dirty_from)
        page->dirty_from = from;
    if (page->dirtied_by < 0 || to > page->dirty_to)
        page->dirty_to = to;
    page->dirtied_by = fd;
}

/* How many of `left` bytes from `at` on lie in one page. */
static size_t within_page(off_t at, size_t left)
{
    size_t room = PAGE - (size_t)(at % PAGE);
    return left < room ? left : room;
}

void write_back(int fd, int then)
{
    struct stat status;
    struct file *file = lock_file(fd, &status);
    if (!file)
        return;
    for (struct page *page = file->pages; page; page = page->next)
        send_page(page);
    if (then & DROP_UNWRITTEN && !file->written)
        then |= DROP_PAGES;
    if (then & DROP_PAGES)
        file->written = false;
    while (then & DROP_PAGES && file->pages) {
        struct page *page = file->pages;
        file->pages = page->next;
        free(page);
    }
    if (then & (NOW_LOCKED | NOW_UNLOCKED))
        file->locked = then & NOW_LOCKED;
    unlock();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library has its own. */

ssize_t pread(int fd, void *data, size_t size, off_t at)
{
    struct stat status;
    write_back(fd, KEEP_PAGES);
    struct file *file = lock_file(fd, &status);
    ssize_t got = NEXT_LARGE(pread)(fd, data, size, at);
    if (!file)
        return got;
    for (size_t done = 0, step; (ssize_t)done < got; done += step, at += (off_t)step) {
        step = within_page(at, (size_t)got - done);
        const struct page *page = cached_page(file, at - at % PAGE);
        if (!page)
            page = fetch_page(file, fd, at - at % PAGE);
        size_t from = (size_t)(at % PAGE), known = page->length > from ? page->length - from : 0;
        memcpy((char *)data + done, page->bytes + from, known < step ? known : step);
    }
    unlock();
    return got;
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t at)
{
    struct stat status;
    int flags = NEXT_LARGE(fcntl)(fd, F_GETFL);
    struct file *file = (flags & O_ACCMODE) == O_RDONLY ? NULL : lock_file(fd, &status);
    if (!file)
        return NEXT_LARGE(pwrite)(fd, data, size, at);
    file->written = true;
    for (size_t done = 0, step; done < size; done += step, at += (off_t)step) {
        step = within_page(at, size - done);
        size_t from = (size_t)(at % PAGE), to = from + step;
        off_t start = at - (off_t)from;
        struct page *page = cached_page(file, start);
        if (!page && ((flags & O_ACCMODE) == O_RDWR || start >= status.st_size))
            page = fetch_page(file, fd, start);
        if (page) {
            memcpy(page->bytes + from, (const char *)data + done, step);
            page->length = page->length < to ? to : page->length;
        }
        if (page && !(flags & (O_DSYNC | O_DIRECT)))
            make_dirty(page, fd, file->locked ? from : 0, file->locked ? to : page->length);
        else if (NEXT_LARGE(pwrite)(fd, (const char *)data + done, step, at) != (ssize_t)step)
            abort();
    }
    unlock();
    return (ssize_t)size;
}

int fstat(int fd, struct stat *status)
{
    write_back(fd, KEEP_PAGES);
    int result = NEXT_LARGE(fstat)(fd, status);
    if (result == 0 && status->st_nlink == 0 && is_remote(fd))
        status->st_nlink = 1;
    return result;
}

int fsync(int fd)
{
    write_back(fd, KEEP_PAGES);
    return NEXT(fsync)(fd);
}

int fdatasync(int fd)
{
    write_back(fd, KEEP_PAGES);
    return NEXT(fdatasync)(fd);
}

int close(int fd)
{
    write_back(fd, NOW_UNLOCKED);
    return NEXT(close)(fd);
}

int fclose(FILE *stream)
{
    write_back(fileno(stream), NOW_UNLOCKED);
    return NEXT(fclose)(stream);
}

int ftruncate(int fd, off_t size)
{
    write_back(fd, DROP_PAGES);
    return NEXT_LARGE(ftruncate)(fd, size);
}

int fallocate(int fd, int mode, off_t at, off_t size)
{
    write_back(fd, DROP_PAGES);
    return NEXT_LARGE(fallocate)(fd, mode, at, size);
}

int posix_fadvise(int fd, off_t at, off_t size, int advice)
{
    if (advice == POSIX_FADV_DONTNEED)
        write_back(fd, DROP_PAGES);
    return NEXT_LARGE(posix_fadvise)(fd, at, size, advice);
}

int fcntl(int fd, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    bool locks = command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
                 command == F_OFD_SETLKW;
    int result = NEXT_LARGE(fcntl)(fd, command, argument);
    if (locks && result == 0) {
        const struct flock *lock = argument;
        write_back(fd, lock->l_type == F_UNLCK ? NOW_UNLOCKED : DROP_PAGES | NOW_LOCKED);
    }
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
