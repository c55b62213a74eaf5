/* The one loop that copies. Its steps end on round offsets, so that the system can use large pages.
 */
#include "os/copy.h"

#define STEP MiB

/* `other` is NULL for a copy, and room for the copy's bytes for a comparison. */
static int take_step(const struct part *from, struct part *to, char *bytes, char *other,
                     struct extent step)
{
    int err = part_read(from, bytes, step.size, step.at);
    if (!err)
        err = other ? part_read(to, other, step.size, step.at)
                    : part_write(to, bytes, step.size, step.at);
    if (!err && other && memcmp(bytes, other, step.size) != 0)
        return fail_in(to->path, EIO, "the copy differs from %s", from->path);
    if (!err && !other && step.size > STEP / 2)
        part_start_writeback(to, step.at, step.size);
    return err;
}

static int pass_over(const struct part *from, struct part *to, const struct extents *extents,
                     struct observer observer, bool compares)
{
    int64_t room = min64(extents->bytes, STEP);
    char *bytes;
    int err = allocate_pages(&bytes, compares ? 2 * room : room);
    for (size_t i = 0; !err && i < extents->count; i++) {
        struct extent step = extents->items[i];
        if (!compares)
            part_reserve(to, step.at, step.size);
        for (int64_t end = step.at + step.size; !err && step.at < end; step.at += step.size) {
            step.size = min64(end - step.at, STEP - step.at % STEP);
            err = take_step(from, to, bytes, compares ? bytes + room : NULL, step);
            if (!err && observer.advance)
                err = observer.advance(step.size, observer.context);
        }
    }
    free(bytes);
    return err;
}

int copy_extents(const struct part *from, struct part *to, const struct extents *extents,
                 struct observer observer)
{
    return pass_over(from, to, extents, observer, false);
}

int compare_extents(const struct part *from, struct part *to, const struct extents *extents,
                    struct observer observer)
{
    return pass_over(from, to, extents, observer, true);
}
