/* Taking hold of all that has one container's name, in order to copy, replace or remove it.
 *
 * Unlike a writer, which clears away whatever looks like an earlier container of its name, this
 * touches only files that are known to be the container's. */
#ifndef MANAGE_HOLD_H
#define MANAGE_HOLD_H

#include "fileset/members.h"
#include "os/lock.h"

enum purpose { TO_COPY, TO_REPLACE, TO_REMOVE };

struct hold {
    enum purpose purpose;
    struct fileset set;
    struct location first;
    char *pending_first;
    struct inode_facts inode, pending_inode; /* at those two paths */
    struct lock lock, pending_lock;
    struct members members, pending;
};

/* Finds the home, and refuses a name that cannot be a container's. It must be released, even after
 * an error. */
int hold_locate(struct hold *hold, const char *name, enum purpose purpose);

/* Refuses a live writer and lists the files. Unless it is only to copy, it keeps writers away until
 * the release. `source` is NULL, or what is to replace this container. */
int hold_take(struct hold *hold, const struct hold *source);

/* Refuses to give up unclosed files if no lock could tell that their writer has ended. */
int hold_check_ended(const struct hold *hold);

static inline bool hold_is_empty(const struct hold *hold)
{
    return !hold->members.count && !hold->pending.count && !hold->pending_inode.exists;
}

/* Finishes a commit that was cut short, and removes what was never committed. */
int hold_settle(struct hold *hold);

/* Removes those of the container's files that still have their names, file 0 first. */
int hold_remove(const struct hold *hold);

void hold_release(struct hold *hold);

/* Fails unless this temporary name is free, or has a file that a writer has left there. */
int check_temporary(const char *path);

int in_the_way(const char *path);

#endif
