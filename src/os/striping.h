/* Spreading a new file over the servers of a Lustre file system. Elsewhere this does nothing. */
#ifndef OS_STRIPING_H
#define OS_STRIPING_H

#include "base/error.h"

enum { MAX_STRIPES = 2000, STRIPE_UNIT = 64 * 1024 };

/* Lustre keeps a file's striping in this attribute, which can be set only before the file has any.
 * With these flags, an open leaves it without. */
#define LUSTRE_LAYOUT "lustre.lov"
#define DELAY_LAYOUT (O_NOCTTY | FASYNC)

struct striping {
    int count; /* both are 0 where the program has no wish */
    int64_t size;

    /* What is known of the file, for a sensible choice. */
    int writers;
    int64_t bytes;
};

static inline bool striping_is_wished(const struct striping *striping)
{
    return striping && (striping->count || striping->size);
}

/* Whether a new file at `path` is to be created with DELAY_LAYOUT, and then given the striping.
 * `striping` may be NULL. */
bool striping_applies(const struct striping *striping, const char *path);

/* False, with errno, if the file system will not have it. */
bool striping_set(const struct striping *striping, int fd);

#endif
