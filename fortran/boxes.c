/* Fortran's calls for boxes. Its sion_box is laid out as C's, and holds Fortran's indices. */
#include "boxes.h"

#include <stdio.h>

#include "externals.h"
#include "indices.h"
#include "text.h"

/* No C call accepts this. */
static const sion_box bad_box = {.ndims = 0};

sion_box packed_box(int ndims)
{
    sion_box box = {.ndims = ndims};
    for (int d = 0; d < SION_MAX_DIMS; d++)
        box.start[d] = box.memory_start[d] = FIRST_INDEX;
    return box;
}

static bool is_empty(const sion_box *box)
{
    for (int d = 0; d < box->ndims; d++)
        if (!box->count[d])
            return true;
    return false;
}

static int check_buffer(const char *name, const sion_box *box)
{
    const sion_int64 *extent = buffer_shape(box);
    for (int d = 0; d < box->ndims; d++)
        if (box->memory_start[d] < FIRST_INDEX || extent[d] < box->count[d] ||
            box->memory_start[d] - FIRST_INDEX > extent[d] - box->count[d])
            return refuse("array %.200s: %lld elements from memory_start(%d) = %lld on do not fit "
                          "the buffer, whose indices there count from 1 to %lld",
                          name, box->count[d], d + FIRST_INDEX, box->memory_start[d], extent[d]);
    return 0;
}

sion_box box_in_c(const char *name, const sion_box *box)
{
    sion_box in_c = {.ndims = box->ndims};
    if (box->ndims > SION_MAX_DIMS)
        return in_c;
    if (check_selection(name, box->ndims, box->shape, box->start, NULL, box->count, NULL) ||
        (!is_empty(box) && check_buffer(name, box)))
        return bad_box;
    reversed(in_c.shape, box->shape, box->ndims, 0);
    reversed(in_c.start, box->start, box->ndims, FIRST_INDEX);
    reversed(in_c.count, box->count, box->ndims, 0);
    if (!is_empty(box)) {
        reversed(in_c.memory_shape, box->memory_shape, box->ndims, 0);
        reversed(in_c.memory_start, box->memory_start, box->ndims, FIRST_INDEX);
    }
    return in_c;
}

enum { SHOWN = SION_MAX_DIMS * 22 + 1 };

static const char *show_shape(const sion_int64 *shape, int ndims, char text[SHOWN])
{
    for (int d = 0, used = 0; d < ndims; d++)
        used += snprintf(text + used, SHOWN - used, "%s%lld", d ? ", " : "", shape[d]);
    return text;
}

sion_box box_to_read(int sid, const char *name, const sion_box *box)
{
    sion_int64 shape[SION_MAX_DIMS];
    int ndims = stored_shape(sid, name, shape);
    if (!ndims || box->ndims < 1 || box->ndims > SION_MAX_DIMS ||
        (ndims == box->ndims && memcmp(shape, box->shape, ndims * sizeof *shape) == 0))
        return box_in_c(name, box);
    char has[SHOWN], asked[SHOWN];
    (void)refuse("array %.200s has the shape (%s), not (%s)", name, show_shape(shape, ndims, has),
                 show_shape(box->shape, box->ndims, asked));
    return bad_box;
}

void fsion_box_write_(const int *sid, char *name, const int *type, const sion_box *box,
                      const void *data, int *ierr, size_t name_length)
{
    struct name array = name_of(name, name_length);
    sion_box in_c = box_in_c(array.text, box);
    *ierr = sion_box_write(*sid, array.text, *type, &in_c, data);
}

void fsion_box_read_(const int *sid, char *name, const int *type, const sion_box *box, void *data,
                     int *ierr, size_t name_length)
{
    struct name array = name_of(name, name_length);
    sion_box in_c = box_to_read(*sid, array.text, box);
    *ierr = sion_box_read(*sid, array.text, *type, &in_c, data);
}

void fsion_coll_box_read_(const int *sid, char *name, const int *type, const sion_box *box,
                          void *data, int *ierr, size_t name_length)
{
    struct name array = name_of(name, name_length);
    sion_box in_c = box ? box_to_read(*sid, array.text, box) : bad_box;
    *ierr = sion_coll_box_read(*sid, array.text, *type, box ? &in_c : NULL, data);
}

void fsion_box_count_(const int *sid, char *name, sion_int64 *count, size_t name_length)
{
    *count = sion_box_count(*sid, name_of(name, name_length).text);
}

void fsion_box_inquire_(const int *sid, char *name, const sion_int64 *index, sion_box *box,
                        int *task, int *ierr, size_t name_length)
{
    struct name array = name_of(name, name_length);
    sion_int64 count = sion_box_count(*sid, array.text);
    sion_box found = {0};
    *ierr = count >= 0 &&
            sion_box_inquire(*sid, array.text, index_in_c("box", *index, count), &found, task);
    if (!found.ndims)
        return;
    *box = packed_box(found.ndims);
    reversed(box->shape, found.shape, found.ndims, 0);
    reversed(box->start, found.start, found.ndims, -FIRST_INDEX);
    reversed(box->count, found.count, found.ndims, 0);
}
