/* Fortran's calls for lists, and for arrays in packed buffers. */
#include "externals.h"
#include "indices.h"
#include "text.h"

#define IN_C_ORDER(from, ndims, origin)                                                            \
    reversed((sion_int64[SION_MAX_DIMS]){0}, from, ndims, origin)

void fsion_array_write_(const int *sid, char *name, const int *type, const int *ndims,
                        const sion_int64 *shape, const sion_int64 *start, const sion_int64 *count,
                        const void *data, int *ierr, size_t name_length)
{
    struct name array = name_of(name, name_length);
    if (check_selection(array.text, *ndims, shape, start, NULL, count, NULL))
        start = NULL;
    *ierr = sion_array_write(*sid, array.text, *type, *ndims, IN_C_ORDER(shape, *ndims, 0),
                             IN_C_ORDER(start, *ndims, FIRST_INDEX), IN_C_ORDER(count, *ndims, 0),
                             data);
}

void fsion_list_write_(const int *sid, char *name, const int *type, const sion_int64 *count,
                       const void *data, int *ierr, size_t name_length)
{
    *ierr = sion_list_write(*sid, name_of(name, name_length).text, *type, *count, data);
}

void fsion_array_count_(const int *sid, int *count)
{
    *count = sion_array_count(*sid);
}

void fsion_array_name_(const int *sid, const int *index, char *name, int *ierr, size_t name_length)
{
    int count = sion_array_count(*sid);
    const char *found =
        count < 0 ? NULL : sion_array_name(*sid, (int)index_in_c("array", *index, count));
    _sion_store_padded((struct text){name, name_length}, found ? found : "");
    *ierr = found != NULL;
}

void fsion_array_inquire_(const int *sid, char *name, int *type, int *ndims, sion_int64 *shape,
                          int *ierr, size_t name_length)
{
    sion_int64 found[SION_MAX_DIMS];
    *ierr = sion_array_inquire(*sid, name_of(name, name_length).text, type, ndims, found);
    if (*ierr)
        reversed(shape, found, *ndims, 0);
}

void fsion_array_read_(const int *sid, char *name, const sion_int64 *start,
                       const sion_int64 *stride, const sion_int64 *count, const sion_int64 *block,
                       void *data, int *ierr, size_t name_length)
{
    struct name array = name_of(name, name_length);
    sion_int64 shape[SION_MAX_DIMS];
    int ndims = stored_shape(*sid, array.text, shape);
    if (!ndims || check_selection(array.text, ndims, shape, start, stride, count, block))
        start = NULL;
    *ierr = sion_array_read(*sid, array.text, IN_C_ORDER(start, ndims, FIRST_INDEX),
                            IN_C_ORDER(stride, ndims, 0), IN_C_ORDER(count, ndims, 0),
                            IN_C_ORDER(block, ndims, 0), data);
}

void fsion_split_(const sion_int64 *items, const int *parts, const int *part, sion_int64 *start,
                  sion_int64 *count, int *ierr)
{
    *ierr = sion_split(*items, *parts, *part, start, count);
    if (*ierr)
        *start += FIRST_INDEX;
}
