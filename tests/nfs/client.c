/* Makes a process behave as a client of NFS, when it is preloaded. The local folder $NFS_MOUNT,
 * given without links, plays the server. Where a real client may be lucky, this one is not.
 *
 * Names. What a lookup gave, a file or nothing, is believed for a minute. The client asks again
 * only if the server has deleted that file, or if it has had news of the folder: by changing it or
 * trying to, by opening or listing it under a name that does not end in a dot, or by a statx that
 * forces a sync. A link that cannot be made renews only that name, and only if it stood for a file.
 * An open file never shows that it has lost its last name.
 *
 * Pages. A page is cached once it has been read, or written through a readable descriptor or beyond
 * the end of the file. Reads take what is cached. A write to a cached page stays there, unless the
 * descriptor has O_DSYNC or O_DIRECT. It makes all of the page dirty, unless the client has a
 * byte-range lock on the file. A sync, a close, a read or an fstat sends the dirty bytes, with
 * whatever old ones are among them of other clients. Locking, resizing and POSIX_FADV_DONTNEED send
 * them too, and empty the file's cache. So do opening and a forced statx, but only if this client
 * has not written to the cached pages: else it takes every change of the file for its own.
 *
 * Renames. With $NFS_LOSES_REPLIES, each is carried out and then fails, as when the request is sent
 * twice. With $NFS_DIES_AT_RENAME=N, the client is killed in place of its Nth.
 *
 * Not modelled: stale sizes, stale folders, ESTALE, symbolic links, and the calls that the C
 * library makes internally, as for a FILE. server.sh meets those on a real server. */
#undef _FORTIFY_SOURCE /* which would define some of these functions in the headers */

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

/* glibc's headers add 64 to the names of the functions with offsets, also where we define them. */
#ifdef __GLIBC__
#define LARGE "64"
#else
#define LARGE ""
#endif
#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))
#define NEXT_LARGE(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function LARGE))

enum { NFS_TYPE = 0x6969, PAGE = 4096, BELIEVED_SECONDS = 60 };

struct path {
    char text[PATH_MAX];
};

struct entry {
    struct entry *next;
    struct path name;
    int handle; /* keeps the file within reach after a rename; -1 if there was none */
    time_t expiry;
};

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

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries;
static struct file *files;

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

static void unlock(void)
{
    int error = errno;
    pthread_mutex_unlock(&mutex);
    errno = error;
}

/* Paths */

static struct path link_to(int fd)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

static bool is_mounted(const struct path *path)
{
    const char *mount = getenv("NFS_MOUNT");
    size_t length = mount ? strlen(mount) : 0;
    return mount && strncmp(path->text, mount, length) == 0 &&
           (path->text[length] == '/' || path->text[length] == '\0');
}

static struct path path_of_descriptor(int fd)
{
    int error = errno;
    struct path path;
    ssize_t length = readlink(link_to(fd).text, path.text, sizeof path.text - 1);
    path.text[length < 0 ? 0 : length] = '\0';
    errno = error;
    return path;
}

static bool is_remote(int fd)
{
    struct path path = path_of_descriptor(fd);
    return is_mounted(&path);
}

/* One spelling for each entry: the real path of its folder, and its last part. */
static struct path full_name(int folder, const char *name)
{
    if (!*name)
        return path_of_descriptor(folder);
    int error = errno;
    const char *slash = strrchr(name, '/'), *last = slash ? slash + 1 : name;
    struct path parent, full = {""};
    snprintf(parent.text, sizeof parent.text, "%.*s.", (int)(last - name), name);
    int fd = NEXT_LARGE(openat)(folder, parent.text, O_PATH | O_CLOEXEC);
    if (fd >= 0) {
        full = path_of_descriptor(fd);
        NEXT(close)(fd);
        size_t length = strlen(full.text);
        if (*last && strcmp(last, ".") != 0)
            snprintf(full.text + length, sizeof full.text - length, "/%s", last);
    }
    errno = error;
    return full;
}

/* Names */

static void drop_entry(struct entry **link)
{
    struct entry *entry = *link;
    *link = entry->next;
    if (entry->handle >= 0)
        NEXT(close)(entry->handle);
    free(entry);
}

static size_t folder_length(const struct path *name)
{
    return (size_t)(strrchr(name->text, '/') - name->text);
}

static void forget_folder(const struct path *name, size_t length)
{
    pthread_mutex_lock(&mutex);
    for (struct entry **link = &entries; *link;)
        if (folder_length(&(*link)->name) == length &&
            strncmp((*link)->name.text, name->text, length) == 0)
            drop_entry(link);
        else
            link = &(*link)->next;
    unlock();
}

