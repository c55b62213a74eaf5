/* Draining: after the close, a thread of each member copies its staged files to the pending ones.
 *
 * Each notes its tasks in the drain status. The root's thread commits once none is missing, and
 * removes the status; seeing that, the others remove their staged files. After a crash, a repair
 * does the same steps. */
#ifndef COMMIT_DRAIN_H
#define COMMIT_DRAIN_H

#include "fileset/names.h"
#include "os/lock.h"

struct drain {
    struct fileset fileset;
    char *key; /* the same for all spellings of the container's name */
    int64_t identity;
    int rank;
    bool keep;
    struct lock lock;
    struct buffer copies; /* texts: a staged file, the home of its target, a staged file, ... */
    struct buffer homes;  /* texts: that of file 0, and at the root those of all files */

    struct drain *next;
    bool done; /* a drain that is done stays listed only if it has failed */
    struct error error;
};

int drain_key(const char *name, char **key);
void drain_free(struct drain *drain);

/* Takes the drain over. Starting cannot fail: what is wrong by then is reported by a wait. */
void drain_start(struct drain *drain);

/* Waits for this process's drains of the container with that name, or for all if it is NULL, and
 * gives the error of one that has failed. Each failure is given once. */
int drain_wait(const char *name) SHARED(drain_wait);
bool drain_is_busy(void) SHARED(drain_is_busy);

#endif
