/* Where the bytes of a section lie. */
#include "section.h"

#include "boxes.h"

struct section section_of(const struct argument *argument)
{
    struct section it;
    it.base = argument->base;
    it.bytes = it.run = argument->size;
    it.rank = 0;
    it.stride[0] = 0;
    for (int d = 0; it.base && d < argument->rank; d++) {
        int64_t extent = argument->extent[d], stride = argument->stride[d];
        int last = it.rank - 1;
        if (extent < 1 || !it.bytes)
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
    if (!it.base)
        it.bytes = it.run = 0;
    return it;
}

static bool is_packed(const struct argument *argument)
{
    int64_t pitch = argument->size;
    for (int d = 0; d < argument->rank; pitch *= max64(argument->extent[d++], 0))
        if (argument->stride[d] != pitch)
            return false;
    return true;
}

struct section storage_of(const struct argument *argument)
{
    struct section it = section_of(argument);
    if (it.base && (!argument->rank || (argument->may_be_assumed_size && is_packed(argument))))
        it.bytes = it.run = INT64_MAX;
    return it;
}

bool holds_packed(const struct argument *argument, int64_t bytes)
{
    int last = argument->rank - 1;
    return argument->base && is_packed(argument) &&
           (last < 0 || bytes <= argument->stride[last] * max64(argument->extent[last], 0));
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

static int64_t integer_at(const void *at, int64_t size)
{
    return size == 1   ? *(const int8_t *)at
           : size == 2 ? *(const int16_t *)at
           : size == 4 ? *(const int32_t *)at
                       : *(const int64_t *)at;
}

static void resize_integers(char *to, int64_t to_size, const char *from, int64_t from_size,
                            int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        int64_t value = integer_at(from + i * from_size, from_size);
        if (to_size == 1)
            ((int8_t *)to)[i] = (int8_t)value;
        else if (to_size == 2)
            ((int16_t *)to)[i] = (int16_t)value;
        else if (to_size == 4)
            ((int32_t *)to)[i] = (int32_t)value;
        else
            memcpy(to + i * to_size, &value, sizeof value);
    }
}

void section_convert(const struct section *section, enum direction direction, int64_t count,
                     int64_t size, char *packed, int64_t packed_size)
{
    if (size == packed_size) {
        section_copy(section, direction, 0, count * size, packed);
        return;
    }
    enum { AT_ONCE = 128 };
    _Alignas(int64_t) char part[AT_ONCE * sizeof(int64_t)] = {0};
    for (int64_t done = 0; done < count; done += AT_ONCE) {
        int64_t step = min64(AT_ONCE, count - done);
        if (direction == UNPACK)
            resize_integers(part, size, packed + done * packed_size, packed_size, step);
        section_copy(section, direction, done * size, step * size, part);
        if (direction == PACK)
            resize_integers(packed + done * packed_size, packed_size, part, size, step);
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
