/* Taking hold of all that has one container's name, in order to copy, replace or remove it.
 *
 * Unlike a writer, which clears away whatever looks like an earlier container of its name, this
 * touches only files that are known to be the container's. */
#ifndef FILESET_HOLD_H
#define FILESET_HOLD_H

#include "fileset/list.h"
#include "os/lock.h"

enum purpose { TO_COPY, TO_REPLACE, TO_REMOVE };

struct hold {
    enum purpose purpose;
    struct fileset set;
    struct location first;
    struct inode_facts inode, pending_inode; /* at the home of file 0, and at its pending path */
    struct lock lock, pending_lock;
    struct listing listing, pending;
};

/* Finds the home, and refuses a name that cannot be a container's. It must be released, even after
 * an error. */
int hold_locate(struct hold *hold, const char *name, file_router *router, enum purpose purpose);

/* Refuses a live writer and lists the files. Unless it is only to copy, it keeps writers away until
 * the release. `source` is NULL, or what is to replace this container. */
int hold_take(struct hold *hold, const struct hold *source);

/* A free lock on `first`, which is file 0, usually proves that the writer is dead. Gives NULL if it
 * does here, and else the reason why not, for a message. */
const char *doubt_about_writer(const struct lock *lock, const char *first, bool has_identity);

/* Refuses to give up unclosed files if no lock could tell that their writer has ended. */
int hold_check_ended(const struct hold *hold);

/* Finishes a commit that was cut short, and removes what was never committed. */
int hold_settle(struct hold *hold);

/* Removes those of the container's files that still have their names, file 0 first. */
int hold_remove(const struct hold *hold);

void hold_release(struct hold *hold);

enum {
    WRITER_HAS_ENDED = 1, /* assume so even where no lock can prove it */
    NAMED_BY_SERIES = 2,  /* the name is a checkpoint's, so even a lone empty file goes */
};

/* All of the above, for sion_remove and sionrm. `how` is 0, or those flags. *done stays false,
 * without an error, if nothing has this name. */
int remove_container(const char *name, file_router *router, int how, bool *done);

/* Fails unless this temporary name is free, or has a file that a writer has left there. */
int check_temporary(const char *path);

int in_the_way(const char *path);

#endif
