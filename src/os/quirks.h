/* What has to be done differently on some kinds of file system. These functions ignore failures:
 * the real open, read or write that follows reports them. */
#ifndef OS_QUIRKS_H
#define OS_QUIRKS_H

#include <stdbool.h>
#include <sys/stat.h>

enum quirk {
    /* ext4. One call to reserve a long range is much cheaper than a write's own bookkeeping, block
     * by block, during which it holds the lock that all writers of the file share. */
    LIKES_RESERVING = 1,

    /* ext4. After a file was cut to nothing, its close writes the new data out and waits. */
    FLUSHES_AFTER_TRUNCATION = 2,

    /* NFS and FUSE, and so GlusterFS. For a while a client believes what a name last stood for,
     * or that it stood for nothing, although another client has since renamed or created it. */
    CACHES_NAMES = 4,

    /* NFS and FUSE. Even after a new open, a client believes how long the file was, and goes on
     * using its pages of a file that it wrote to at the same time as another. */
    CACHES_CONTENTS = 8,

    /* NFS. A client sends a whole page for a write to a part of it, and so undoes what another
     * client has written to the rest. It does not if the descriptor has O_DSYNC. */
    WIDENS_WRITES = 16,

    /* NFS, Lustre, GPFS and BeeGFS: every node that has the folder sees the same files in it. */
    SPANS_NODES = 32,

    /* Lustre. A file lies on one server, unless it is given more when it is created. */
    HAS_STRIPES = 64,

    /* FUSE. The number of an inode may be another after the next mount. */
    INVENTS_INODES = 128,

    /* NFS. Written bytes stay on the client until a sync or a close, and leave in any order. */
    KEEPS_WRITES = 256,

    /* ext4 and XFS. Large transfers are faster past the page cache; see os/uncached.h. */
    LIKES_UNCACHED = 512,

    QUIRK_LIMIT = 1024,
};

/* A set of the above. */
unsigned quirks_of(int fd);

/* Whether this process has opened anything on a file system with CACHES_NAMES. Code that runs only
 * after an open in the same folder checks this first, and so makes no extra system call on other
 * file systems. */
bool has_met_name_cache(void);

/* Makes a client that caches names ask its server for this one. False if no such client is there.
 * It leaves errno as it was. */
bool quirk_refresh_name(const char *path);

/* The same for the name of the folder that holds `path`, in which a file has been opened before. */
void quirk_refresh_folder_of(const char *path);

/* The same for the list of a folder's entries. */
void quirk_refresh_listing(const char *folder);

/* A client of NFS 3 tells by a folder's time whether it has changed. So if it has looked for a name
 * in the very tick in which that was created, it misses the name until the next change. This is
 * such a change, to the folder that holds `path`. */
void quirk_announce_name(const char *path);

/* stat and lstat, of what the name means on the server. */
int stat_current(const char *path, struct stat *status, bool follows_links);

/* A server forgets a file that another client has replaced, and every call on it then fails with
 * ESTALE. Whoever reads a file in one go starts again while this gives true. It then forgets
 * the error, and counts the attempt in *retries, which starts at 0. */
bool retries_if_stale(bool is_stale, int *retries);

/* Whether `path` means another file than `fd`. */
bool is_another_file(int fd, const char *path);

/* These ask the server. */
void quirk_refresh_size(int fd);
void quirk_refresh_contents(int fd);

#endif
