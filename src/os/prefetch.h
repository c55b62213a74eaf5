/* Reading ahead past the page cache, where the system does not. A worker reads a list of extents in
 * order, a few ahead of the caller, so the disk works while the caller verifies and unpacks.
 *
 * It is only a speed-up. It reports no error, and the caller reads for itself what it does not get.
 */
#ifndef OS_PREFETCH_H
#define OS_PREFETCH_H

#include "format/extents.h"
#include "os/part.h"

/* The extents that are read ahead at any time, each into a buffer of its own. */
enum { PREFETCH_DEPTH = 3 };

struct prefetch;

/* Takes over the list. Its extents are made of whole pages, and have at most `buffer_size` bytes.
 * Gives NULL if it cannot start. */
struct prefetch *prefetch_start(const struct part *part, struct buffer *extents,
                                size_t buffer_size);

/* If the next extent holds the `wanted` bytes, waits for it and sets *held to it. Its buffer is
 * exchanged for *buffer, which must be of the same size and come from uncached_buffer_new. After
 * false, the prefetch is of no more use. */
bool prefetch_take(struct prefetch *prefetch, struct extent wanted, char **buffer,
                   struct extent *held);

/* It takes NULL too. */
void prefetch_free(struct prefetch *prefetch);

#endif
