/* Checking and coding descriptions. */
#include "array/description.h"

#include <stdio.h>

enum { DESCRIPTION_VERSION = 1, IS_LIST = 1, IS_BIG_ENDIAN = 2, IS_COMPRESSED = 4 };

bool is_element_type(int type)
{
    static const int scalars[] = {SION_TYPE_INT8,    SION_TYPE_INT16,     SION_TYPE_INT32,
                                  SION_TYPE_INT64,   SION_TYPE_UINT8,     SION_TYPE_UINT16,
                                  SION_TYPE_UINT32,  SION_TYPE_UINT64,    SION_TYPE_FLOAT32,
                                  SION_TYPE_FLOAT64, SION_TYPE_COMPLEX64, SION_TYPE_COMPLEX128,
                                  SION_TYPE_BOOL};
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++)
        if (type == scalars[i])
            return true;
    return type < 0 && type > INT_MIN;
}

struct type_name type_name(int type)
{
    static const char *const families[] = {"", "int", "uint", "float", "complex"};
    struct type_name name;
    if (type < 0)
        (void)snprintf(name.text, sizeof name.text, "records of %d bytes", -type);
    else if (type == SION_TYPE_TEXT || type == SION_TYPE_BOOL)
        (void)snprintf(name.text, sizeof name.text, "%s", type == SION_TYPE_TEXT ? "text" : "bool");
    else
        (void)snprintf(name.text, sizeof name.text, "%s%d", families[type >> 8],
                       8 * SION_TYPE_SIZE(type));
    return name;
}

void order_for_host(void *elements, int type, int64_t bytes, bool big_endian)
{
    bool is_complex = type == SION_TYPE_COMPLEX64 || type == SION_TYPE_COMPLEX128;
    int64_t number = element_size(type) / (is_complex ? 2 : 1);
    if (type > 0 && big_endian != HOST_IS_BIG_ENDIAN)
        reverse_each(elements, number, bytes / number);
}

int description_check(const struct description *it, int64_t *bytes)
{
    if (it->name_length < 1 || it->name_length > MAX_ARRAY_NAME ||
        memchr(it->name, 0, it->name_length))
        return refuse("the name of an array has 1 to %d bytes", MAX_ARRAY_NAME);
    int length = (int)min64(it->name_length, 200);
    if (!is_element_type(it->type))
        return refuse("array %.*s: %d is not a type", length, it->name, it->type);
    if (it->ndims < 1 || it->ndims > (it->list ? 1 : SION_MAX_DIMS))
        return refuse("array %.*s cannot have %d dimensions", length, it->name, it->ndims);

    int64_t whole = *bytes = element_size(it->type);
    for (int d = 0; d < it->ndims; d++) {
        int64_t extent = it->list ? it->count[d] : it->shape[d];
        if (extent < 0 || it->start[d] < 0 || it->count[d] < 0 ||
            it->count[d] > extent - it->start[d])
            return refuse("array %.*s: %" PRId64 " elements from %" PRId64
                          " on do not fit dimension %d, which has %" PRId64,
                          length, it->name, it->count[d], it->start[d], d, extent);
        if (__builtin_mul_overflow(whole, max64(extent, 1), &whole))
            return refuse("array %.*s would have 2^63 bytes or more", length, it->name);
        *bytes *= it->count[d];
    }
    if (it->calls < 0 || it->calls > it->count[0])
        return refuse("list %.*s: %" PRId64 " calls cannot have written its elements", length,
                      it->name, it->calls);
    return 0;
}

void description_put(struct buffer *buffer, const struct description *it)
{
    put32(buffer, DESCRIPTION_VERSION);
    put32(buffer, (it->list ? IS_LIST : 0) | (it->big_endian ? IS_BIG_ENDIAN : 0) |
                      (it->compressed ? IS_COMPRESSED : 0));
    put32(buffer, it->type);
    put32(buffer, it->ndims);
    const int64_t *rows[] = {it->shape, it->start, it->count};
    for (int row = 0; row < 3; row++)
        for (int d = 0; d < it->ndims; d++)
            put64(buffer, it->list && !row ? (it->calls > 1) * it->calls : rows[row][d]);
    put(buffer, it->name, it->name_length);
}

int description_take(struct reader *reader, struct description *it, int64_t *bytes)
{
    int version = take32(reader), flags = take32(reader);
    *it = (struct description){.list = flags & IS_LIST,
                               .big_endian = flags & IS_BIG_ENDIAN,
                               .compressed = flags & IS_COMPRESSED};
    it->type = take32(reader);
    it->ndims = take32(reader);
    int64_t *rows[] = {it->shape, it->start, it->count};
    for (int row = 0; row < 3; row++)
        for (int d = 0; d < min64(it->ndims, SION_MAX_DIMS); d++)
            rows[row][d] = take64(reader);
    if (it->list) { /* it has no shape of its own, and the number of calls takes that place */
        it->calls = it->shape[0];
        it->shape[0] = 0;
    }
    it->name = reader->next;
    it->name_length = (int)min64((int64_t)reader->left, MAX_ARRAY_NAME + 1);
    if (version < 1)
        return refuse("a description has no version");
    if (version > DESCRIPTION_VERSION || (flags & ~(IS_LIST | IS_BIG_ENDIAN | IS_COMPRESSED)))
        return with_cause(
            SION_CAUSE_TOO_NEW,
            refuse("a description of version %d with flags %d is unknown", version, flags));
    return description_check(it, bytes);
}
