/* Writing under the final names, as SIONlib does. A file is a part of the container once it has its
 * tables, so there is nothing left to do at the end. */
#include "commit/commit.h"

#include "commit/drain_status.h"
#include "container/store.h"
#include "fileset/replace.h"

static int create(struct container *container, struct owned_file *file)
{
    struct striping striping = owned_striping(container, file);
    int err = part_open_or_create(&file->part, file->location.home, &striping);
    /* Only now: a job that replaces this one later takes the name from the file before it writes.
     */
    if (!err)
        err = check_permit(container->fileset.hints.permit);
    if (err || file != led_head(container))
        return err;
    err = lock_take(&container->lock, &file->part);
    file->part.created &= err != -EBUSY; /* another writer was faster, and the file is now theirs */
    /* A staged container that has not arrived is older than this one, and now it never must. */
    if (!err && drain_status_remove(file->location.home))
        error_forget(); /* then its generation keeps it away */
    return err;
}

static int finish(struct container *container, struct owned_file *file)
{
    struct part *part = &file->part;
    bool sync = container->mode.sync;
    int err = part->is_open ? part_check(part) : part_reopen(part);
    if (!err)
        err = store_tables(part, &file->index, file->progress, sync);
    if (!err && part_was_replaced(part))
        err = fail_in(part->path, ESTALE, "another writer has replaced the file");
    err = first_error(err, part_close(part));
    if (!err && sync)
        err = path_sync_name(part->path);
    /* The predecessor's copies would stand in for this container if it were damaged. */
    if (!err && file == led_head(container) && container->replaces_protected &&
        remove_leftovers(&container->fileset,
                         &(struct summary){file->index.stamp, .files = file->index.header.files}))
        error_warn(container->team->rank);
    return err;
}

const struct commit_ops in_place_commit = {
    .overwrites = true, .create = create, .finish = finish, .undo = owned_remove_created};