static void hear_of_folder(struct path folder)
{
    if (is_mounted(&folder))
        forget_folder(&folder, strlen(folder.text));
}

/* The client does not look up "FOLDER/.", so it has no cause to ask for news. */
static bool ends_in_dot(const char *name)
{
    const char *slash = strrchr(name, '/');
    return strcmp(slash ? slash + 1 : name, ".") == 0;
}

static void forget_file(struct path name)
{
    pthread_mutex_lock(&mutex);
    for (struct entry **link = &entries; *link;)
        if ((*link)->handle >= 0 && strcmp((*link)->name.text, name.text) == 0)
            drop_entry(link);
        else
            link = &(*link)->next;
    unlock();
}

static bool hear_of_parent(int folder, const char *name)
{
    struct path full = full_name(folder, name);
    if (is_mounted(&full))
        forget_folder(&full, folder_length(&full));
    return is_mounted(&full);
}

static bool is_believed(const struct entry *entry)
{
    struct stat status;
    return time(NULL) < entry->expiry &&
           (entry->handle < 0 ||
            (NEXT_LARGE(fstat)(entry->handle, &status) == 0 && status.st_nlink > 0));
}

static const struct entry *entry_of(const struct path *name)
{
    struct entry **link = &entries;
    while (*link && strcmp((*link)->name.text, name->text) != 0)
        link = &(*link)->next;
    if (*link && is_believed(*link))
        return *link;
    if (*link)
        drop_entry(link);
    struct entry *entry = allocate(sizeof *entry);
    *entry = (struct entry){entries, *name, NEXT_LARGE(open)(name->text, O_PATH | O_CLOEXEC),
                            time(NULL) + BELIEVED_SECONDS};
    entries = entry;
    return entry;
}

/* What a name means to this client. From look_up to finish, no other thread drops the entry. */
struct lookup {
    bool remote, cached, missing;
    struct path path; /* to be used in place of the name */
};

static struct lookup look_up(int folder, const char *name)
{
    int error = errno;
    struct path full = full_name(folder, name);
    struct lookup found = {.remote = is_mounted(&full)};
    struct stat status;
    snprintf(found.path.text, sizeof found.path.text, "%s", name);
    found.cached = found.remote && *name &&
                   (NEXT_LARGE(lstat)(full.text, &status) != 0 || S_ISREG(status.st_mode));
    if (found.cached) {
        pthread_mutex_lock(&mutex);
        int handle = entry_of(&full)->handle;
        found.missing = handle < 0;
        found.path = link_to(handle);
    }
    errno = found.missing ? ENOENT : error;
    return found;
}

static int finish(const struct lookup *found, int result)
{
    if (found->cached)
        unlock();
    return result;
}

/* The link under /proc that stands for a cached name must be followed. */
static int following(const struct lookup *found, int flags, int nofollow)
{
    return found->cached ? flags & ~nofollow : flags;
}

/* Pages */

