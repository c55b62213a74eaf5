/* Fortran's calls for arrays and lists. Its first index varies fastest and counts from 1, so the
 * dimensions are reversed on the way to C and the data stays as it is.
 *
 * The C calls would name a mistake in C's terms. So it is put into words here, and they are then
 * given something to refuse: the first error is the one reported, and a writer remembers it. */
#include <stdlib.h>

#include "base/error.h"
#include "opening.h"
#include "sion_array.h"

enum { FIRST_INDEX = 1 };

/* An absent argument stays NULL. Too many dimensions are left for the C call to refuse. */
static sion_int64 *reversed(sion_int64 *to, const sion_int64 *from, int ndims, int origin)
{
    for (int d = 0; from && ndims <= SION_MAX_DIMS && d < ndims; d++)
        to[ndims - 1 - d] = from[d] - origin;
    return from ? to : NULL;
}

#define IN_C_ORDER(from, ndims, origin)                                                            \
    reversed((sion_int64[SION_MAX_DIMS]){0}, from, ndims, origin)
#define IN_FORTRAN_ORDER(from, ndims) IN_C_ORDER(from, ndims, 0)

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

/* Gives `start`, or else NULL and a pending error. */
static const sion_int64 *checked_start(const char *name, int ndims, const sion_int64 *shape,
                                       const sion_int64 *start, const sion_int64 *stride,
                                       const sion_int64 *count, const sion_int64 *block)
{
    for (int d = 0; ndims <= SION_MAX_DIMS && d < ndims; d++)
        if (check_range(name ? name : "",
                        (struct range){d + FIRST_INDEX, shape[d], start[d], stride ? stride[d] : 1,
                                       count[d], block ? block[d] : 1}))
            return NULL;
    return start;
}

void fsion_array_write_(const int *sid, char *name, const int *type, const int *ndims,
                        const sion_int64 *shape, const sion_int64 *start, const sion_int64 *count,
                        const void *data, int *ierr, size_t name_length)
{
    char *trimmed = _sion_trimmed_copy((struct text){name, name_length});
    start = checked_start(trimmed, *ndims, shape, start, NULL, count, NULL);
    *ierr = sion_array_write(*sid, trimmed, *type, *ndims, IN_C_ORDER(shape, *ndims, 0),
                             IN_C_ORDER(start, *ndims, FIRST_INDEX), IN_C_ORDER(count, *ndims, 0),
                             data);
    free(trimmed);
}

void fsion_list_write_(const int *sid, char *name, const int *type, const sion_int64 *count,
                       const void *data, int *ierr, size_t name_length)
{
    char *trimmed = _sion_trimmed_copy((struct text){name, name_length});
    *ierr = sion_list_write(*sid, trimmed, *type, *count, data);
    free(trimmed);
}

void fsion_array_count_(const int *sid, int *count)
{
    *count = sion_array_count(*sid);
}

void fsion_array_name_(const int *sid, const int *index, char *name, int *ierr, size_t name_length)
{
    int count = sion_array_count(*sid);
    bool exists = *index >= FIRST_INDEX && *index <= count;
    if (count >= 0 && !exists)
        (void)refuse("there is no array number %d: there are %d, counted from 1", *index, count);
    const char *found =
        count < 0 ? NULL : sion_array_name(*sid, exists ? *index - FIRST_INDEX : -1);
    _sion_store_padded((struct text){name, name_length}, found ? found : "");
    *ierr = found != NULL;
}

void fsion_array_inquire_(const int *sid, char *name, int *type, int *ndims, sion_int64 *shape,
                          int *ierr, size_t name_length)
{
    char *trimmed = _sion_trimmed_copy((struct text){name, name_length});
    sion_int64 found[SION_MAX_DIMS];
    *ierr = sion_array_inquire(*sid, trimmed, type, ndims, found);
    if (*ierr)
        reversed(shape, found, *ndims, 0);
    free(trimmed);
}

void fsion_array_read_(const int *sid, char *name, const sion_int64 *start,
                       const sion_int64 *stride, const sion_int64 *count, const sion_int64 *block,
                       void *data, int *ierr, size_t name_length)
{
    char *trimmed = _sion_trimmed_copy((struct text){name, name_length});
    int ndims;
    sion_int64 shape[SION_MAX_DIMS];
    *ierr = sion_array_inquire(*sid, trimmed, NULL, &ndims, shape);
    if (*ierr) {
        start = checked_start(trimmed, ndims, IN_FORTRAN_ORDER(shape, ndims), start, stride, count,
                              block);
        *ierr = sion_array_read(*sid, trimmed, IN_C_ORDER(start, ndims, FIRST_INDEX),
                                IN_C_ORDER(stride, ndims, 0), IN_C_ORDER(count, ndims, 0),
                                IN_C_ORDER(block, ndims, 0), data);
    }
    free(trimmed);
}

void fsion_split_(const sion_int64 *items, const int *parts, const int *part, sion_int64 *start,
                  sion_int64 *count, int *ierr)
{
    *ierr = sion_split(*items, *parts, *part, start, count);
    if (*ierr)
        *start += FIRST_INDEX;
}
