/* The modules' routines that move data. They check a buffer's kind and size, and take a section as
 * it lies, which is several times as fast as the compiler's packed copy.
 *
 * A write is one C call, so that the container is the same as from a packed buffer. A box moves as
 * a box in a wider buffer if the strides allow that, and a long read goes through a part that stays
 * in the cache. All else takes a whole copy. */
#include "boxes.h"
#include "buffer.h"
#include "externals.h"
#include "indices.h"
#include "integers.h"
#include "text.h"
#include "transfer.h"

#define PART (256 * KiB)

typedef TRANSFER(transfer, 8);

static count8 write_section(transfer *write, const struct argument *buffer, count8 size,
                            count8 nitems, int sid)
{
    struct stand_in it = stand_in_for("data", buffer, ANY_TYPE, product(size, nitems), true);
    count8 items;
    write(it.data, &size, &nitems, &sid, &items);
    stand_in_release(&it, false);
    return items;
}

/* This serves for the collective read too, which does not communicate. */
static count8 read_section(transfer *read, const struct argument *buffer, count8 size,
                           count8 nitems, int sid)
{
    count8 bytes = product(size, nitems), done = 0;
    struct stand_in part = stand_in_check("data", buffer, ANY_TYPE, bytes);
    stand_in_make_room(&part, bytes, PART);
    if (!part.room) {
        read(part.data, &size, &nitems, &sid, &done);
        return done;
    }
    for (count8 step = 0, moved = 0; done < bytes && moved == step; done += moved) {
        step = min64(part.room, bytes - done);
        read(part.data, &(count8){1}, &step, &sid, &moved);
        section_copy(&part.section, UNPACK, done, moved, part.data);
    }
    stand_in_release(&part, false);
    return done / size;
}

