/* Reading and writing past the system's page cache, with O_DIRECT. For data that is written to be
 * synced, or read once from a disk, that spares the processor a copy and the program's node a
 * second copy in memory. Whatever cannot go that way goes through the cache, with the same result.
 */
#ifndef OS_UNCACHED_H
#define OS_UNCACHED_H

#include "os/part.h"

/* Such a transfer starts and ends on a multiple of this, in the file and in memory. */
int64_t uncached_unit(void);

/* A buffer for such transfers, of whole huge pages; or NULL. From small pages they are much slower,
 * and malloc would often give memory that has been in use as those. */
char *uncached_buffer_new(size_t size);
void uncached_buffer_free(char *buffer, size_t size); /* it takes NULL too */

/* Whether reading these bytes past the cache is likely to be faster, since they are not in it. */
bool part_is_cold(const struct part *part, int64_t at, int64_t size);

/* As part_write and part_read_some. Nobody else may use the descriptor meanwhile. */
int part_write_uncached(struct part *part, const void *data, size_t size, int64_t at);
int part_read_uncached(struct part *part, void *data, size_t needed, size_t *size, int64_t at);

#endif
