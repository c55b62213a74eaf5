/* A sion_box has room for all dimensions and for halos, which is too much to keep for each. */
#include "corners.h"

#include <stdlib.h>

#include "tool.h"

bool corners_load(const struct input *in, const char *array, int ndims, struct corners *corners)
{
    sion_int64 count = sion_box_count(in->sid, array);
    *corners = (struct corners){0};
    if (count <= 0)
        return count == 0;
    corners->numbers = calloc((size_t)count, 2 * sizeof *corners->numbers * (size_t)ndims);
    if (!corners->numbers)
        return tool_fail("out of memory for the boxes of %s", in->path);
    for (sion_int64 index = 0; index < count; index++) {
        sion_box box;
        if (!sion_box_inquire(in->sid, array, index, &box, NULL))
            return false;
        sion_int64 *numbers = corners_at(corners, corners->count++, ndims);
        for (int dim = 0; dim < ndims; dim++) {
            numbers[dim] = box.start[dim];
            numbers[ndims + dim] = box.start[dim] + box.count[dim];
        }
    }
    return true;
}
