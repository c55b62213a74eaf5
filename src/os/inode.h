/* A file apart from its names and its format: which file it is, and where it has data. */
#ifndef OS_INODE_H
#define OS_INODE_H

#include "format/extents.h"
#include "os/part.h"

static inline bool is_same_inode(const struct inode_facts *a, const struct inode_facts *b)
{
    return a->exists == b->exists && a->device == b->device && a->number == b->number;
}

/* Whether two paths are one entry of one folder, which two hard links are not. */
int is_same_entry(const char *left, const char *right, bool *same);

/* Adds the ranges of the first `size` bytes that are not holes. */
int part_find_data(const struct part *part, int64_t size, struct extents *extents);

/* A hint: later reads of what has been synced should come from the disk. */
void part_drop_cache(const struct part *part);

int part_set_times(const struct part *part, const struct inode_facts *model);

#endif
