/* How a box of an array, or a share of a list, is stored: two key-value records, the first of which
 * describes the second. doc/format.md has the bytes. */
#ifndef ARRAY_DESCRIPTION_H
#define ARRAY_DESCRIPTION_H

#include "base/buffer.h"
#include "sion_array.h"

#define DESCRIPTION_KEY UINT64_C(0xFFFF53494F4E0001)
#define DATA_KEY UINT64_C(0xFFFF53494F4E0002)

/* The other keys of this layer. Readers pass over those that they do not know. */
#define ATTRIBUTE_KEY UINT64_C(0xFFFF53494F4E0003)
#define SUMMARY_KEY UINT64_C(0xFFFF53494F4E0004)
#define FOOTER_KEY UINT64_C(0xFFFF53494F4E0005)
#define FRAME_KEY UINT64_C(0xFFFF53494F4E0006)
#define CALLS_KEY UINT64_C(0xFFFF53494F4E0007)
enum { MAX_ARRAY_NAME = 1024, MAX_DESCRIPTION = 16 + 24 * SION_MAX_DIMS + MAX_ARRAY_NAME };

/* From this size on a box or a run gets checksums of its own, so that reading it reads nothing
 * else, and a scan of the records does not read it. */
#define SEPARATE_DATA (4 * KiB)

struct description {
    const char *name; /* not terminated */
    int name_length;
    bool list, big_endian, compressed;
    int type, ndims;
    int64_t shape[SION_MAX_DIMS], start[SION_MAX_DIMS], count[SION_MAX_DIMS];
    int64_t calls; /* of a list: those that it joins. 0 means one, or none if it has no elements */
};

/* Refuses an impossible one, and gives the size of the data. */
int description_check(const struct description *it, int64_t *bytes);

void description_put(struct buffer *buffer, const struct description *it);

/* Takes all that the reader holds, and checks it. The name stays in the reader's bytes. */
int description_take(struct reader *reader, struct description *it, int64_t *bytes);

bool is_element_type(int type);

static inline bool is_integer_type(int type)
{
    return type >= SION_TYPE_INT8 && type <= SION_TYPE_UINT64;
}

/* For messages. */
struct type_name {
    char text[32];
};

struct type_name type_name(int type);

/* Brings elements that were stored in this byte order into the host's. */
void order_for_host(void *elements, int type, int64_t bytes, bool big_endian);

static inline int64_t element_size(int type)
{
    return SION_TYPE_SIZE((int64_t)type);
}

#endif
