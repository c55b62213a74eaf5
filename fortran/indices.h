/* Fortran's first index varies fastest and counts from 1, so the dimensions are reversed on the way
 * to C and the data stays as it is.
 *
 * The C calls would name a mistake in C's terms. So it is put into words here, and they are then
 * given something to refuse: the first error is the one reported, the handle remembers it, and a
 * collective call still meets the other ranks. */
#ifndef SION_FORTRAN_INDICES_H
#define SION_FORTRAN_INDICES_H

#include "base/error.h"
#include "sion_array.h"

enum { FIRST_INDEX = 1 };

/* An absent argument stays NULL. Too many dimensions are left for the C call to refuse. */
static inline sion_int64 *reversed(sion_int64 *to, const sion_int64 *from, int ndims, int origin)
{
    for (int d = 0; from && ndims <= SION_MAX_DIMS && d < ndims; d++)
        to[ndims - 1 - d] = from[d] - origin;
    return from ? to : NULL;
}

/* Makes an error pending if the selection does not fit the shape. All is in Fortran's terms;
 * `stride` and `block` may be NULL. */
int check_selection(const char *name, int ndims, const sion_int64 *shape, const sion_int64 *start,
                    const sion_int64 *stride, const sion_int64 *count, const sion_int64 *block);

/* Gives the number of dimensions, and the shape in Fortran's order. Gives 0 if it is unknown: the
 * read that follows then fails, and says why. */
int stored_shape(int sid, const char *name, sion_int64 shape[SION_MAX_DIMS]);

/* Turns the number of one of `count` things into C's. If there is no such thing, the result is -1
 * and an error is pending. */
sion_int64 index_in_c(const char *thing, sion_int64 index, sion_int64 count);

#endif
