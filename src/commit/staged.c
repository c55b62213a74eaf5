/* Staging: writing to node-local storage, and copying to the real name in the background.
 *
 * It is an atomic replacement whose data comes late. The leaders write the indexes to the pending
 * files as usual. Each member keeps its own chunks in a staged file, so the tasks of a file need
 * not share a node. drain.h tells what happens after the close. */
#include "commit/commit.h"

#include "commit/staged_file.h"
#include "os/thread.h"

static void swap_parts(struct part *a, struct part *b)
{
    struct part was_a = *a;
    *a = *b;
    *b = was_a;
}

static int copy_so_far(struct file *file)
{
    struct channel *channel = &file->channel;
    struct extents extents = {0};
    int err = 0;
    for_each_stream_in (stream, file)
        if (!err)
            err = extents_add_stream(&extents, &stream->contents, stream->start, stream->stride);
    if (!err)
        err = copy_extents(&channel->part, &file->target, &extents, (struct observer){0});
    extents_free(&extents);
    return err;
}

/* The stage's file system cannot hold the offsets that come next. So the member moves what it has
 * written to the pending file, and goes on there. `target` is the staged file from then on. */
static int outgrow(struct channel *channel)
{
    struct file *file = (struct file *)channel;
    int err = channel_flush(channel);
    if (!err && !(err = part_reopen(&file->target)))
        err = copy_so_far(file);
    if (err)
        return err;
    channel->outgrow = NULL;
    swap_parts(&channel->part, &file->target);
    err = exported_follow(&channel->exported, &channel->part);
    return first_error(err, part_close(&file->target));
}

static int stage_file(struct container *container, struct file *file, struct drain *drain)
{
    struct channel *channel = &file->channel;
    const char *pending = channel->part.path;
    char *path;
    int err = fileset_staged_name(&container->fileset, container->mode.stage, file->number,
                                  container->team->rank, &path);
    if (!err && !(err = path_remove(path)))
        err = part_create(&file->target, path, 0, 0600);
    if (!err) {
        put_text(&drain->parts, path);
        put(&drain->parts, pending, strlen(pending) - strlen(PENDING));
        put_text(&drain->parts, "");
        swap_parts(&channel->part, &file->target);
        channel->mark = 0; /* until it is closed, it is nothing that could be repaired */
        channel->defers = false;
        channel->outgrow = outgrow;
        channel->largest = part_largest_offset(&channel->part);
    }
    free(path);
    for_each_stream_in (stream, file)
        if (!err)
            err = channel_reach(channel, stream->start + stream->capacity);
    return err || file - container->files < BUSY_FILES ? err : channel_rest(channel);
}

/* The drain's parts are texts: a staged file, the home of its target, a staged file, and so on. */
static int deliver(struct drain *drain)
{
    int err = 0;
    for (struct reader rest = reader_of(&drain->parts); !err && rest.left;) {
        struct staged_file staged;
        if (!(err = staged_file_load(&staged, take_text(&rest))))
            err = staged_file_deliver(&staged, take_text(&rest), drain);
        staged_file_free(&staged);
    }
    return err;
}

static int await_arrival(struct drain *drain)
{
    struct summary found;
    int err = drain_await_status(drain, false);
    /* This node may go on showing the old file for a moment. */
    for (int tries = 0; !err && tries < 100; tries++) {
        err = summarize(drain_home(drain), &found);
        if (!err && is_closed_with(&found, drain->replacement.identity))
            return 0;
        nap(tries * SECOND / 1000);
    }
    return err ? err : fail_in(drain_home(drain), ESTALE, "another writer has taken the name");
}

static int await_and_clear(struct drain *drain)
{
    int err = drain->rank == ROOT ? 0 : await_arrival(drain);
    for (struct reader rest = reader_of(&drain->parts); !err && rest.left; (void)take_text(&rest))
        if (path_remove(take_text(&rest)))
            error_warn(drain->rank);
    return err;
}

