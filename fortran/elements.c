/* Finds the type of an argument, and moves its elements. */
#include "elements.h"

#include "array/description.h"
#include "buffer.h"

/* What has no type of its own, such as a string or a real(16), is a record. */
static int type_of(const struct argument *it)
{
    static const int types[][17] = {
        [INTEGER] =
            {[1] = SION_TYPE_INT8, SION_TYPE_INT16, [4] = SION_TYPE_INT32, [8] = SION_TYPE_INT64},
        [REAL] = {[4] = SION_TYPE_FLOAT32, [8] = SION_TYPE_FLOAT64},
        [COMPLEX] = {[8] = SION_TYPE_COMPLEX64, [16] = SION_TYPE_COMPLEX128},
    };
    if (it->family == LOGICAL && it->size <= 8)
        return SION_TYPE_BOOL;
    int type = it->family <= COMPLEX && it->size <= 16 ? types[it->family][it->size] : 0;
    return type ? type : SION_TYPE_RECORD(it->size);
}

int64_t count_of(const struct argument *it, int rank)
{
    int64_t count = 1;
    for (int d = 0; d < rank; d++)
        count = product(count, it->extent[d]);
    return count;
}

int elements_of(const char *name, const struct argument *argument, struct elements *it)
{
    *it = (struct elements){section_of(argument), 0, argument->size,
                            count_of(argument, argument->rank)};
    if (!argument->base && it->count)
        return refuse("%.200s is not allocated", name);
    if (argument->may_be_assumed_size && argument->extent[argument->rank - 1] < 0)
        return refuse("%.200s is an array of assumed size; pass a section of it", name);
    if (argument->family == UNKNOWN || argument->size < 1 || argument->size > INT32_MAX)
        return refuse("%.200s has a type that cannot be stored", name);
    it->type = type_of(argument);
    return 0;
}

void elements_copy(const struct elements *it, enum direction direction, char *packed)
{
    section_convert(&it->section, direction, it->count, it->size, packed, element_size(it->type));
}

/* For the caller to free. NULL if memory is short. */
static char *copy_of(const struct elements *it, bool is_packed)
{
    char *copy = allocate_copy(it->count * element_size(it->type));
    if (copy && is_packed)
        elements_copy(it, PACK, copy);
    return copy;
}

int elements_pack(const struct elements *it, char **data, char **copy)
{
    bool is_packed = it->size == element_size(it->type) && it->count * it->size <= it->section.run;
    *copy = is_packed ? NULL : copy_of(it, true);
    *data = is_packed ? it->section.base : *copy;
    return is_packed || *copy ? 0 : -ENOMEM;
}

int elements_deliver(const struct io *io, const struct entry *set, const char *name,
                     const struct elements *it, bool is_partial, struct entry **entry)
{
    struct entry *found = passes_next(io->passes, set, name, it->type, it->count);
    *entry = NULL;
    if (!found)
        return REFUSED;
    if (!found->is_new)
        elements_copy(it, UNPACK, found->data);
    else if ((found->data = copy_of(it, is_partial || it->type < 0)))
        *entry = found;
    return found->data ? 0 : -ENOMEM;
}
