/* How a dataset is stored. One that may have gaps gets chunks, since HDF5 stores only the chunks
 * that are written to. Their shape follows the boxes: larger ones would store much that nobody
 * wrote, and smaller ones would be too many. */
#include "../common/tool.h"
#include "export.h"

/* The overhead is the time and the index entry that a chunk takes, counted as bytes. */
enum { MAX_CHUNK_BYTES = 64 << 10, CHUNK_OVERHEAD = 256 };

static double chunk_bytes(const struct array *array, const hsize_t *chunk)
{
    double bytes = SION_TYPE_SIZE(array->type);
    for (int dim = 0; dim < array->ndims; dim++)
        bytes *= (double)chunk[dim];
    return bytes;
}

/* Of the chunks that the boxes touch, on average over where they might lie. */
static bool estimate_cost(const struct input *in, const struct array *array, const hsize_t *chunk,
                          double *cost)
{
    double chunks = 0;
    for (sion_int64 index = 0; index < array->boxes; index++) {
        sion_box box;
        if (!sion_box_inquire(in->sid, array->name, index, &box, NULL))
            return false;
        double touched = 1;
        for (int dim = 0; dim < array->ndims; dim++)
            touched *= 1 + (double)(box.count[dim] - 1) / (double)chunk[dim];
        chunks += touched;
    }
    *cost = chunks * (chunk_bytes(array, chunk) + CHUNK_OVERHEAD);
    return true;
}

/* Doubles each side while that pays. The last comes first, as slabs are thin along the others. */
static bool choose_chunk(const struct input *in, const struct array *array, hsize_t *chunk)
{
    double least, cost;
    for (int dim = 0; dim < array->ndims; dim++)
        chunk[dim] = 1;
    if (!estimate_cost(in, array, chunk, &least))
        return false;
    for (int dim = array->ndims - 1; dim >= 0; dim--) {
        while (2 * chunk[dim] <= (hsize_t)array->shape[dim] &&
               2 * chunk_bytes(array, chunk) <= MAX_CHUNK_BYTES) {
            chunk[dim] *= 2;
            if (!estimate_cost(in, array, chunk, &cost))
                return false;
            if (cost >= least) {
                chunk[dim] /= 2;
                break;
            }
            least = cost;
        }
    }
    return true;
}

static bool set_chunk(const struct input *in, const struct array *array, hid_t layout)
{
    hsize_t chunk[SION_MAX_DIMS] = {0};
    for (int dim = 0; dim < array->ndims; dim++)
        if (array->shape[dim] == 0)
            return true; /* no chunk would fit */
    return choose_chunk(in, array, chunk) && H5Pset_chunk(layout, array->ndims, chunk) >= 0;
}

static bool set_fill_value(const struct array *array, hid_t type, hid_t layout)
{
    if (SION_TYPE_SIZE(array->type) <= MAX_H5_MESSAGE)
        return H5Pset_fill_value(layout, type, array->fill) >= 0;
    tool_note("warning: the fill value of array %s is too large for HDF5, so gaps read as zeros",
              array->name);
    return true;
}

hid_t layout_create(const struct input *in, const struct array *array, hid_t type)
{
    hid_t layout = type < 0 ? type : H5Pcreate(H5P_DATASET_CREATE);
    if (layout >= 0 && (!array->may_have_gaps || set_chunk(in, array, layout)) &&
        (!array->fill || set_fill_value(array, type, layout)))
        return layout;
    release(layout, false);
    return H5I_INVALID_HID;
}