/* Members without streams wait for the copy too, and the root may be one. */
static int stage_files(struct container *container)
{
    static const struct drain_ops keeping = {deliver, await_arrival},
                                  clearing = {deliver, await_and_clear};
    struct drain *drain;
    int err = ALLOCATE(drain, 1);
    if (err)
        return err;
    container->commit_state = drain;
    drain->ops = container->mode.keep_staged ? &keeping : &clearing;
    err = drain_init(drain, &container->fileset, container->overview.identity,
                     container->team->rank, container->overview.files);
    for (int i = 0; !err && i < container->nfiles; i++)
        err = stage_file(container, &container->files[i], drain);
    if (!err && !(err = buffer_status(&drain->parts)) && is_root(container))
        err = drain_status_create(drain_home(drain), drain->ticket, container->overview.tasks,
                                  container->mode.sync);
    return err;
}

/* Both lists are in the order of their tasks. */
static bool holds_all(struct staged_file *staged, const struct file *file)
{
    int next = 0;
    for_each_stream_in (stream, file) {
        while (next < staged->nstreams && staged->streams[next].task < stream->task)
            next++;
        if (next == staged->nstreams || staged->streams[next].start != stream->start ||
            contents_length(&staged->streams[next].contents) !=
                contents_length(&stream->contents) ||
            stream_verify(&staged->streams[next], NULL, NULL))
            return false;
    }
    return true;
}

/* A reader uses a staged file that was kept, if it is sound. The real file serves as well, only
 * more slowly, so nothing here is an error. */
static void read_from_kept(const struct container *container, struct file *file)
{
    char *path;
    struct staged_file staged = {0};
    if (!fileset_staged_name(&container->fileset, container->mode.stage, file->number,
                             container->team->rank, &path) &&
        !staged_file_load(&staged, path) && staged.identity == container->overview.identity &&
        staged.file == file->number && holds_all(&staged, file) &&
        !part_close(&staged.channel.part))
        swap_parts(&file->channel.part, &staged.channel.part);
    error_forget();
    staged_file_free(&staged);
    free(path);
}

static int redirect(struct container *container, int err)
{
    if (!err && container->mode.writes)
        return stage_files(container);
    for (int i = 0; !err && *container->mode.stage && i < container->nfiles; i++)
        read_from_kept(container, &container->files[i]);
    return err;
}

static int seal(struct container *container, struct file *file)
{
    bool is_staged = file->channel.outgrow;
    struct part *part = is_staged ? &file->channel.part : &file->target;
    int err = staged_file_seal(container, file, part, is_staged);
    if (!err && container->mode.sync)
        err = path_sync_name(part->path);
    return is_staged ? err : first_error(err, part_close(part));
}

/* After an error that has a message already, so those of the removals are of no interest. */
static void undo_staging(struct container *container)
{
    struct drain *drain = container->commit_state;
    struct error cause = error_take();
    /* The writer that has taken this one's place has files of the same names. */
    bool has_names = check_permit(container->fileset.hints.permit) != -EBUSY;
    owned_remove_created(container);
    for (struct file *file = container->files; file < container->files + container->nfiles;
         file++) {
        const struct part *staged =
            file->channel.part.created ? &file->channel.part : &file->target;
        if (staged->created && has_names)
            (void)path_remove(staged->path);
    }
    if (drain && drain->replacement.homes.size && is_root(container) && has_names)
        (void)drain_status_remove(drain_home(drain));
    if (drain)
        drain_free(drain);
    container->commit_state = NULL;
    error_restore(&cause);
}

static int commit(struct container *container, int err)
{
    struct drain *drain = container->commit_state;
    err = team_agree(container->team, err);
    if (err) {
        undo_staging(container);
        return err;
    }
    drain->lock = container->lock;
    container->lock.held = false;
    container->commit_state = NULL;
    drain_start(drain);
    return 0;
}

const struct commit_ops staged_commit = {.begin = atomic_begin,
                                         .create = atomic_create,
                                         .redirect = redirect,
                                         .seal = seal,
                                         .finish = atomic_finish,
                                         .commit = commit,
                                         .undo = undo_staging};
