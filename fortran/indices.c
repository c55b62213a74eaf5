/* Checks indices in Fortran's terms. */
#include "indices.h"

/* Indices along one dimension, which counts from 1 too. */
struct range {
    int dimension;
    sion_int64 extent, start, stride, count, block;
};

static int check_range(const char *name, struct range it)
{
    if (it.start < FIRST_INDEX)
        return refuse("array %.200s: start(%d) is %lld, which is before the first index, 1", name,
                      it.dimension, it.start);
    if (it.extent < 0 || it.count < 0 || it.block < 0)
        return refuse("array %.200s: %s(%d) is negative", name,
                      it.extent < 0  ? "shape"
                      : it.count < 0 ? "count"
                                     : "block",
                      it.dimension);
    if (it.stride < 1 || (it.count > 1 && it.stride < it.block))
        return refuse("array %.200s: stride(%d) is %lld, which is below 1 or makes blocks overlap",
                      name, it.dimension, it.stride);
    sion_int64 room = it.extent - (it.start - FIRST_INDEX);
    if (room < 0 ||
        (it.count && it.block && (it.block > room || it.count - 1 > (room - it.block) / it.stride)))
        return refuse("array %.200s: the selection from index %lld on goes past the edge of "
                      "dimension %d, which ends at %lld",
                      name, it.start, it.dimension, it.extent);
    return 0;
}

int check_selection(const char *name, int ndims, const sion_int64 *shape, const sion_int64 *start,
                    const sion_int64 *stride, const sion_int64 *count, const sion_int64 *block)
{
    int err = 0;
    for (int d = 0; !err && ndims <= SION_MAX_DIMS && d < ndims; d++)
        err = check_range(name,
                          (struct range){d + FIRST_INDEX, shape[d], start[d],
                                         stride ? stride[d] : 1, count[d], block ? block[d] : 1});
    return err;
}

/* Unlike sion_array_inquire, it has no message for an absent name. */
static bool has_array(int sid, const char *name)
{
    for (int low = 0, high = sion_array_count(sid); low < high;) {
        int middle = low + (high - low) / 2;
        const char *other = sion_array_name(sid, middle);
        if (!other)
            return false;
        int order = strcmp(name, other);
        if (order == 0)
            return true;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

int stored_shape(int sid, const char *name, sion_int64 shape[SION_MAX_DIMS])
{
    int ndims = 0;
    sion_int64 in_c[SION_MAX_DIMS];
    if (!has_array(sid, name) || !sion_array_inquire(sid, name, NULL, &ndims, in_c))
        return 0;
    reversed(shape, in_c, ndims, 0);
    return ndims;
}

sion_int64 index_in_c(const char *thing, sion_int64 index, sion_int64 count)
{
    if (index >= FIRST_INDEX && index <= count)
        return index - FIRST_INDEX;
    (void)refuse_absent("there is no %s number %lld: there are %lld, counted from 1", thing, index,
                        count);
    return -1;
}
