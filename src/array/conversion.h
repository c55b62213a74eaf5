/* Turning stored elements into those that a program wants: numbers into wider ones, and records
 * into records with their members elsewhere. */
#ifndef ARRAY_CONVERSION_H
#define ARRAY_CONVERSION_H

#include "array/description.h"

/* `count` elements of a type, at an offset in the stored element and in the wanted one. */
struct conversion_part {
    int from, to;
    int64_t count, from_at, to_at;
};

/* Without parts, elements are copied as they are. */
struct conversion {
    struct buffer parts;
};

static inline bool is_conversion(const struct conversion *conversion)
{
    return conversion && conversion->parts.size;
}

static inline void conversion_free(struct conversion *conversion)
{
    buffer_free(&conversion->parts);
}

/* Whether `to` is the same type, or holds each number of `from` exactly. */
bool is_widening(int from, int to);

/* Converts `count` elements that lie a pitch apart. Bytes that no part has are left alone. */
void convert(const struct conversion *conversion, char *to, int64_t to_pitch, const char *from,
             int64_t from_pitch, int64_t count);

/* The same for one part, between packed numbers. */
void widen(void *to, int to_type, const void *from, int from_type, int64_t count);

#endif
