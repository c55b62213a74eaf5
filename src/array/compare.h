/* Whether tasks whose boxes overlap have stored the same values there. */
#ifndef ARRAY_COMPARE_H
#define ARRAY_COMPARE_H

#include "array/catalog.h"

/* Collective over `team`, for a reader or for a writer that has written all. It takes one exchange,
 * and a second only if boxes of different tasks overlap.
 *
 * Only the root needs the catalog, and `members`, which gives for each task the member that has its
 * stream; NULL if the root has all. For each array on which tasks disagree, the root calls `found`
 * as catalog_judge does. The other members are not told the result. */
int compare_overlaps(struct container *container, struct team *team, int err,
                     const struct catalog *catalog, const int *members,
                     int found(int err, void *context), void *context);

#endif
