/* The places of all stored boxes of an array. */
#ifndef TOOLS_CORNERS_H
#define TOOLS_CORNERS_H

#include <sion_array.h>

#include "input.h"

/* A box is its start and then its end, with `ndims` numbers each. */
struct corners {
    sion_int64 *numbers;
    size_t count;
};

/* The caller frees `numbers`, also after a failure. */
bool corners_load(const struct input *in, const char *array, int ndims, struct corners *corners);

static inline sion_int64 *corners_at(const struct corners *corners, size_t index, int ndims)
{
    return corners->numbers + index * 2 * (size_t)ndims;
}

#endif
