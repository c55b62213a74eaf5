/* Rectangular parts of an array, in the array's own coordinates. */
#ifndef ARRAY_REGION_H
#define ARRAY_REGION_H

#include "base/buffer.h"
#include "sion_array.h"

/* From `from` up to, but without, `to`. */
struct region {
    int ndims;
    int64_t from[SION_MAX_DIMS], to[SION_MAX_DIMS];
};

/* A region that a task has written, or that it wants. There can be millions, so the coordinates lie
 * elsewhere and take only the room they need. */
struct box {
    const int64_t *from, *to;
    int64_t at; /* of its data, in the task's stream */
    int32_t task;
    bool big_endian, compressed;
    bool is_repeated; /* of an outline: a later batch has the same boxes, and so hides these */
};

static inline struct region region_of(const struct box *box, int ndims)
{
    struct region region = {.ndims = ndims};
    memcpy(region.from, box->from, ndims * sizeof *box->from);
    memcpy(region.to, box->to, ndims * sizeof *box->to);
    return region;
}

/* A region in no more room than it needs, for the same process or another member of its team. */
static inline void region_put(struct buffer *buffer, const struct region *region)
{
    put(buffer, region->from, region->ndims * sizeof *region->from);
    put(buffer, region->to, region->ndims * sizeof *region->to);
}

static inline struct region region_take(struct reader *reader, int ndims)
{
    struct region region = {.ndims = ndims};
    take(reader, region.from, ndims * sizeof *region.from);
    take(reader, region.to, ndims * sizeof *region.to);
    return region;
}

static inline int64_t region_elements(const struct region *region)
{
    int64_t elements = 1;
    for (int d = 0; d < region->ndims; d++)
        elements *= max64(0, region->to[d] - region->from[d]);
    return elements;
}

/* The part of the region that lies in the box. */
static inline struct region region_within(const struct region *region, const struct box *box)
{
    struct region common = *region;
    for (int d = 0; d < region->ndims; d++) {
        common.from[d] = max64(region->from[d], box->from[d]);
        common.to[d] = min64(region->to[d], box->to[d]);
    }
    return common;
}

/* Grows a region, which may have no dimensions yet, until it takes in another. */
static inline void region_widen(struct region *region, const struct region *other)
{
    if (!region->ndims)
        *region = *other;
    for (int d = 0; d < other->ndims; d++) {
        region->from[d] = min64(region->from[d], other->from[d]);
        region->to[d] = max64(region->to[d], other->to[d]);
    }
}

/* For a box and a region that both have elements. */
static inline bool box_meets(const struct box *box, const struct region *region)
{
    for (int d = 0; d < region->ndims; d++)
        if (box->from[d] >= region->to[d] || box->to[d] <= region->from[d])
            return false;
    return true;
}

static inline bool box_covers(const struct box *box, const struct region *region)
{
    for (int d = 0; d < region->ndims; d++)
        if (box->from[d] > region->from[d] || box->to[d] < region->to[d])
            return false;
    return true;
}

typedef const struct box *box_ref;

struct box_list {
    box_ref *items;
    size_t count, room;
};

static inline int box_list_add(struct box_list *list, box_ref box)
{
    int err = grow((void *)&list->items, &list->room, list->count + 1, sizeof(box_ref));
    if (!err)
        list->items[list->count++] = box;
    return err;
}

static inline void box_list_free(struct box_list *list)
{
    free((void *)list->items);
    *list = (struct box_list){0};
}

static inline void swap_boxes(box_ref *a, box_ref *b)
{
    box_ref first = *a;
    *a = *b;
    *b = first;
}

/* tree.c */

/* Finds the boxes that meet a region, without looking at the others. */
struct box_tree {
    const struct box *boxes;
    size_t count;

    /* For each box, in the order of the leaves: its corners and its index. A search that went to
     * the boxes themselves would jump about in memory. */
    int64_t *rows;
    int64_t *bounds; /* for each node, the corners of what lies below it; NULL until it is built */
    box_ref *firsts; /* for each node, the box below it that comes first in the C array */
    int ndims;
};

/* The boxes must have elements, and must outlast the tree. */
int tree_build(struct box_tree *tree, const struct box *boxes, size_t count, int ndims);
void tree_free(struct box_tree *tree);

/* Adds those that meet the region to the list, until the list has `most`. */
int tree_find(const struct box_tree *tree, const struct region *region, size_t most,
              struct box_list *found);

/* Of the boxes that meet the region, the one that comes first in their C array; NULL if none does.
 * It takes no longer if many boxes meet the region. */
box_ref tree_find_first(const struct box_tree *tree, const struct region *region);

/* Puts boxes of one C array in its order, each once. */
void box_list_order(struct box_list *list);

/* The same, but of boxes with the same corners only the last stays. */
void box_list_drop_rewritten(struct box_list *list, int ndims);

/* gaps.c */

/* Visits regions that together are exactly what the boxes leave uncovered of `region`. A result of
 * `visit` other than 0 ends the search, and is given back. It reorders the list. */
int find_gaps(const struct region *region, struct box_list *boxes,
              int visit(const struct region *gap, void *context), void *context);

/* overlaps.c */

/* Visits pairs of boxes of different tasks, each with a region that both have. If the values are
 * equal in each of those, all tasks agree on all elements. What a task has overwritten with a later
 * box is left out. The boxes of each task must be adjacent, and in the order of writing.
 * A result of `visit` other than 0 ends the search, and is given back. */
typedef int overlap_visitor(box_ref one, box_ref other, const struct region *region, void *context);
int find_overlaps(const struct box *boxes, size_t count, int ndims, overlap_visitor *visit,
                  void *context);

#endif
