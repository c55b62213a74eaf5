/* Bringing streams to a reader that cannot see the file they are in, because that is on another
 * node. The reader keeps them in a temporary file without a name, at the same offsets, and reads
 * that like any other. */
#include "redundancy/redundancy.h"

#include "redundancy/copy.h"

/* Where every member has all streams, beyond this many bytes in all it fetches only its own. It is
 * a variable so that tests can lower it. */
int64_t redundancy_most_fetched = 4096 * MiB;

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
        if (!err && !stream->out_of_reach)
            err = extents_add_stream(extents, &stream->contents, stream->start, stream->stride);
    for_each_stream_in (stream, file) {
        const struct stored_pieces *stored = &stream->contents.stored;
        if (!err && !stream->out_of_reach)
            err = extents_add(extents, stored->at, stored->count * PIECE_SIZE);
    }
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

/* Collective: marks the files that this member cannot see, and settles how much is fetched. */
static int look_at_files(struct container *container, int err)
{
    int64_t unseen = 0;
    /* Without a recovery, files are opened by their names as usual. */
    for (int i = 0; !err && container->folder && i < container->nfiles; i++) {
        struct file *file = &container->files[i];
        file->out_of_reach = !can_see(container, file);
        for_each_stream_in (stream, file)
            unseen += file->out_of_reach ? contents_length(&stream->contents) : 0;
    }
    if (!container->steps.for_all)
        return err;
    err = team_exchange(container->team, err, NULL, &unseen);
    container->fetched_own_only = unseen > redundancy_most_fetched / container->team->size;
    return err;
}

/* Gives whether any is to be fetched. */
static bool choose_streams(const struct container *container, struct file *file)
{
    int rank = container->team->rank;
    for_each_stream_in (stream, file) {
        stream->out_of_reach =
            container->fetched_own_only && stream->task != rank && file->leader != rank;
        file->out_of_reach &= stream->out_of_reach;
    }
    return !file->out_of_reach;
}

int redundancy_fetch(struct container *container, int err)
{
    struct copies copies = {0};
    struct messages requests = {0};
    err = look_at_files(container, err);
    for (struct file *file = container->files; !err && file < container->files + container->nfiles;
         file++)
        if (file->out_of_reach && choose_streams(container, file))
            err = ask_for(container, file, &copies, &requests);
    err = team_exchange(container->team, err, &requests, NULL);
    for_each_message(request, &requests) if (!err) err = serve(container, request, &copies);
    messages_free(&requests);
    err = copies_run(container->team, err, &copies);
    for (int i = 0; i < container->nled; i++)
        err = first_error(err, part_close(&container->owned[i].part));
    return err;
}
