/* What arrays and attributes a container holds, and where the boxes lie.
 *
 * The members of a team each scan a share of the streams and pool the entries; then each builds the
 * same catalog. */
#ifndef ARRAY_CATALOG_H
#define ARRAY_CATALOG_H

#include "array/entries.h"
#include "array/frames.h"
#include "array/region.h"
#include "container/container.h"

/* Why something cannot be relied on, and between which two tasks. */
struct flaw {
    const char *text; /* NULL: none */
    int tasks[2];
};

struct array {
    char *name;
    struct description description; /* with the shape of the whole */
    struct box *boxes;              /* as written; where they overlap, the later one wins */
    size_t nboxes;
    int64_t *coordinates;
    struct box_tree tree;
    struct flaw flaw;
};

struct listed_attribute {
    struct attribute it;
    struct entry entry;
    int64_t rank;
    struct flaw flaw;
};

struct catalog {
    struct buffer entries;
    struct array *arrays;                /* by name */
    struct listed_attribute *attributes; /* the values that count, in attribute_order */
    size_t narrays, nattributes;
    bool labels_are_ranks;
    struct buffer slice; /* room for a part of a box, on its way to the program */
    struct frame_cache frames;
};

static inline struct catalog *catalog_of(const struct container *container)
{
    return container->attachment;
}

/* The rank that a task had when it wrote. */
static inline int64_t rank_of_task(const struct container *container, const struct catalog *catalog,
                                   int task)
{
    return catalog->labels_are_ranks ? container->streams[task].label : task;
}

/* Makes a reader's catalog, which needs all streams. Collective over `team`. */
int catalog_make(struct container *container, struct team *team, int err);

/* Fills in a catalog from its entries. It must be cleared, even after an error. */
int catalog_build(const struct container *container, struct catalog *catalog);
void catalog_clear(struct catalog *catalog);

/* NULL if there is none of that name. */
struct array *catalog_array(const struct catalog *catalog, const char *name);

/* Refuses an unknown or flawed array. */
int catalog_find(const struct catalog *catalog, const char *name, struct array **array);

/* Adds those of an array's boxes that meet the region to the list. */
int array_find_boxes(struct array *array, const struct region *region, struct box_list *found);

/* attribute_list.c */

/* Fills in the catalog's attributes. */
int attributes_list(const struct container *container, struct catalog *catalog);

/* Drops the entries of attributes that make no difference to the list. */
int attributes_drop_repeated(const struct container *container, struct catalog *catalog);

/* The attributes, or the members, of an array; "" stands for the container. Gives their number. */
size_t attributes_of(const struct catalog *catalog, const char *array, bool members,
                     const struct listed_attribute **first);

/* NULL if it is absent. */
const struct attribute *attribute_named(const struct catalog *catalog, const char *array,
                                        const char *name);

/* judge.c */

/* Sets *value to NULL if the array is not sparse. Refuses a fill value that does not fit it. */
int array_fill_value(const struct catalog *catalog, const struct array *array,
                     const struct attribute **value);
int refuse_gap(const struct array *array, const struct region *gap);

/* For messages, as in "[2][3]". */
struct element_name {
    char text[SION_MAX_DIMS * 22 + 1];
};

struct element_name element_name(const int64_t *coordinates, int ndims);

/* Looks for all that `complete` forbids and that shows without the data; compare.h has the rest.
 * Calls `found` with each flaw as the pending error. A result other than 0 ends the search, and is
 * given back. */
int catalog_judge(const struct catalog *catalog, int found(int err, void *context), void *context);

#endif
