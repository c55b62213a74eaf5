/* Lists of byte ranges of a physical file. */
#ifndef FORMAT_EXTENTS_H
#define FORMAT_EXTENTS_H

#include "format/index.h"

struct extent {
    int64_t at, size;
};

struct extents {
    struct extent *items;
    size_t count, room;
    int64_t bytes; /* of all */
};

/* Adds a range, as a part of the last one if it continues that. */
int extents_add(struct extents *extents, int64_t at, int64_t size);

/* Adds the data of one stream whose chunk c lies at start + c * stride; or that of a whole file. */
int extents_add_stream(struct extents *extents, const struct contents *contents, int64_t start,
                       int64_t stride);
int extents_add_file(struct extents *extents, const struct index *index);

void extents_free(struct extents *extents);

#endif
