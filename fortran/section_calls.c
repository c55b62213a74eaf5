/* Fortran's calls that take a section as it lies, so that the compiler makes no packed copy.
 *
 * Bytes and lists go through a part that stays in the cache. A box goes in one call: as a box in a
 * wider buffer if the strides allow that, and else through a whole copy.
 *
 * After a refusal the C call gets NULL for the data, for the reasons that indices.h gives. */
#include <sys/mman.h>

#include "boxes.h"
#include "indices.h"
#include "section.h"
#include "text.h"
#include "transfer.h"

/* arrays.c */
void fsion_array_read_(const int *sid, char *name, const sion_int64 *start,
                       const sion_int64 *stride, const sion_int64 *count, const sion_int64 *block,
                       void *data, int *ierr, size_t name_length);

#define PART (256 * KiB)
#define HUGE_PAGE (2 * MiB)

/* Of factors that are not negative. INT64_MAX stands for anything larger. */
static int64_t product(int64_t a, int64_t b)
{
    return __builtin_mul_overflow(a, b, &a) ? INT64_MAX : a;
}

static bool has_room(const struct section *section, int64_t bytes)
{
    return bytes <= section->bytes ||
           !refuse("the call needs %" PRId64 " bytes, and the section has %" PRId64, bytes,
                   section->bytes);
}

/* What the C call is given for the first `bytes` of a section: those, or room for a copy. */
struct stand_in {
    char *data;
    int64_t room; /* 0 unless it is a copy, and then at most `most` */
};

static struct stand_in stand_in_for(const struct section *section, int64_t bytes, int64_t most)
{
    if (!has_room(section, bytes))
        return (struct stand_in){0};
    if (!bytes || bytes <= section->run)
        return (struct stand_in){section->base, 0};
    int64_t room = min64(bytes, most), rounded = round_up(room, HUGE_PAGE);
    char *copy = room < HUGE_PAGE ? malloc(room) : aligned_alloc(HUGE_PAGE, rounded);
    if (!copy)
        (void)out_of_memory();
    else if (room >= HUGE_PAGE)
        (void)madvise(copy, rounded, MADV_HUGEPAGE); /* faults cost more than the copy */
    return (struct stand_in){copy, copy ? room : 0};
}

/* Ends the use of a stand-in. If it is a whole copy that has been read into, that goes back. */
static void release(const struct section *section, struct stand_in it, bool was_filled)
{
    if (was_filled)
        section_copy(section, UNPACK, 0, it.room, it.data);
    if (it.room)
        free(it.data);
}

static int64_t bytes_of_items(int64_t size, int64_t nitems)
{
    return product(max64(size, 0), max64(nitems, 0));
}

static count8 transfer(const struct descriptor *data, count8 size, count8 nitems, int sid,
                       enum direction direction)
{
    struct section section = section_of(data);
    int64_t bytes = bytes_of_items(size, nitems), done = 0;
    struct stand_in part = stand_in_for(&section, bytes, PART);
    if (!part.room) {
        count8 items;
        (direction == PACK ? _sion_fortran_write8 : _sion_fortran_read8)(part.data, &size, &nitems,
                                                                         &sid, &items);
        return items;
    }
    for (int64_t step = 0, moved = 0; done < bytes && moved == step; done += moved) {
        step = min64(part.room, bytes - done);
        if (direction == PACK) {
            section_copy(&section, PACK, done, step, part.data);
            moved = (int64_t)sion_fwrite(part.data, 1, step, sid);
        } else {
            moved = (int64_t)sion_fread(part.data, 1, step, sid);
            section_copy(&section, UNPACK, done, moved, part.data);
        }
    }
    release(&section, part, false);
    return direction == PACK && done < bytes ? 0 : done / size;
}

