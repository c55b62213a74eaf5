/* Making a container whole after its writer died, or after files were lost. In this order:
 *
 *   1. a staged container is copied from this node (staged.c);
 *   2. the renames of a commit that was cut short are finished;
 *   3. lost and damaged files are rebuilt, if there is redundancy;
 *   4. files that were never closed get their tables (unclosed.c).
 *
 * A repair destroys nothing that it has not saved, and one that is killed can be run again. It
 * takes the lock that a writer holds, so it never works beside one. */
#ifndef REPAIR_REPAIR_H
#define REPAIR_REPAIR_H

#include "container/container.h"

struct repair {
    struct fileset fileset;
    struct words words;
    void (*saved)(void *context, int task, sion_int64 bytes);
    void *context;
    bool is_unasked; /* an append makes it */

    struct lock lock;
    int repaired; /* the result: physical files */
};

int repair_container(struct repair *repair);

/* Closes a container that an append could not open, if a lock proves that its writer is dead.
 * Warns if it has done so, and leaves no error of its own if not. */
bool repair_for_append(const struct container *appender);

/* live.c: in place of a reader's redundancy, it loads what a writer has flushed so far. */
extern const struct redundancy_ops live_recovery;

/* staged.c. `*arrived` is false if the container is still not under its name. */
int repair_staged(struct repair *repair, const char *home, bool *arrived);

/* unclosed.c. It also tells `saved` of every stream. */
int repair_unclosed(struct repair *repair);

#endif
