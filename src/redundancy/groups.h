/* Which files protect each other with parity. */
#ifndef REDUNDANCY_GROUPS_H
#define REDUNDANCY_GROUPS_H

#include "redundancy/erasure.h"

/* A list of groups is a buffer of them. */
static inline struct parity_group *groups_in(const struct buffer *list, size_t *count)
{
    *count = list->size / sizeof(struct parity_group);
    return (void *)list->data;
}

/* Makes groups of at most `wished_size` files, each from another place. `places` has a number for
 * the node of each file. Refuses if that leaves a group with no more files than `layers`. The bytes
 * of the files are left 0. */
int groups_form(const int64_t *places, int files, int wished_size, int layers, struct buffer *list);

/* As a parity file stores its group. Taking trusts nothing, and is false for an impossible one. */
void group_put(struct buffer *buffer, const struct parity_group *group);
bool group_take(struct reader reader, int files, int layers, struct parity_group *group);

/* Negative if the file is not in the group. */
int position_in(const struct parity_group *group, int file);

#endif
