/* What arrays a container holds, and where their boxes lie.
 *
 * Scanning the streams gives entries, as bytes. The members of a team each scan a share and pool
 * them; then each builds the same catalog. */
#ifndef ARRAY_CATALOG_H
#define ARRAY_CATALOG_H

#include "array/description.h"
#include "container/container.h"

struct box {
    struct description description;
    int task;
    int64_t at;    /* of its data, in the task's stream */
    int64_t rank;  /* where boxes overlap, the highest wins */
    int64_t reach; /* along dimension 0, of this box and all before it */
};

struct array {
    char *name;
    struct description description; /* with the shape of the whole */
    struct box *boxes;              /* by their start along dimension 0 */
    size_t nboxes;
    const char *flaw; /* why it cannot be read, or NULL */
    int flawed_tasks[2];
};

struct catalog {
    struct buffer entries;
    struct box *boxes;
    struct array *arrays; /* by name */
    size_t nboxes, narrays;
};

static inline const struct catalog *catalog_of(const struct container *container)
{
    return container->attachment;
}

/* Makes a reader's catalog, which needs all streams. Collective over `team`. */
int catalog_make(struct container *container, struct team *team, int err);

/* Refuses an unknown or flawed array. */
int catalog_find(const struct catalog *catalog, const char *name, const struct array **array);

#endif
