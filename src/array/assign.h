/* Step 2 of the collective read in redistribute.c. A *wish* is a region that a member wants. The
 * keeper of a stream (see catalog.h) gets the wishes for its boxes, and answers who reads which
 * bytes. */
#ifndef ARRAY_ASSIGN_H
#define ARRAY_ASSIGN_H

#include "array/catalog.h"

/* Asks a keeper for the elements that one batch has in a region. */
void wish_put(struct buffer *message, const struct stream *stream, const struct region *region);

/* The answers are items, each of which starts with its kind as an int64_t, and a box. */
enum item_kind {
    WANTED_BOX, /* it meets the member's wish; the elements are part of an assignment */
    OWN_BOX,    /* the same, but the member is to read what it wants of it */

    /* Followed by a region of the box, a number of wishes, and those as boxes whose `task` is the
     * member. This member is to read the region, and to give each what it wants of that. */
    ASSIGNMENT,
};

/* Replaces the wishes with the answers. */
int assign_reads(struct container *container, const struct team *team, const struct array *array,
                 struct messages *messages);

#endif
