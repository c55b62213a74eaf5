/* Cutting a region of an array into slabs: boxes of one size that fit in a buffer. */
#ifndef TOOLS_SLABS_H
#define TOOLS_SLABS_H

#include <sion_array.h>

#include "input.h"

/* The mean sides of an array's stored boxes. */
struct grain {
    double sides[SION_MAX_DIMS];
};

struct slabs {
    sion_box region;
    sion_int64 size[SION_MAX_DIMS];
    sion_box current; /* none is larger than the first */
};

sion_int64 elements_in(const sion_box *region);

/* The most elements of this type that a slab has. */
sion_int64 slab_capacity(int type);

bool grain_estimate(const struct input *in, const char *array, struct grain *grain);

/* Both start at the first slab of a region that has elements. The second chooses the size that is
 * cheapest to read from arrays with these grains. */
struct slabs slabs_of_size(const sion_box *region, const sion_int64 *size);
struct slabs slabs_for_grains(const sion_box *region, int type, const struct grain *grains,
                              int ngrains);

/* Goes on in row-major order. False after the last. */
bool slabs_advance(struct slabs *slabs);

#endif
