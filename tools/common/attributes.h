/* The attributes of the input and of its arrays, with their values in the host's byte order. */
#ifndef TOOLS_ATTRIBUTES_H
#define TOOLS_ATTRIBUTES_H

#include "input.h"

struct input_attribute {
    const char *name;
    int type;
    sion_int64 count;
    void *values; /* from malloc, and followed by a NUL */
};

typedef bool attribute_visitor(const struct input_attribute *attribute, void *context);

/* `array` is NULL for the container's own. Stops at the first visit that fails. */
bool attributes_visit(const struct input *in, const char *array, attribute_visitor *visit,
                      void *context);

/* Whether the attribute makes an array of this type sparse. */
bool is_fill_value(const struct input_attribute *attribute, int type);

/* Gives the fill value, from malloc, or NULL if the array is not sparse. */
bool attributes_find_fill(const struct input *in, const char *array, int type, void **fill);

/* Gives the `width` of a column or the `ranks` of a per-rank entry, with which a described state
 * marks its lists. It is negative if the array has no such mark. */
bool attributes_find_mark(const struct input *in, const char *array, const char *name,
                          sion_int64 *mark);

#endif
