/* What the table of mounts says about a file's file system. */
#ifndef OS_MOUNTS_H
#define OS_MOUNTS_H

#include <stdbool.h>
#include <stdint.h>

/* Whether a lock on this file is known to hold on every node that can write to it. */
bool locks_reach_all_nodes(const char *path);

/* The same from the text of /proc/self/mountinfo, which it cuts into pieces. */
bool mount_shares_locks(char *table, uint64_t device);

#endif
