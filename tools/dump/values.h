/* Types and values in words, for siondump and siondiff. What does not fit a line is cut. */
#ifndef TOOLS_DUMP_VALUES_H
#define TOOLS_DUMP_VALUES_H

#include "../common/attributes.h"

enum { SIGNED = 1, UNSIGNED, REAL, COMPLEX };

/* One of those, or another number for text, bools and records. */
static inline int kind_of_type(int type)
{
    return type < 0 ? 0 : type / 0x100;
}

/* Values are aligned, and in the host's byte order. */
uint64_t unsigned_at(const void *value, int size);
int64_t signed_at(const void *value, int size);
double real_at(const void *value, int size);

struct words {
    char text[512];
};

void words_add(struct words *words, const char *format, ...) __attribute__((format(printf, 2, 3)));
struct words words_of_type(int type, sion_int64 count);
struct words words_of_array(int type, int ndims, const sion_int64 *shape);
struct words words_of_attribute(const struct input_attribute *it);

/* With as many digits as it takes to tell a number from its neighbours. */
struct words words_of_element(int type, const void *value);

#endif
