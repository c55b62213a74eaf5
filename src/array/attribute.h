/* How an attribute, or the name of a record's member, is stored: as one key-value record.
 * doc/format.md has the bytes. */
#ifndef ARRAY_ATTRIBUTE_H
#define ARRAY_ATTRIBUTE_H

#include "array/description.h"

#define FILL_VALUE "_FillValue"
#define MAX_VALUES (16 * MiB)
#define MAX_ATTRIBUTE (MAX_VALUES + 2 * (int64_t)MAX_ARRAY_NAME + 64)

struct attribute {
    const char *array; /* empty for the container's own */
    const char *name;
    bool is_member, big_endian;
    int type;
    int64_t count;
    int64_t offset;     /* of a member */
    const void *values; /* a member has none */
};

/* Refuses an impossible one. */
int attribute_check(const struct attribute *it);

static inline int64_t attribute_bytes(const struct attribute *it)
{
    return it->count * element_size(it->type);
}

/* Stores its first `count` values, in the host's byte order. */
static inline void attribute_copy(const struct attribute *it, int64_t count, void *to)
{
    if (count)
        memcpy(to, it->values, count * element_size(it->type));
    order_for_host(to, it->type, count * element_size(it->type), it->big_endian);
}

void attribute_put(struct buffer *buffer, const struct attribute *it);

/* Takes all that the reader holds, and checks it. Names and values stay in the reader's bytes. */
int attribute_take(struct reader *reader, struct attribute *it);

/* By array, attributes before members, and then by name. */
int attribute_order(const struct attribute *a, const struct attribute *b);
bool attributes_agree(const struct attribute *a, const struct attribute *b);

#endif
