/* Lustre's record of a layout, written down apart from the library's so that it checks that one. */
#ifndef TESTS_LUSTRE_LAYOUT_H
#define TESTS_LUSTRE_LAYOUT_H

#include <stdint.h>

#define LAYOUT "lustre.lov"

enum { PLAIN = 0x0BD10BD0, MEBIBYTE = 1 << 20 };

struct layout {
    uint32_t magic, pattern, object[4], size;
    uint16_t count;
    int16_t first_server;
};
_Static_assert(sizeof(struct layout) == 32, "the record has no padding");

static inline struct layout plain_layout(int count, int mebibytes)
{
    return (struct layout){PLAIN, .size = (uint32_t)mebibytes * MEBIBYTE, .count = (uint16_t)count,
                           .first_server = -1};
}

#endif
