/* From what a program says of its buffer to a view of it. Both refuse what does not fit. */
#ifndef ARRAY_SELECT_H
#define ARRAY_SELECT_H

#include "array/description.h"
#include "array/view.h"

/* As the program gave it. `stride` and `block` may be NULL. */
struct hyperslab {
    const sion_int64 *start, *stride, *count, *block;
};

int select_hyperslab(const struct description *array, struct hyperslab slab, void *data,
                     struct view *view);

/* Both also describe it: as a box of an array, and as an addition to a list. */
int select_box(const char *name, int type, const sion_box *box, const void *data,
               struct description *description, struct view *view);
int select_share(const char *name, int type, int64_t count, const void *data,
                 struct description *description, struct view *view);

#endif