#define DEFINE_TRANSFER(operation, bytes, direction)                                               \
    TRANSFER(_sion_fortran_##operation##_section##bytes, bytes)                                    \
    {                                                                                              \
        *rc = (count##bytes)transfer(data, *size, *nitems, *sid, direction);                       \
    }

DEFINE_TRANSFER(write, 4, PACK)
DEFINE_TRANSFER(write, 8, PACK)
DEFINE_TRANSFER(read, 4, UNPACK)
DEFINE_TRANSFER(read, 8, UNPACK)

static struct name name_in(const struct descriptor *name)
{
    return name_of(name->base, name->element_size);
}

void _sion_fortran_list_write_section(const int *sid, const struct descriptor *name,
                                      const int *type, const sion_int64 *count,
                                      const struct descriptor *data, int *ierr)
{
    struct name list = name_in(name);
    struct section section = section_of(data);
    int64_t size = max64(element_size(*type), 1), bytes = bytes_of_items(size, *count);
    struct stand_in part = stand_in_for(&section, bytes, round_up(PART, size));
    *ierr = part.room || sion_list_write(*sid, list.text, *type, *count, part.data);
    for (int64_t done = 0; part.room && *ierr && done < bytes; done += part.room) {
        int64_t step = min64(part.room, bytes - done);
        section_copy(&section, PACK, done, step, part.data);
        *ierr = sion_list_write(*sid, list.text, *type, step / size, part.data);
    }
    release(&section, part, false);
}

/* 0 also for a box that C will refuse for its number of dimensions. */
static int64_t bytes_of(int type, int ndims, const sion_int64 *shape)
{
    int64_t bytes = ndims < 1 || ndims > SION_MAX_DIMS ? 0 : element_size(type);
    for (int d = 0; bytes && d < ndims; d++)
        bytes = bytes_of_items(bytes, shape[d]);
    return bytes;
}

/* May give the box, which is in C's terms, another memory_shape. */
static struct stand_in stand_in_for_box(const struct section *section, int type, sion_box *box,
                                        enum direction direction)
{
    int64_t wanted = bytes_of(type, box->ndims, box->count);
    int64_t bytes = wanted ? bytes_of(type, box->ndims, buffer_shape(box)) : 0;
    if (bytes > section->run && bytes <= section->bytes &&
        section_widen(section, element_size(type), box))
        return (struct stand_in){section->base, 0};
    struct stand_in it = stand_in_for(section, bytes, bytes);
    /* A read leaves the halos alone, so they must come back as they were. */
    if (direction == PACK || wanted < bytes)
        section_copy(section, PACK, 0, it.room, it.data);
    return it;
}

void _sion_fortran_box_write_section(const int *sid, const struct descriptor *name, const int *type,
                                     const sion_box *box, const struct descriptor *data, int *ierr)
{
    struct name array = name_in(name);
    struct section section = section_of(data);
    sion_box in_c = box_in_c(array.text, box);
    struct stand_in buffer = stand_in_for_box(&section, *type, &in_c, PACK);
    *ierr = sion_box_write(*sid, array.text, *type, &in_c, buffer.data);
    release(&section, buffer, false);
}

/* The box, which has one dimension, reaches beyond the section's first run, and fits. */
static int read_in_parts(int sid, const char *name, int type, sion_box box,
                         const struct section *section)
{
    int64_t size = element_size(type), offset = box.memory_start[0] * size, left = box.count[0];
    struct stand_in part = stand_in_for(section, offset + left * size, round_up(PART, size));
    int result;
    box.memory_start[0] = box.memory_shape[0] = 0;
    do {
        box.count[0] = part.room ? min64(left, part.room / size) : left;
        result = sion_box_read(sid, name, type, &box, part.data);
        if (result)
            section_copy(section, UNPACK, offset, box.count[0] * size, part.data);
        offset += box.count[0] * size;
        box.start[0] += box.count[0];
        left -= box.count[0];
    } while (result && left);
    release(section, part, false);
    return result;
}

static int read_box(bool together, int sid, const char *name, int type, const sion_box *box,
                    const struct descriptor *data)
{
    struct section section = data ? section_of(data) : (struct section){0};
    sion_box in_c = box_to_read(sid, name, box);
    if (!together && in_c.ndims == 1 && bytes_of(type, 1, in_c.count) > max64(section.run, PART) &&
        bytes_of(type, 1, buffer_shape(&in_c)) <= section.bytes)
        return read_in_parts(sid, name, type, in_c, &section);
    struct stand_in buffer = stand_in_for_box(&section, type, &in_c, UNPACK);
    int result =
        (together ? sion_coll_box_read : sion_box_read)(sid, name, type, &in_c, buffer.data);
    release(&section, buffer, result);
    return result;
}

void _sion_fortran_box_read_section(const int *sid, const struct descriptor *name, const int *type,
                                    const sion_box *box, const struct descriptor *data, int *ierr)
{
    *ierr = read_box(false, *sid, name_in(name).text, *type, box, data);
}

void _sion_fortran_coll_box_read_section(const int *sid, const struct descriptor *name,
                                         const int *type, const sion_box *box,
                                         const struct descriptor *data, int *ierr)
{
    struct name array = name_in(name);
    *ierr = box ? read_box(true, *sid, array.text, *type, box, data)
                : sion_coll_box_read(*sid, array.text, *type, NULL, NULL);
}

/* In Fortran's terms. */
static sion_box packed_box(int ndims, const sion_int64 *shape, const sion_int64 *start,
                           const sion_int64 *count)
{
    sion_box box = {.ndims = ndims};
    for (int d = 0; ndims <= SION_MAX_DIMS && d < ndims; d++) {
        box.shape[d] = shape[d];
        box.start[d] = start[d];
        box.count[d] = count[d];
        box.memory_start[d] = FIRST_INDEX;
    }
    return box;
}

void _sion_fortran_array_write_section(const int *sid, const struct descriptor *name,
                                       const int *type, const int *ndims, const sion_int64 *shape,
                                       const sion_int64 *start, const sion_int64 *count,
                                       const struct descriptor *data, int *ierr)
{
    sion_box box = packed_box(*ndims, shape, start, count);
    _sion_fortran_box_write_section(sid, name, type, &box, data, ierr);
}

void _sion_fortran_array_read_section(const int *sid, const struct descriptor *name,
                                      const sion_int64 *start, const sion_int64 *stride,
                                      const sion_int64 *count, const sion_int64 *block,
                                      const struct descriptor *data, int *ierr)
{
    struct name array = name_in(name);
    sion_int64 shape[SION_MAX_DIMS];
    int type = 0, ndims = stored_shape(*sid, array.text, shape);
    if (ndims && !sion_array_inquire(*sid, array.text, &type, NULL, NULL))
        ndims = 0;
    if (ndims && !stride && !block) {
        sion_box box = packed_box(ndims, shape, start, count);
        *ierr = read_box(false, *sid, array.text, type, &box, data);
        return;
    }
    int64_t bytes = bytes_of(type, ndims, count);
    for (int d = 0; block && d < ndims; d++)
        bytes = bytes_of_items(bytes, block[d]);
    struct section section = section_of(data);
    struct stand_in buffer = stand_in_for(&section, bytes, bytes);
    fsion_array_read_(sid, name->base, start, stride, count, block, buffer.data, ierr,
                      name->element_size);
    release(&section, buffer, *ierr);
}
