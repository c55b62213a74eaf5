/* Copying ranges of files between members, in bounded memory. */
#ifndef REDUNDANCY_COPY_H
#define REDUNDANCY_COPY_H

#include "container/container.h"
#include "format/extents.h"

/* The bytes of some extents of a file, taken as one run, and how far they have been gone through.
 */
struct file_range {
    struct part *part;
    struct extents extents;
    struct mirror mirror; /* borrowed; its `at` is an offset in the run */
    size_t next;
    int64_t offset; /* in that extent */
    int64_t done;
};

static inline int64_t range_left(const struct file_range *range)
{
    return range->extents.bytes - range->done;
}

/* Sets an empty range to all the data of a file. */
int range_cover_file(struct file_range *range, struct owned_file *file);

void range_skip(struct file_range *range, int64_t size);

/* Both go through the next `size` bytes, even if they fail or are given an error. The first reads
 * them to *data, or else sets that to where the mirror has them. */
int range_read(struct file_range *range, int err, void **data, int64_t size);
int range_write(struct file_range *range, int err, const void *data, int64_t size);

/* One side of a copy. The other side has the same key, and as many bytes. */
struct copy {
    int peer;
    bool sends;
    int64_t key;
    struct file_range range;
};

struct copies {
    struct copy *items;
    size_t count, room;
};

/* Adds a copy, for the caller to fill in its range. NULL if there is no memory. */
struct file_range *copies_add(struct copies *copies, int peer, bool sends, int64_t key,
                              struct part *part);

/* Collective: carries them out, and frees them. All members have the same result. */
int copies_run(struct team *team, int err, struct copies *copies);

/* The bytes to move in one transfer, if no member has more than `transfers` of them at a time. */
int64_t slice_size(const struct team *team, int64_t transfers, int64_t largest);

#endif
