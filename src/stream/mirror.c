/* The room is taken at once, but the system gives its pages only as they are filled. */
#include "stream/mirror.h"

#include "base/buffer.h"
#include "os/process.h"

/* The close and the program need memory too, so a mirror leaves them most of it. */
enum { SPARE_PER_ROOM = 4 };

void mirror_expect(struct mirror *mirror, int64_t at, int64_t size)
{
    if (!mirror->room || mirror->bytes || size < LEAST_MIRRORED - at)
        return;
    mirror->at = at;
    if (!has_memory_to_spare(SPARE_PER_ROOM * mirror->room) ||
        allocate_pages(&mirror->bytes, mirror->room)) {
        error_forget();
        mirror_free(mirror);
    }
}

void mirror_add(struct mirror *mirror, int64_t at, const void *data, int64_t size)
{
    int64_t end = mirror->at + mirror->size;
    if (at < end) {
        mirror_free(mirror);
    } else if (mirror->bytes && at == end) {
        size = min64(size, mirror->room - mirror->size);
        memcpy(mirror->bytes + mirror->size, data, size);
        mirror->size += size;
    }
}
