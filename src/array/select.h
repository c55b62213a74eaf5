/* Reading a hyperslab of an array. */
#ifndef ARRAY_SELECT_H
#define ARRAY_SELECT_H

#include "array/catalog.h"

/* As the program gave it. `stride` and `block` may be NULL. */
struct hyperslab {
    const sion_int64 *start, *stride, *count, *block;
};

int array_read(struct container *container, const struct array *array, struct hyperslab slab,
               void *data);

#endif
