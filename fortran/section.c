/* Where the bytes of a section lie. */
#include "section.h"

#include "boxes.h"

struct section section_of(const struct descriptor *descriptor)
{
    int64_t size = (int64_t)descriptor->element_size;
    struct section it = {.base = descriptor->base, .bytes = size, .run = size};
    for (int d = 0; d < descriptor->rank; d++) {
        int64_t extent = descriptor->dims[d].extent, stride = descriptor->dims[d].stride;
        int last = it.rank - 1;
        if (extent == -1 && d == descriptor->rank - 1 && !it.rank)
            return (struct section){.base = it.base, .bytes = INT64_MAX, .run = INT64_MAX};
        if (extent < 1 || !size)
            return (struct section){.base = it.base};
        it.bytes *= extent;
        if (!it.rank && (extent == 1 || stride == it.run)) {
            it.run *= extent;
        } else if (it.rank && (extent == 1 || stride == it.extent[last] * it.stride[last])) {
            it.extent[last] *= extent;
        } else {
            it.extent[it.rank] = extent;
            it.stride[it.rank++] = stride;
        }
    }
    return it;
}

/* From the base to a byte of the section, in memory. */
static int64_t distance_to(const struct section *section, int64_t offset)
{
    int64_t distance = offset % section->run, index = offset / section->run;
    for (int d = 0; d < section->rank; d++) {
        distance += index % section->extent[d] * section->stride[d];
        index /= section->extent[d];
    }
    return distance;
}

static inline void copy_each(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                             int64_t count, int64_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

/* With a constant size, the copy of a single number is no call. */
static void copy_runs(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                      int64_t count, int64_t size)
{
    if (size == 4)
        copy_each(to, to_stride, from, from_stride, count, 4);
    else if (size == 8)
        copy_each(to, to_stride, from, from_stride, count, 8);
    else
        copy_each(to, to_stride, from, from_stride, count, size);
}

void section_copy(const struct section *section, enum direction direction, int64_t offset,
                  int64_t bytes, char *packed)
{
    int64_t run = section->run;
    for (int64_t end = offset + bytes; offset < end;) {
        char *first = section->base + distance_to(section, offset);
        int64_t size = min64(run - offset % run, end - offset), count = 1;
        if (size == run && section->rank)
            count =
                min64((end - offset) / run, section->extent[0] - offset / run % section->extent[0]);
        if (direction == PACK)
            copy_runs(packed, size, first, section->stride[0], count, size);
        else
            copy_runs(first, section->stride[0], packed, size, count, size);
        packed += count * size;
        offset += count * size;
    }
}

bool section_widen(const struct section *section, int64_t element_size, sion_box *box)
{
    const sion_int64 *shape = buffer_shape(box);
    sion_int64 wider[SION_MAX_DIMS];
    /* The section first jumps after `jump` bytes. Each jump must come with an axis of the box. */
    int64_t packed = element_size, pitch = element_size, jump = section->run;
    int axis = 0;
    for (int d = box->ndims - 1; d >= 0; d--) {
        wider[d] = shape[d];
        packed *= shape[d];
        if (axis < section->rank && packed > jump)
            return false;
        if (axis < section->rank && packed == jump && d > 0) {
            int64_t stride = section->stride[axis];
            if (stride % pitch || stride / pitch < shape[d])
                return false;
            wider[d] = stride / pitch;
            jump *= section->extent[axis++];
        }
        pitch *= wider[d];
    }
    memcpy(box->memory_shape, wider, box->ndims * sizeof *wider);
    return true;
}
