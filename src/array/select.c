/* Checking the program's boxes and hyperslabs. */
#include "array/select.h"

#define refuse_for(array, format, ...)                                                             \
    refuse("array %.*s" format, (int)min64((array)->name_length, 200), (array)->name, __VA_ARGS__)

static int make_axis(const struct description *array, struct hyperslab slab, int d,
                     struct axis *axis)
{
    int64_t start = slab.start[d], count = slab.count[d], shape = array->shape[d];
    int64_t stride = slab.stride ? slab.stride[d] : 1, block = slab.block ? slab.block[d] : 1;
    if (start < 0 || count < 0 || block < 0 || stride < 1 || (count > 1 && stride < block))
        return refuse_for(
            array, ": in dimension %d a number is negative, the stride is 0, or blocks overlap", d);
    bool empty = !count || !block;
    if (start > shape ||
        (!empty && (block > shape - start || count - 1 > (shape - start - block) / stride)))
        return refuse_for(array,
                          ": the selection goes past the edge of dimension %d, which has %" PRId64
                          " elements",
                          d, shape);
    int64_t extent = empty ? 0 : count * block;
    if (count == 1 || stride == block || empty)
        block = stride = max64(extent, 1);
    *axis = (struct axis){start, stride, block, extent};
    return 0;
}

static int check_data(const struct description *array, const struct view *view)
{
    return !view->data && view_bounds(view, NULL, &(struct region){0})
               ? refuse_for(array, ": %s", "the data pointer is NULL")
               : 0;
}

int select_hyperslab(const struct description *array, struct hyperslab slab, void *data,
                     struct view *view)
{
    *view = (struct view){.ndims = array->ndims, .data = data};
    int err = slab.start && slab.count ? 0 : refuse_for(array, ": %s is NULL", "start or count");
    for (int d = 0; !err && d < array->ndims; d++)
        err = make_axis(array, slab, d, &view->axes[d]);
    if (err)
        return err;
    view_pack(view, element_size(array->type));
    return check_data(array, view);
}

static int place_in_memory(const struct description *array, const sion_box *box, struct view *view)
{
    bool packed = true;
    for (int d = 0; d < box->ndims; d++)
        packed &= !box->memory_shape[d];
    int64_t pitch = element_size(array->type), offset = 0;
    for (int d = box->ndims - 1; d >= 0; d--) {
        int64_t extent = packed ? box->count[d] : box->memory_shape[d],
                start = box->memory_start[d];
        if (start < 0 || extent < box->count[d] || start > extent - box->count[d])
            return refuse_for(
                array,
                ": %lld elements from memory_start %" PRId64
                " on do not fit dimension %d of the buffer, whose memory_shape is %lld",
                box->count[d], start, d, box->memory_shape[d]);
        view->pitch[d] = pitch;
        if (__builtin_mul_overflow(pitch, extent, &pitch))
            return refuse_for(array, ": the buffer would have 2^%d bytes or more", 63);
        offset += start * view->pitch[d];
    }
    view->data += offset;
    return 0;
}

static struct description named(const char *name, int type)
{
    return (struct description){name, name ? (int)strnlen(name, MAX_ARRAY_NAME + 1) : 0,
                                .big_endian = HOST_IS_BIG_ENDIAN, .type = type};
}

static int select_part(const sion_box *box, const void *data, struct description *description,
                       struct view *view)
{
    struct region region = {.ndims = description->ndims = box ? box->ndims : 0};
    int64_t bytes;
    for (int d = 0; d < min64(region.ndims, SION_MAX_DIMS); d++) {
        description->shape[d] = box->shape[d];
        description->start[d] = box->start[d];
        description->count[d] = box->count[d];
    }
    int err = box ? description_check(description, &bytes) : refuse("the box is NULL");
    if (err)
        return err;
    for (int d = 0; d < region.ndims; d++) {
        region.from[d] = box->start[d];
        region.to[d] = box->start[d] + box->count[d];
    }
    *view = view_of(&region, element_size(description->type), data);
    err = check_data(description, view);
    return err || !bytes ? err : place_in_memory(description, box, view);
}

int select_box(const char *name, int type, const sion_box *box, const void *data,
               struct description *description, struct view *view)
{
    *description = named(name, type);
    return select_part(box, data, description, view);
}

int select_share(const char *name, int type, int64_t count, const void *data,
                 struct description *description, struct view *view)
{
    *description = named(name, type);
    description->list = true;
    return select_part(&(sion_box){.ndims = 1, .count = {count}}, data, description, view);
}
