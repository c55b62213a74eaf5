/* Going through all the data of a file. */
#include "container/whole_file.h"

#include "container/store.h"
#include "format/extents.h"
#include "stream/stream.h"

#define COPY_STEP MiB

int file_verify(struct part *part, const struct index *index)
{
    int err = part_reopen(part);
    struct channel channel = {.part = *part};
    for (int i = 0; !err && i < index->header.slots; i++) {
        struct stream stream = stream_of_slot(&channel, index, i);
        err = stream_verify(&stream, NULL, NULL);
    }
    free(channel.buffer);
    return first_error(err, part_close(part));
}

int file_copy_begin(struct part *to, struct index *index)
{
    index->header.flag2 =
        index->header.format >= 5 || index->has_trailer ? MARK_OPEN | index->stamp.identity : 0;
    index->header.blocks = 0;
    index->header.table_at = 0;
    int err = part_reopen(to);
    if (!err)
        err = store_header(to, index);
    part_expect(to, index->stamp.identity);
    return err;
}

static int copy_extent(const struct part *from, struct part *to, struct extent extent, char *buffer,
                       int progress(int64_t, void *), void *context)
{
    int err = 0;
    part_reserve(to, extent.at, extent.size);
    for (int64_t at = extent.at, end = at + extent.size, step; !err && at < end; at += step) {
        step = min64(end - at, COPY_STEP - at % COPY_STEP);
        if (!(err = part_read(from, buffer, step, at)) &&
            !(err = part_write(to, buffer, step, at)) && progress)
            err = progress(step, context);
        if (step > COPY_STEP / 2)
            part_start_writeback(to, at, step);
    }
    return err;
}

int file_copy(struct part *from, struct part *to, struct index *index,
              int progress(int64_t bytes, void *context), void *context)
{
    struct extents extents = {0};
    char *buffer = NULL;
    int err = extents_add_file(&extents, index);
    if (!err && !(err = allocate_pages(&buffer, min64(extents.bytes, COPY_STEP))) &&
        !(err = part_reopen(from)))
        err = part_reopen(to);
    for (size_t i = 0; !err && i < extents.count; i++)
        err = copy_extent(from, to, extents.items[i], buffer, progress, context);
    extents_free(&extents);
    free(buffer);
    err = first_error(err, part_close(from));
    if (!err && !(err = file_verify(to, index)) && !(err = part_reopen(to)))
        err = store_tables(to, index, NULL, true);
    return first_error(err, part_close(to));
}
