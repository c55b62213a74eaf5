/* The cache of names, and the calls that take names.
 *
 * What a lookup gave, a file or nothing, is believed for a minute. The client asks again
 * only if the server has deleted that file, or if it has had news of the folder: by changing it or
 * trying to, by opening or listing it under a name that does not end in a dot, or by a statx that
 * forces a sync. A link that cannot be made renews only that name, and only if it stood for a file.
 * An open file never shows that it has lost its last name.
 *
 * With $NFS_LOSES_REPLIES, each rename is carried out and then fails, as when the request is sent
 * twice. With $NFS_DIES_AT_RENAME=N, the client is killed in place of its Nth. */
#include "client.h"

#include <dirent.h>
#include <signal.h>
#include <sys/vfs.h>
#include <time.h>

enum { NFS_TYPE = 0x6969, BELIEVED_SECONDS = 60 };

struct entry {
    struct entry *next;
    struct path name;
    int handle; /* keeps the file within reach after a rename; -1 if there was none */
    time_t expiry;
};

static struct entry *entries;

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
    lock();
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
    lock();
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
        lock();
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

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library has its own. */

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
