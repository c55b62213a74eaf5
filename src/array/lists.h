/* Small additions to lists wait in memory, and those to one list are then stored as one box. That
 * spares writers and readers a description for each call. array/calls.h has what is kept of the
 * single calls. */
#ifndef ARRAY_LISTS_H
#define ARRAY_LISTS_H

#include "array/description.h"

enum { MOST_WAITING_LISTS = 64 };
#define SMALL_ADDITION (16 * KiB)
#define MOST_WAITING_BYTES MiB

struct waiting_list {
    struct description description; /* of the box; its name lies in `name` */
    struct buffer name, elements;
    struct buffer counts; /* of the calls, as they are stored */
};

/* In the order of their first calls. The buffers of those past `count` are kept for later. */
struct waiting_lists {
    struct waiting_list *items;
    size_t count, room, used;
    size_t latest; /* the one that was last added to */
    int64_t bytes;
};

/* Takes an addition of 1 to SMALL_ADDITION bytes. Sets *is_added to false, and does nothing, if the
 * lists must be stored and emptied first. */
int lists_add(struct waiting_lists *lists, const struct description *addition, const void *elements,
              bool *is_added);
void lists_empty(struct waiting_lists *lists);
void lists_free(struct waiting_lists *lists);

#endif