/* Gives the cache of an open file with the mutex held, or NULL if it is none of the server's. */
static struct file *lock_file(int fd, struct stat *status)
{
    if (!is_remote(fd) || NEXT_LARGE(fstat)(fd, status) != 0 || !S_ISREG(status->st_mode))
        return NULL;
    pthread_mutex_lock(&mutex);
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

enum { KEEP_PAGES = 0, DROP_PAGES = 1, NOW_LOCKED = 2, NOW_UNLOCKED = 4, DROP_UNWRITTEN = 8 };

static void write_back(int fd, int then)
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

/* Calls that take names */

static int open_name(int folder, const char *name, int flags, va_list arguments)
{
    bool creates = flags & O_CREAT;
    mode_t mode = creates || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
    struct lookup found = look_up(folder, name);
    if (!found.remote)
        return NEXT_LARGE(openat)(folder, name, flags, mode);
    bool asks_server = creates && (found.missing || flags & O_EXCL);
    int fd = -1;
    if (!asks_server && !found.missing)
        fd =
            NEXT_LARGE(openat)(folder, found.path.text, following(&found, flags, O_NOFOLLOW), mode);
    finish(&found, fd);
    if (asks_server) {
        hear_of_parent(folder, name);
        fd = NEXT_LARGE(openat)(folder, name, flags, mode);
    }
    if (fd >= 0 && !(flags & O_PATH)) {
        if (!ends_in_dot(name))
            hear_of_folder(path_of_descriptor(fd));
        write_back(fd, DROP_UNWRITTEN);
    }
    return fd;
}

int openat(int folder, const char *name, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int fd = open_name(folder, name, flags, arguments);
    va_end(arguments);
    return fd;
}

int open(const char *name, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int fd = open_name(AT_FDCWD, name, flags, arguments);
    va_end(arguments);
    return fd;
}

int fstatat(int folder, const char *name, struct stat *status, int flags)
{
    struct lookup found = look_up(folder, name);
    flags = following(&found, flags, AT_SYMLINK_NOFOLLOW);
    int result = found.missing ? -1 : NEXT_LARGE(fstatat)(folder, found.path.text, status, flags);
    return finish(&found, result);
}

int stat(const char *name, struct stat *status)
{
    return fstatat(AT_FDCWD, name, status, 0);
}

int lstat(const char *name, struct stat *status)
{
    return fstatat(AT_FDCWD, name, status, AT_SYMLINK_NOFOLLOW);
}

#ifdef AT_STATX_FORCE_SYNC
int statx(int folder, const char *name, int flags, unsigned mask, struct statx *status)
{
    if (flags & AT_STATX_FORCE_SYNC) {
        hear_of_folder(full_name(folder, name));
        if (!*name)
            write_back(folder, DROP_UNWRITTEN);
    }
    struct lookup found = look_up(folder, name);
    flags = following(&found, flags, AT_SYMLINK_NOFOLLOW);
    int result = found.missing ? -1 : NEXT(statx)(folder, found.path.text, flags, mask, status);
    return finish(&found, result);
}
#endif

int access(const char *name, int how)
{
    struct lookup found = look_up(AT_FDCWD, name);
    return finish(&found, found.missing ? -1 : NEXT(access)(found.path.text, how));
}

int fstatfs(int fd, struct statfs *status)
{
    int result = NEXT_LARGE(fstatfs)(fd, status);
    if (result == 0 && is_remote(fd))
        status->f_type = NFS_TYPE;
    return result;
}

int statfs(const char *name, struct statfs *status)
{
    struct lookup found = look_up(AT_FDCWD, name);
    int result = found.missing ? -1 : NEXT_LARGE(statfs)(found.path.text, status);
    if (result == 0 && found.remote)
        status->f_type = NFS_TYPE;
    return finish(&found, result);
}

DIR *opendir(const char *name)
{
    if (!ends_in_dot(name))
        hear_of_folder(full_name(AT_FDCWD, name));
    return NEXT(opendir)(name);
}

int scandir(const char *name, struct dirent ***list, int (*filter)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **))
{
    if (!ends_in_dot(name))
        hear_of_folder(full_name(AT_FDCWD, name));
    return NEXT_LARGE(scandir)(name, list, filter, compare);
}

int mkostemp(char *pattern, int flags)
{
    hear_of_parent(AT_FDCWD, pattern);
    return NEXT_LARGE(mkostemp)(pattern, flags);
}

int unlinkat(int folder, const char *name, int flags)
{
    struct lookup found = look_up(folder, name);
    if (finish(&found, found.missing))
        return -1;
    hear_of_parent(folder, name);
    return NEXT(unlinkat)(folder, name, flags);
}

int unlink(const char *name)
{
    return unlinkat(AT_FDCWD, name, 0);
}

int linkat(int old_folder, const char *old_name, int folder, const char *name, int flags)
{
    int result = NEXT(linkat)(old_folder, old_name, folder, name, flags);
    if (result == 0)
        hear_of_parent(folder, name);
    else
        forget_file(full_name(folder, name));
    return result;
}

int link(const char *old_name, const char *name)
{
    return linkat(AT_FDCWD, old_name, AT_FDCWD, name, 0);
}

int renameat(int old_folder, const char *old_name, int folder, const char *name)
{
    static _Atomic long renames;
    const char *fatal = getenv("NFS_DIES_AT_RENAME");
    hear_of_parent(old_folder, old_name);
    bool remote = hear_of_parent(folder, name);
    if (remote && fatal && ++renames == strtol(fatal, NULL, 10))
        raise(SIGKILL);
    int result = NEXT(renameat)(old_folder, old_name, folder, name);
    if (result != 0 || !remote || !getenv("NFS_LOSES_REPLIES"))
        return result;
    errno = ENOENT;
    return -1;
}

int rename(const char *old_name, const char *name)
{
    return renameat(AT_FDCWD, old_name, AT_FDCWD, name);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
