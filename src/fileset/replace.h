/* Replacing a container so that its name holds the old one or the new one, whole, at every moment.
 *
 * All files are written under pending names and synced. Renaming file 0 is the commit. The other
 * files follow; until they have, a reader who finds that one has another identity than file 0 takes
 * the pending one. The next replacement finishes those renames before it reuses the pending names.
 *
 * A writer creates the pending file 0 first and locks it, which reserves all the pending names.
 * Where there are no locks a second writer takes it away, and the first one's commit then fails. */
#ifndef FILESET_REPLACE_H
#define FILESET_REPLACE_H

#include "fileset/instances.h"
#include "os/lock.h"
#include "team/team.h"

enum {
    UNLOCKED = 1, /* another writer may have the pending name */
    UNSYNCED = 2, /* the commit need not outlast a loss of power */
};

/* One member's part in a replacement. Whoever sees all the files can be a team of one. */
struct replacement {
    const struct fileset *set;
    struct team *team;
    int64_t identity;
    int how; /* 0, or the flags above */
    bool has_first;
    struct buffer homes; /* texts: those of this member's files, with file 0 first if it has that */
    bool is_committed;   /* it can be after an error, if the old file could not be put back */
};

/* Adds the homes of all originals, for a team of one. */
int replacement_add_originals(struct replacement *it, int files);

/* Collective: frees the pending names, which may still be those of the container that is there. */
int replacement_begin(struct replacement *it, int err);

/* Collective, once all pending files are closed and synced: renames file 0. */
int replacement_commit(struct replacement *it, int err);

/* After that. The first renames this member's other files, the second removes what only older
 * containers had, and the third does both. */
int replacement_complete(const struct replacement *it);
int replacement_clear(const struct replacement *it);

static inline int replacement_finish(const struct replacement *it)
{
    int err = replacement_complete(it);
    return err ? err : replacement_clear(it);
}

/* Creates the file that is to replace the one at the location. It is always a new one: an old one
 * may still be open somewhere, or be known to an NFS client. For a writer's file 0, `lock` is
 * taken; else it is NULL. */
int create_pending(struct part *part, const struct location *location,
                   const struct striping *striping, struct lock *lock);

/* Renames the file that is pending for `home`, whatever it is. */
int rename_pending(const char *home);

/* Renames it if it is closed and has that identity. Anybody may do this for a later file once file
 * 0 has that identity, and several may try at once. */
int complete_replacement(const char *home, int64_t identity, int how);

/* Fails unless the file that is pending for `home` is closed and has that identity. */
int check_pending(const char *home, int64_t identity);

/* Fails with EBUSY if the job has lost its lease, that is, if the file at `path` is gone. With NULL
 * it succeeds. See `permit` in names.h. */
int check_permit(const char *path);

/* Removes what earlier containers of that name have left, beside the one with this summary. They
 * are sought in the folder, since those of a damaged container cannot be known from its file 0. */
int remove_leftovers(const struct fileset *set, const struct summary *keep);

#endif
