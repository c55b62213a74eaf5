/* Buddy checkpoints. The tasks of file f are node f, and copy j of that file is kept by node
 * f - j - 1.
 *
 * Copies are made at close from the finished file, leader to leader, so they hold every byte
 * however it was written. A restart first finds a sound instance of each file; from there on it is
 * an ordinary open, except that a task which cannot see that instance has its stream sent over. */
#ifndef SURVIVAL_BUDDY_H
#define SURVIVAL_BUDDY_H

#include "container/protocol.h"

static inline int buddy_host(int file, int copy, int files)
{
    return (file - copy - 1 + files) % files;
}

static inline int buddy_guest(int node, int copy, int files)
{
    return (node + copy + 1) % files;
}

/* buddy.c. Names the copies that a leader will keep, and those that a task reports. */
int buddy_name_copies(struct container *container);
int buddy_name_roles(struct container *container);

/* Collective, once the originals are closed. */
int buddy_copy(struct container *container, int err);

/* restart.c. Collective, in place of the root's plan: it takes the claims from the messages, and
 * leaves the leaders with their files. */
int buddy_restart(struct container *container, struct plan *plan, int err,
                  struct messages *messages);

/* fetch.c. Collective, once the members are seated. */
int buddy_fetch(struct container *container, int err);

/* Tells one file from another of the same name on another node. */
int buddy_fingerprint(const struct part *part, uint32_t *fingerprint);

#endif
