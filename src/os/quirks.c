/* Recognising file systems, and getting past a client's cache. */
#include "os/quirks.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "os/path.h"

static const struct {
    unsigned type, quirks;
} known_systems[] = {
    {0xEF53, LIKES_RESERVING | FLUSHES_AFTER_TRUNCATION},          /* ext4 */
    {0x65735546, CACHES_NAMES | CACHES_CONTENTS | INVENTS_INODES}, /* FUSE */
    {0x6969, CACHES_NAMES | WIDENS_WRITES | SPANS_NODES},          /* NFS */
    {0x0BD00BD0, SPANS_NODES | HAS_STRIPES},                       /* Lustre */
    {0x47504653, SPANS_NODES},                                     /* GPFS */
    {0x19830326, SPANS_NODES},                                     /* BeeGFS */
};

unsigned quirks_of(int fd)
{
    /* A network file system asks all its servers, so its answer is kept. That of any other is not:
     * after an unmount, its device number can go to one that needs more care. */
    static _Atomic uint64_t last = UINT64_MAX;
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
    return quirks;
}

bool quirk_refresh_name(const char *path)
{
    /* Opening the folder makes an NFS client check whether its entries have changed. */
    int folder = open_folder_of(path);
    bool caches = folder < 0 ? errno == EACCES : quirks_of(folder) & CACHES_NAMES;
    if (folder >= 0)
        (void)close(folder); /* it was not used */
    /* FUSE looks a name up afresh only for a call that would create it. This one cannot succeed,
     * as nobody may link to a folder. */
    if (caches)
        (void)!linkat(AT_FDCWD, "/", AT_FDCWD, path, 0);
    return caches;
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
