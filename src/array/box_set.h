/* Boxes of one array that can be searched, and boxes in messages. */
#ifndef ARRAY_BOX_SET_H
#define ARRAY_BOX_SET_H

#include "array/region.h"

struct box_set {
    struct box *items;
    size_t count, room;
    int ndims;
    int64_t *corners;     /* of the boxes, or NULL if those lie in somebody else's memory */
    struct box_tree tree; /* once a search has needed it; no box may be added after that */
};

int box_set_add(struct box_set *set, struct box box);
void box_set_free(struct box_set *set);

/* Adds those that meet the region to the list, in any order, until the list has `most`. */
int box_set_find(struct box_set *set, const struct region *region, size_t most,
                 struct box_list *found);

/* Adds all that meet the region, in the order of the set. */
int box_set_find_in_order(struct box_set *set, const struct region *region, struct box_list *found);

/* A box takes a multiple of 8 bytes, and must start at one: its corners stay in the reader's bytes.
 */
void box_put(struct buffer *buffer, const struct box *box, int ndims);
struct box box_take(struct reader *reader, int ndims);

#endif
