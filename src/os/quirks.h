/* What has to be done differently on some kinds of file system. Each was found on a real one.
 * These are hints: if a call fails here, the one that it was made for tells. */
#ifndef OS_QUIRKS_H
#define OS_QUIRKS_H

#include <stdbool.h>

enum quirk {
    NO_QUIRK,

    /* ext4. One call to reserve a long range is much cheaper than a write's own bookkeeping, block
     * by block, during which it holds the lock that all writers of the file share. */
    LIKES_RESERVING,

    /* FUSE, and so GlusterFS. For a while a client believes what a name last stood for, and how
     * long that file was, although another client has renamed or written it. And it goes on using
     * its pages of a file that it wrote to at the same time as another. */
    KEEPS_STALE_CACHES,
};

enum quirk quirk_of(int fd);

/* These ask the server. The first tells whether `path` has come to mean another file than `fd`. */
bool quirk_is_outdated(int fd, const char *path);
void quirk_refresh_size(int fd);
void quirk_refresh_contents(int fd);

#endif
