/* Recognising file systems, and getting past a client's cache. */
#include "os/quirks.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { EXT4_TYPE = 0xEF53, FUSE_TYPE = 0x65735546, QUIRKS = 4 };

enum quirk quirk_of(int fd)
{
    /* The last answer is kept, because a parallel file system asks all its servers for one. */
    static _Atomic uint64_t last = UINT64_MAX;
    struct stat file;
    struct statfs system;
    if (fstat(fd, &file))
        return NO_QUIRK;
    uint64_t known = last;
    if (known / QUIRKS == file.st_dev)
        return known % QUIRKS;
    if (fstatfs(fd, &system))
        return NO_QUIRK;
    enum quirk quirk = system.f_type == EXT4_TYPE   ? LIKES_RESERVING
                       : system.f_type == FUSE_TYPE ? KEEPS_STALE_CACHES
                                                    : NO_QUIRK;
    last = (uint64_t)file.st_dev * QUIRKS + quirk;
    return quirk;
}

bool quirk_is_outdated(int fd, const char *path)
{
    struct stat opened, named;
    /* Only a call that would create the name looks it up afresh. This one cannot succeed, as
     * nobody may link to a directory. */
    (void)!linkat(AT_FDCWD, "/", AT_FDCWD, path, 0);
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
