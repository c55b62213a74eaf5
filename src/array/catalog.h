/* What arrays and attributes a container holds, and where the boxes lie.
 *
 * The boxes that one stream has of one array are a *batch*. Of each batch, every member of a team
 * knows only its *outline*: the bounds around its boxes, and their number. The outlines of an array
 * are its *map*, and arrays that are cut alike share one. The boxes themselves are with the
 * stream's *keeper*, the member that has scanned it. */
#ifndef ARRAY_CATALOG_H
#define ARRAY_CATALOG_H

#include "array/box_set.h"
#include "array/entries.h"
#include "array/frames.h"
#include "container/container.h"

/* Why an array or an attribute is unusable, and which two tasks disagree about it. */
struct flaw {
    const char *text; /* NULL: none */
    int tasks[2];
};

struct array {
    const char *name;
    struct description description; /* with the shape of the whole */
    int64_t nboxes;
    struct flaw flaw;

    /* The outlines as boxes, in the order of the writers' ranks; `at` is the number of boxes in the
     * batches before. Where stored boxes overlap, the later one wins. NULL in a writer. */
    struct box_set *map;
    struct buffer list_calls; /* see array/calls.h */
};

/* The number of calls that have written elements. */
static inline int64_t array_calls(const struct array *array)
{
    return array->description.list ? array->description.calls : array->nboxes;
}

struct batch {
    char *name;
    struct box_set boxes; /* as written */
};

/* The batches of one stream, by name. */
struct batches {
    struct batch *items;
    size_t count, room;
    bool are_known;
};

/* Where a reader has a member in its own records. */
struct wanted_member {
    int type; /* 0: nowhere */
    int64_t offset;
    bool is_named, was_read;
};

struct listed_attribute {
    struct attribute it;
    struct entry entry;
    int64_t rank;
    struct flaw flaw;
    struct wanted_member wanted;
};

struct catalog {
    struct array *arrays;                /* by name */
    struct listed_attribute *attributes; /* the values that count, in attribute_order */
    size_t narrays, nattributes;
    struct batches *batches; /* for each of the container's streams */
    int nstreams;
    struct box_set *maps;
    size_t nmaps;
    struct buffer entries, outlines; /* the bytes that arrays, attributes and maps point into */
    bool labels_are_ranks;

    struct buffer slice; /* room for a part of a box, on its way to the program */
    struct frame_cache frames;
};

static inline struct catalog *catalog_of(const struct container *container)
{
    return container->attachment;
}

/* The rank that a task had when it wrote: its label if the labels are 0 to n - 1 in some order,
 * else its own number. */
static inline int64_t rank_of_task(const struct container *container, const struct catalog *catalog,
                                   int task)
{
    return catalog->labels_are_ranks ? container->streams[task].label : task;
}

/* The member that scans this task's stream for a reader, and then holds its boxes. If the files lie
 * on several nodes, it is one that can read the stream. */
static inline int keeper_of(const struct container *container, const struct team *team, int task)
{
    return team->size > 1 && container->is_scattered
               ? stream_reader(container, task)
               : (int)((int64_t)task * team->size / container->nstreams);
}

/* survey.c */

/* Makes a reader's catalog, which needs all streams. Collective over `team`. */
int catalog_make(struct container *container, struct team *team, int err);

/* Collective: fills in a writer's catalog from each member's own entries, which it frees. The
 * catalog must be cleared, even after an error. */
int catalog_survey(const struct container *container, int err, struct buffer *entries,
                   struct catalog *catalog);

/* Scans a stream of which this member is not the keeper, for its batches. */
int catalog_scan(struct container *container, int task);

/* join.c */

/* The array, or the batch, that all entries with one name describe together. */
struct joined {
    struct description description; /* with the shape of the whole */
    struct box_set boxes;           /* those that have elements, up to a flaw */
    struct flaw flaw;
    struct entry first, flawed; /* the one that has given the description; that which disagrees */
};

/* Joins the entries of boxes, in the order of writing: those of each name, or with `by_task` those
 * of each name and task. `visit` may take the boxes over, and must then zero them. */
typedef int joined_visitor(struct joined *joined, void *context);
int join_entries(const struct container *container, const struct catalog *catalog,
                 const struct buffer *entries, bool by_task, joined_visitor *visit, void *context);

/* catalog.c */

void catalog_clear(struct catalog *catalog);
void batches_clear(struct batches *batches);

/* The number of arrays whose names come before this one. */
size_t catalog_position(const struct catalog *catalog, const char *name);

/* NULL if there is none of that name. */
struct array *catalog_array(const struct catalog *catalog, const char *name);

/* Refuses an unknown or flawed array. */
int catalog_find(const struct catalog *catalog, const char *name, struct array **array);

/* The rest is for a reader, and for an array without a flaw. Where a call needs a batch that this
 * member does not have, it scans that stream by itself. */

/* The outline of a task's batch, which the array must have. */
box_ref array_outline(const struct container *container, const struct array *array, int task);

/* Gives the boxes within an outline. */
int array_batch(struct container *container, const struct array *array, box_ref outline,
                struct box_set **boxes);

/* The box of this number, in the order of writing. */
int array_box(struct container *container, const struct array *array, int64_t number, box_ref *box);

/* Both fill an empty list, in the order of writing, with the outlines or the boxes that meet the
 * region. They may leave out those that a later box hides there. */
int array_find_outlines(const struct array *array, const struct region *region,
                        struct box_list *found);
int array_find_boxes(struct container *container, const struct array *array,
                     const struct region *region, struct box_list *found);

/* attribute_list.c */

/* Fills in the catalog's attributes. */
int attributes_list(const struct container *container, struct catalog *catalog);

/* Shortens the catalog's entries. Of each attribute it keeps the value that counts, and the first
 * value of another task that differs from it. */
int attributes_drop_repeated(const struct container *container, struct catalog *catalog);

/* The attributes, or the members, of an array; "" stands for the container. Gives their number. */
size_t attributes_of(const struct catalog *catalog, const char *array, bool members,
                     const struct listed_attribute **first);

/* Both give NULL if it is absent. The first goes by the array, the name and `is_member`. */
struct listed_attribute *attribute_find(const struct catalog *catalog,
                                        const struct attribute *wanted);
const struct attribute *attribute_named(const struct catalog *catalog, const char *array,
                                        const char *name);

#endif
