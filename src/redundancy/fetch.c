/* Bringing streams to a reader that cannot see the file they are in, because that is on another
 * node. The reader keeps them in a temporary file without a name, at the same offsets, and reads
 * that like any other. */
#include "redundancy/redundancy.h"

#include "redundancy/copy.h"

static bool can_see(const struct container *container, struct file *file)
{
    struct part *part = &file->channel.part;
    if (!file->folder || file->folder == container->folder)
        return file->folder;
    /* The folder may be a shared one after all. Only an identity can show that. */
    bool same = part->identity && !part_reopen(part) && !part_close(part);
    error_forget();
    return same;
}

/* The message is the file's number and the extents. */
static int ask_for(const struct container *container, struct file *file, struct copies *copies,
                   struct messages *requests)
{
    struct part *part = &file->channel.part;
    int err = make_temporary(container, part);
    struct extents *extents =
        err ? NULL : copies_add(copies, file->leader, false, file->number, part);
    if (!extents)
        return first_error(err, -ENOMEM);
    for_each_stream_in (stream, file)
        if (!err)
            err = extents_add_stream(extents, &stream->contents, stream->start, stream->stride);
    struct buffer *body = message_to(requests, file->leader);
    put32(body, file->number);
    put(body, extents->items, extents->count * sizeof *extents->items);
    return err;
}

static int serve(const struct container *container, const struct message *request,
                 struct copies *copies)
{
    struct reader body = message_body(request);
    struct owned_file *file = container_find_led(container, take32(&body));
    struct extents *extents = copies_add(copies, request->from, true, file->id.number, &file->part);
    int err = extents ? 0 : -ENOMEM;
    while (!err && body.left) {
        struct extent extent;
        take(&body, &extent, sizeof extent);
        err = extents_add(extents, extent.at, extent.size);
    }
    return err;
}

int redundancy_fetch(struct container *container, int err)
{
    struct copies copies = {0};
    struct messages requests = {0};
    /* Without a recovery, files are opened by their names as usual. */
    for (int i = 0; !err && container->folder && i < container->nfiles; i++)
        if (!can_see(container, &container->files[i]))
            err = ask_for(container, &container->files[i], &copies, &requests);
    err = team_exchange(container->team, err, &requests, NULL);
    for_each_message(request, &requests) if (!err) err = serve(container, request, &copies);
    messages_free(&requests);
    err = copies_run(container->team, err, &copies);
    for (int i = 0; i < container->nled; i++)
        err = first_error(err, part_close(&container->owned[i].part));
    return err;
}
