/* Finding where data lies. */
#include "format/extents.h"

int extents_add(struct extents *extents, int64_t at, int64_t size)
{
    struct extent *last = extents->count ? &extents->items[extents->count - 1] : NULL;
    if (last && last->at + last->size == at)
        last->size += size;
    else if (size && grow(&extents->items, &extents->room, extents->count + 1, sizeof *last))
        return -ENOMEM;
    else if (size)
        extents->items[extents->count++] = (struct extent){at, size};
    extents->bytes += size;
    return 0;
}

int extents_add_stream(struct extents *extents, const struct contents *contents, int64_t start,
                       int64_t stride)
{
    int err = 0;
    for (int chunk = 0; !err && chunk < contents->chunks; chunk++)
        err = extents_add(extents, start + chunk * stride, contents->fills[chunk]);
    return err;
}

int extents_add_file(struct extents *extents, const struct index *index)
{
    int err = 0;
    for (const struct slot *slot = index->slots; !err && slot < index->slots + index->header.slots;
         slot++)
        err = extents_add_stream(extents, &slot->contents, slot->start, index->stride);
    return err;
}

void extents_free(struct extents *extents)
{
    free(extents->items);
    *extents = (struct extents){0};
}
