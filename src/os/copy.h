/* Copying ranges of one file to the same offsets of another. Both parts are open. */
#ifndef OS_COPY_H
#define OS_COPY_H

#include "format/extents.h"
#include "os/part.h"

/* `advance`, unless it is NULL, is told the bytes of each step, and can end the work with an error.
 */
struct observer {
    int (*advance)(int64_t bytes, void *context);
    void *context;
};

int copy_extents(const struct part *from, struct part *to, const struct extents *extents,
                 struct observer observer);

/* Fails unless the two files have the same bytes there. */
int compare_extents(const struct part *from, struct part *to, const struct extents *extents,
                    struct observer observer);

#endif
