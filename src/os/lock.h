/* How a writer shows that it is alive: it holds a lock on its file 0, which the system releases if
 * it dies. The lock is on a byte past the largest offset, so it is in the way of no transfer. */
#ifndef OS_LOCK_H
#define OS_LOCK_H

#include "os/part.h"

struct lock {
    int fd;
    bool held;
    bool unsupported; /* by the file system, so it says nothing about other writers */
};

/* Fails with EBUSY if somebody else has it. The lock outlasts the part's descriptor. */
int lock_take(struct lock *lock, const struct part *part);

/* The same by name. It takes none if there is no file that this process could write to. */
int lock_take_at(struct lock *lock, const char *path);

/* The same for somebody who only looks: it does not wait, and is not in the way of other probes. */
int lock_probe_at(struct lock *lock, const char *path);

void lock_release(struct lock *lock);

/* In a forked child, which must leave the parent its lock. */
void lock_forget(struct lock *lock);

#endif
