/* From Fortran's boxes to C's. For a bad one an error is pending, and C refuses the result. */
#ifndef SION_FORTRAN_BOXES_H
#define SION_FORTRAN_BOXES_H

#include "sion_array.h"

/* In Fortran's terms, with the defaults of its type(sion_box). */
sion_box packed_box(int ndims);

sion_box box_in_c(const char *name, const sion_box *box);

/* Also compares the shape with the stored one. */
sion_box box_to_read(int sid, const char *name, const sion_box *box);

/* The shape of a box's buffer. */
static inline const sion_int64 *buffer_shape(const sion_box *box)
{
    for (int d = 0; d < box->ndims; d++)
        if (box->memory_shape[d])
            return box->memory_shape;
    return box->count;
}

#endif
