/* Whether tasks whose boxes overlap have stored the same values there. */
#ifndef ARRAY_COMPARE_H
#define ARRAY_COMPARE_H

#include "array/zones.h"

/* Collective over `team`, for a reader or for a writer that has written all. It takes one exchange,
 * and a second only if boxes of different tasks overlap.
 *
 * For each of its zones in which tasks disagree, a member calls `found` as catalog_judge does. The
 * others are not told the result. */
int compare_overlaps(struct container *container, struct team *team, int err,
                     const struct zones *zones, int found(int err, void *context), void *context);

#endif
