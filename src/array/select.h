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

/* Completes a description that has its name, its type and `list`. */
int select_box(const sion_box *box, const void *data, struct description *description,
               struct view *view);

/* Refuses to read an array as one of another type or shape. */
int check_same_array(const struct description *stored, const struct description *wanted);

#endif
