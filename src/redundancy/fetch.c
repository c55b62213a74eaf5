/* Bringing streams to a reader that cannot see the file they are in, because that is on another
 * node. The reader keeps them in a temporary file without a name, at the same offsets, and reads
 * that like any other. */
#include "redundancy/redundancy.h"

#include "redundancy/copy.h"

/* Where every member has all streams, nobody knows at the open which it will read by itself. So it
 * fetches all only if that is little: for a series so much a member, as that can open the
 * checkpoint again for what was missed; else so much in all. They are variables so that tests can
 * lower them. */
int64_t most_fetched_in_series = 256 * KiB, most_fetched_otherwise = 4096 * MiB;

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
    struct file_range *range =
        err ? NULL : copies_add(copies, file->leader, false, file->number, part);
    if (!range)
        return first_error(err, -ENOMEM);
    struct extents *extents = &range->extents;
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
    struct file_range *range =
        copies_add(copies, request->from, true, file->id.number, &file->part);
    int err = range ? 0 : -ENOMEM;
    while (!err && body.left) {
        struct extent extent;
        take(&body, &extent, sizeof extent);
        err = extents_add(&range->extents, extent.at, extent.size);
    }
    return err;
}

/* Marks the files that this member cannot see, and gives the bytes in them. */
static int64_t look_at_files(struct container *container)
{
    int64_t unseen = 0;
    /* Without a recovery, files are opened by their names as usual. */
    for (int i = 0; container->folder && i < container->nfiles; i++) {
        struct file *file = &container->files[i];
        file->out_of_reach = !can_see(container, file);
        for_each_stream_in (stream, file)
            unseen += file->out_of_reach ? contents_length(&stream->contents) : 0;
    }
    return unseen;
}

/* Leaves the streams of unseen files out of reach, but for those that this member needs. A leader
 * needs its own files, which it cannot see if they have been rebuilt without a name. */
static void leave_unneeded(struct container *container, const struct fetch_needs *needs)
{
    int rank = container->team->rank;
    for (struct stream *it = container->streams; it < container->streams + container->nstreams;
         it++)
        it->out_of_reach = file_of(it)->out_of_reach && file_of(it)->leader != rank &&
                           stream_reader(container, it->task) != rank &&
                           (needs || it->task != rank);
    if (needs)
        for_each_item (const int32_t, task, needs->tasks)
            if (*task < container->nstreams)
                container->streams[*task].out_of_reach = false;
}

/* Collective: settles which streams are fetched. */
static int choose_streams(struct container *container, int err)
{
    const struct fetch_needs *needs = container->fileset.hints.needs;
    int64_t unseen = err ? 0 : look_at_files(container);
    if (!container->steps.for_all)
        return err;
    err = team_exchange(container->team, err, NULL, &unseen);
    container->is_scattered =
        unseen > (needs ? most_fetched_in_series : most_fetched_otherwise / container->team->size);
    if (!err && container->is_scattered && !(needs && needs->all_streams))
        leave_unneeded(container, needs);
    return err;
}

static bool has_stream_to_fetch(const struct file *file)
{
    for_each_stream_in (stream, file)
        if (!stream->out_of_reach)
            return true;
    return false;
}

int redundancy_fetch(struct container *container, int err)
{
    struct copies copies = {0};
    struct messages requests = {0};
    err = choose_streams(container, err);
    for (struct file *file = container->files; !err && file < container->files + container->nfiles;
         file++)
        if (file->out_of_reach && has_stream_to_fetch(file)) {
            file->out_of_reach = false;
            err = ask_for(container, file, &copies, &requests);
        }
    err = team_exchange(container->team, err, &requests, NULL);
    for_each_message (request, &requests)
        if (!err)
            err = serve(container, request, &copies);
    messages_free(&requests);
    err = copies_run(container->team, err, &copies);
    for (int i = 0; i < container->nled; i++)
        err = first_error(err, part_close(&container->owned[i].part));
    return err;
}
