/* Whether tasks whose boxes overlap have stored the same values there. */
#ifndef ARRAY_COMPARE_H
#define ARRAY_COMPARE_H

#include "array/zones.h"

/* Collective over `team`, for a reader or for a writer that has written all. It takes one exchange,
 * and a second only if boxes of different tasks overlap. For each array whose values differ within
 * this member's zones, it calls `found` with that as the pending error. The other members do not
 * learn of it. */
int compare_overlaps(struct container *container, struct team *team, int err,
                     const struct zones *zones, int found(int err, void *context), void *context);

#endif
