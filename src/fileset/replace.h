/* Giving a pending file its home. */
#ifndef FILESET_REPLACE_H
#define FILESET_REPLACE_H

#include "fileset/instances.h"
#include "os/lock.h"

/* Creates the file that is to replace the one at `home`. It is always a new one: an old one may
 * still be open somewhere, or be known to an NFS client. For file 0, `lock` is taken; else it is
 * NULL. */
int create_pending(struct part *part, const char *home, const struct striping *striping,
                   struct lock *lock);

/* Renames the file that is pending for `home`, whatever it is. */
int rename_pending(const char *home);

/* Renames it if it is closed and has that identity, and makes that last. Anybody may do this for a
 * later file once file 0 has that identity, and several may try at once. */
int complete_replacement(const char *home, int64_t identity);

/* The same without making it last, which would wait for all of the file's data. */
int complete_unsynced(const char *home, int64_t identity);

/* Fails unless the file that is pending for `home` is closed and has that identity. */
int check_pending(const char *home, int64_t identity);

enum {
    UNLOCKED = 1, /* another writer may have the pending name */
    UNSYNCED = 2, /* the commit need not outlast a loss of power */
};

/* Commits a container by renaming its pending file 0. `how` is 0, or has the flags above.
 * `*committed` can be true after an error, if the old file could not be put back. */
int commit_first_file(const char *home, int64_t identity, int how, bool *committed);

#endif
