/* Sharing the work of checking arrays. Each is cut along one axis into *zones* with about equally
 * many boxes, and the member that has a zone is sent all boxes that reach into it. */
#ifndef ARRAY_ZONES_H
#define ARRAY_ZONES_H

#include "array/catalog.h"

struct zone {
    const struct array *array;
    struct region region;
    struct box_set boxes; /* by task, and then as written */
};

/* Those of one member, in the order of the arrays. Lists and flawed arrays have none. */
struct zones {
    struct zone *items;
    size_t count, room;
    int *members; /* by task: the keeper of its stream, if a box has come from that */
    struct messages received;
};

/* Collective, for a catalog in which no two members have the same batch. A member can fail alone.
 * The zones must be freed, even after an error. */
int zones_deal(const struct container *container, struct team *team, int err,
               const struct catalog *catalog, struct zones *zones);
void zones_free(struct zones *zones);

#endif