/* Programs make many small transfers, so a packed buffer goes straight to the C call. */
#define DEFINE_TRANSFER(operation, bytes, move_section)                                            \
    TRANSFER(fsion_checked_##operation##bytes##_, bytes)                                           \
    {                                                                                              \
        struct argument buffer;                                                                    \
        argument_read(data, &buffer);                                                              \
        if (holds_packed(&buffer, product(*size, *nitems)))                                        \
            _sion_fortran_##operation##bytes(buffer.base, size, nitems, sid, rc);                  \
        else                                                                                       \
            *rc = (count##bytes)move_section(_sion_fortran_##operation##8, &buffer, *size,         \
                                             *nitems, *sid);                                       \
    }

DEFINE_TRANSFER(write, 4, write_section)
DEFINE_TRANSFER(write, 8, write_section)
DEFINE_TRANSFER(read, 4, read_section)
DEFINE_TRANSFER(read, 8, read_section)
DEFINE_TRANSFER(coll_write, 4, write_section)
DEFINE_TRANSFER(coll_write, 8, write_section)

void fsion_checked_swap_(const struct descriptor *target, const struct descriptor *source,
                         const int *size, const int *n, const int *do_swap, int *rc)
{
    struct argument target_buffer = argument_of(target), source_buffer = argument_of(source);
    int64_t bytes = product(*size, *n);
    struct stand_in to = stand_in_for("target", &target_buffer, ANY_TYPE, bytes, false);
    struct stand_in from = stand_in_for("source", &source_buffer, ANY_TYPE, bytes, true);
    *rc = !bytes || (to.data && from.data) || report_refusal(-1);
    if (*rc && bytes)
        sion_swap(to.data, from.data, *size, *n, *do_swap);
    stand_in_release(&to, *rc);
    stand_in_release(&from, false);
}

void fsion_checked_list_write_(const int *sid, char *name, const int *type,
                               const struct descriptor *count, const struct descriptor *data,
                               int *ierr, size_t name_length)
{
    struct name list = name_of(name, name_length);
    struct argument buffer = argument_of(data);
    sion_int64 elements = take_integer("count", count);
    struct stand_in it =
        stand_in_for(list.text, &buffer, *type, bytes_of(*type, 1, &elements), true);
    *ierr = sion_list_write(*sid, list.text, *type, elements, it.data);
    stand_in_release(&it, false);
}

void fsion_checked_box_write_(const int *sid, char *name, const int *type, const sion_box *box,
                              const struct descriptor *data, int *ierr, size_t name_length)
{
    struct name array = name_of(name, name_length);
    struct argument buffer = argument_of(data);
    sion_box in_c = box_in_c(array.text, box);
    struct stand_in it = stand_in_for_box(array.text, &buffer, *type, &in_c, PACK);
    *ierr = sion_box_write(*sid, array.text, *type, &in_c, it.data);
    stand_in_release(&it, false);
}

/* The box has one dimension, and its elements are no records. */
static int read_in_parts(int sid, const char *name, int type, sion_box box,
                         const struct argument *buffer)
{
    int64_t size = element_size(type), offset = box.memory_start[0] * size, left = box.count[0];
    int64_t bytes = bytes_of(type, 1, buffer_shape(&box));
    struct stand_in part = stand_in_check(name, buffer, type, bytes);
    stand_in_make_room(&part, bytes, round_up(PART, size));
    if (!part.room)
        return sion_box_read(sid, name, type, &box, part.data);
    int result;
    box.memory_start[0] = box.memory_shape[0] = 0;
    do {
        box.count[0] = min64(left, part.room / size);
        result = sion_box_read(sid, name, type, &box, part.data);
        if (result)
            section_copy(&part.section, UNPACK, offset, box.count[0] * size, part.data);
        offset += box.count[0] * size;
        box.start[0] += box.count[0];
        left -= box.count[0];
    } while (result && left);
    stand_in_release(&part, false);
    return result;
}

static int read_box(bool together, int sid, const char *name, int type, const sion_box *box,
                    const struct descriptor *data)
{
    struct argument buffer = argument_of(data);
    sion_box in_c = box_to_read(sid, name, box);
    if (!together && in_c.ndims == 1 && type > 0 && bytes_of(type, 1, in_c.count) > PART)
        return read_in_parts(sid, name, type, in_c, &buffer);
    struct stand_in it = stand_in_for_box(name, &buffer, type, &in_c, UNPACK);
    int result = (together ? sion_coll_box_read : sion_box_read)(sid, name, type, &in_c, it.data);
    stand_in_release(&it, result);
    return result;
}

void fsion_checked_box_read_(const int *sid, char *name, const int *type, const sion_box *box,
                             const struct descriptor *data, int *ierr, size_t name_length)
{
    *ierr = read_box(false, *sid, name_of(name, name_length).text, *type, box, data);
}

void fsion_checked_coll_box_read_(const int *sid, char *name, const int *type, const sion_box *box,
                                  const struct descriptor *data, int *ierr, size_t name_length)
{
    struct name array = name_of(name, name_length);
    *ierr = box ? read_box(true, *sid, array.text, *type, box, data)
                : sion_coll_box_read(*sid, array.text, *type, NULL, NULL);
}

/* An absent argument gives ones. Too many dimensions are left for the C call to refuse. */
static int take_indices(const char *name, const struct descriptor *from, int ndims,
                        sion_int64 to[SION_MAX_DIMS])
{
    struct argument argument = argument_of(from);
    for (int d = 0; d < SION_MAX_DIMS; d++)
        to[d] = 1;
    return from && ndims > 0 && ndims <= SION_MAX_DIMS ? take_integers(name, &argument, ndims, to)
                                                       : 0;
}

void fsion_checked_array_write_(const int *sid, char *name, const int *type, const int *ndims,
                                const struct descriptor *shape, const struct descriptor *start,
                                const struct descriptor *count, const struct descriptor *data,
                                int *ierr, size_t name_length)
{
    sion_box box = packed_box(*ndims);
    if (take_indices("shape", shape, *ndims, box.shape) ||
        take_indices("start", start, *ndims, box.start) ||
        take_indices("count", count, *ndims, box.count))
        box.ndims = 0;
    fsion_checked_box_write_(sid, name, type, &box, data, ierr, name_length);
}

static bool are_ones(const sion_int64 *numbers, int count)
{
    while (count && numbers[count - 1] == 1)
        count--;
    return !count;
}

void fsion_checked_array_read_(const int *sid, char *name, const struct descriptor *start,
                               const struct descriptor *stride, const struct descriptor *count,
                               const struct descriptor *block, const struct descriptor *data,
                               int *ierr, size_t name_length)
{
    struct name array = name_of(name, name_length);
    sion_box box = packed_box(0);
    sion_int64 strides[SION_MAX_DIMS], blocks[SION_MAX_DIMS];
    int type = 0, ndims = box.ndims = stored_shape(*sid, array.text, box.shape);
    if (ndims && !sion_array_inquire(*sid, array.text, &type, NULL, NULL))
        ndims = 0;
    if (take_indices("start", start, ndims, box.start) ||
        take_indices("stride", stride, ndims, strides) ||
        take_indices("count", count, ndims, box.count) ||
        take_indices("block", block, ndims, blocks)) {
        *ierr = report_refusal(*sid);
        return;
    }
    if (type > 0 && are_ones(strides, ndims) && are_ones(blocks, ndims)) {
        *ierr = read_box(false, *sid, array.text, type, &box, data);
        return;
    }
    int64_t bytes = bytes_of(type, ndims, box.count);
    for (int d = 0; d < ndims; d++)
        bytes = product(bytes, blocks[d]);
    struct argument buffer = argument_of(data);
    struct stand_in it = stand_in_for(array.text, &buffer, type, bytes, type < 0);
    fsion_array_read_(sid, name, box.start, strides, box.count, blocks, it.data, ierr, name_length);
    stand_in_release(&it, *ierr);
}

/* A refused buffer turns *count into -1, which the C call refuses too. */
static struct stand_in attribute_values(const char *name, const struct descriptor *values, int type,
                                        sion_int64 *count)
{
    struct argument buffer = argument_of(values);
    struct stand_in it = stand_in_for(name, &buffer, type, bytes_of(type, 1, count), true);
    if (!it.data && *count > 0)
        *count = -1;
    return it;
}

void fsion_checked_attr_write_(const int *sid, char *array, char *name, const int *type,
                               const struct descriptor *count, const struct descriptor *values,
                               int *ierr, size_t array_length, size_t name_length)
{
    sion_int64 elements = take_integer("count", count);
    struct stand_in it =
        attribute_values(name_of(name, name_length).text, values, *type, &elements);
    fsion_attr_write_(sid, array, name, type, &elements, it.data, ierr, array_length, name_length);
    stand_in_release(&it, false);
}

void fsion_checked_attr_read_(const int *sid, char *array, char *name, const int *type,
                              const struct descriptor *room, const struct descriptor *values,
                              const struct descriptor *count, size_t array_length,
                              size_t name_length)
{
    sion_int64 elements = take_integer("room", room), stored;
    struct stand_in it =
        attribute_values(name_of(name, name_length).text, values, *type, &elements);
    fsion_attr_read_(sid, array, name, type, &elements, it.data, &stored, array_length,
                     name_length);
    stand_in_release(&it, stored >= 0);
    give_count(*sid, count, stored);
}
