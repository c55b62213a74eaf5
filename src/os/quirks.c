/* Recognising file systems, and getting past a client's cache. */
#include "os/quirks.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "os/path.h"

static const struct {
    unsigned type, quirks;
} known_systems[] = {
    {0xEF53, LIKES_RESERVING | FLUSHES_AFTER_TRUNCATION | LIKES_UNCACHED}, /* ext4 */
    {0x58465342, LIKES_UNCACHED},                                          /* XFS */
    {0x65735546, CACHES_NAMES | CACHES_CONTENTS | INVENTS_INODES},         /* FUSE */
    {0x6969, CACHES_NAMES | CACHES_CONTENTS | KEEPS_WRITES | WIDENS_WRITES | SPANS_NODES}, /* NFS */
    {0x0BD00BD0, SPANS_NODES | HAS_STRIPES}, /* Lustre */
    {0x47504653, SPANS_NODES},               /* GPFS */
    {0x19830326, SPANS_NODES},               /* BeeGFS */
};

/* The device and the quirks of the last network file system. That asks all its servers, so its
 * answer is kept. That of any other is not: after an unmount, its device number can go to one that
 * needs more care. */
static _Atomic uint64_t last = UINT64_MAX;

static _Atomic bool has_met;

/* The last device without a disk's number, such as a tmpfs, that was found to cache no names. This
 * spares stat_current the question; an open still asks. */
static _Atomic uint64_t last_plain = UINT64_MAX;

unsigned quirks_of(int fd)
{
    struct stat file;
    struct statfs system;
    if (fstat(fd, &file))
        return 0;
    uint64_t known = last;
    if (known / QUIRK_LIMIT == file.st_dev)
        return known % QUIRK_LIMIT;
    if (fstatfs(fd, &system))
        return 0;
    unsigned quirks = 0;
    for (size_t i = 0; i < sizeof known_systems / sizeof *known_systems; i++)
        if (known_systems[i].type == (unsigned)system.f_type)
            quirks = known_systems[i].quirks;
    if (quirks & (SPANS_NODES | CACHES_NAMES))
        last = (uint64_t)file.st_dev * QUIRK_LIMIT + quirks;
    if (quirks & CACHES_NAMES)
        has_met = true;
    else if (!major(file.st_dev))
        last_plain = file.st_dev;
    return quirks;
}

bool has_met_name_cache(void)
{
    return has_met;
}

/* Takes the last part off a path. False if that leaves no name. */
static bool go_up(char *path)
{
    char *end = path + (path_base(path) - path);
    while (end > path && end[-1] == '/')
        end--;
    *end = 0;
    return end > path;
}

static bool copy_path(char copy[PATH_MAX], const char *path)
{
    return strlen(path) < PATH_MAX && memcpy(copy, path, strlen(path) + 1);
}

bool quirk_refresh_name(const char *path)
{
    char name[PATH_MAX];
    int code = errno, folder = -1;
    bool caches = false;
    /* The name that is wrongly believed to be missing may be that of a folder on the way. */
    for (bool goes_on = copy_path(name, path); goes_on;) {
        folder = open_folder_of(name);
        caches = folder < 0 ? errno == EACCES : quirks_of(folder) & CACHES_NAMES;
        goes_on = folder < 0 && (errno == ENOENT || errno == ESTALE) && go_up(name);
    }
    /* An NFS client gives up its names once it sees that the folder has changed. */
    if (caches && folder >= 0)
        quirk_refresh_size(folder);
    if (folder >= 0)
        (void)close(folder); /* it was not used */
    /* FUSE looks a name up afresh only for a call that would create it. This one cannot succeed,
     * as nobody may link to a folder. */
    if (caches)
        (void)!linkat(AT_FDCWD, "/", AT_FDCWD, name, 0);
    errno = code;
    return caches;
}

void quirk_refresh_folder_of(const char *path)
{
    char folder[PATH_MAX];
    if (has_met && copy_path(folder, path) && go_up(folder))
        (void)quirk_refresh_name(folder);
}

void quirk_refresh_listing(const char *folder)
{
    struct stat status;
    if (stat_current(folder, &status, true) || !has_met)
        return;
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    if (quirks_of(fd) & CACHES_NAMES)
        quirk_refresh_contents(fd);
    (void)close(fd); /* it was not used */
}

void quirk_announce_name(const char *path)
{
    int folder = has_met ? open_folder_of(path) : -1;
    if (folder < 0)
        return;
    if (quirks_of(folder) & CACHES_NAMES)
        (void)futimens(folder, NULL);
    (void)close(folder); /* it was not used */
}

/* A file system that lies on a disk of this machine has that disk's number. */
static bool may_cache_names(dev_t device)
{
    uint64_t known = last;
    return known / QUIRK_LIMIT == device ? known & CACHES_NAMES
                                         : !major(device) && device != last_plain;
}

int stat_current(const char *path, struct stat *status, bool follows_links)
{
    int result = follows_links ? stat(path, status) : lstat(path, status);
    bool is_in_doubt =
        result ? errno == ENOENT || errno == ESTALE : may_cache_names(status->st_dev);
    if (!is_in_doubt || !quirk_refresh_name(path))
        return result;
    return follows_links ? stat(path, status) : lstat(path, status);
}

bool retries_if_stale(bool is_stale, int *retries)
{
    enum { MOST_RETRIES = 19 };
    if (!is_stale || ++*retries > MOST_RETRIES)
        return false;
    error_forget();
    return true;
}

bool is_another_file(int fd, const char *path)
{
    struct stat opened, named;
    return fstat(fd, &opened) || stat(path, &named) || opened.st_ino != named.st_ino;
}

void quirk_refresh_size(int fd)
{
    struct statx status;
    (void)statx(fd, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_SIZE, &status);
}

void quirk_refresh_contents(int fd)
{
    quirk_refresh_size(fd);
    (void)posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}
