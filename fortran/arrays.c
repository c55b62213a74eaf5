/* Fortran's calls for arrays and lists. Its first index varies fastest and counts from 1, so the
 * dimensions are reversed on the way to C and the data stays as it is. */
#include <stdlib.h>

#include "opening.h"
#include "sion_array.h"

enum { FIRST_INDEX = 1 };

/* An absent argument stays NULL. Too many dimensions are left for the C call to refuse. */
static sion_int64 *reversed(sion_int64 *to, const sion_int64 *from, int ndims, int origin)
{
    for (int d = 0; from && ndims <= SION_MAX_DIMS && d < ndims; d++)
        to[ndims - 1 - d] = from[d] < 0 ? from[d] : from[d] - origin;
    return from ? to : NULL;
}

#define IN_C_ORDER(from, ndims, origin)                                                            \
    reversed((sion_int64[SION_MAX_DIMS]){0}, from, ndims, origin)

void fsion_array_write_(const int *sid, char *name, const int *type, const int *ndims,
                        const sion_int64 *shape, const sion_int64 *start, const sion_int64 *count,
                        const void *data, int *ierr, size_t name_length)
{
    char *trimmed = _sion_trimmed_copy((struct text){name, name_length});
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
    const char *found = sion_array_name(*sid, *index < 0 ? *index : *index - FIRST_INDEX);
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
    *ierr = sion_array_inquire(*sid, trimmed, NULL, &ndims, NULL) &&
            sion_array_read(*sid, trimmed, IN_C_ORDER(start, ndims, FIRST_INDEX),
                            IN_C_ORDER(stride, ndims, 0), IN_C_ORDER(count, ndims, 0),
                            IN_C_ORDER(block, ndims, 0), data);
    free(trimmed);
}

void fsion_split_(const sion_int64 *items, const int *parts, const int *part, sion_int64 *start,
                  sion_int64 *count, int *ierr)
{
    *ierr = sion_split(*items, *parts, *part, start, count);
    if (*ierr)
        *start += FIRST_INDEX;
}
