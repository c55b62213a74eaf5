/* Writing a container as a replacement, which fileset/replace.h explains. */
#include "commit/commit.h"

#include "container/store.h"
#include "fileset/replace.h"

int atomic_create(struct container *container, struct owned_file *file)
{
    struct striping striping = owned_striping(container, file);
    /* What has the pending name is removed, and may be the file of the job that has replaced this.
     */
    int err = check_permit(container->fileset.hints.permit);
    return err ? err
               : create_pending(&file->part, &file->location, &striping,
                                file == led_head(container) ? &container->lock : NULL);
}

/* Of the files that this member owns. Its homes must be freed, even after an error. */
static int make_replacement(const struct container *container, int err, struct replacement *it)
{
    /* A staged commit always lasts, as its program does not wait for it. */
    bool lasts = container->mode.sync || *container->mode.stage;
    *it = (struct replacement){&container->fileset, container->team, container->overview.identity,
                               (container->lock.held ? 0 : UNLOCKED) | (lasts ? 0 : UNSYNCED),
                               .has_first = led_head(container)};
    for (int i = 0; !err && i < container->nowned; i++)
        put_text(&it->homes, container->owned[i].location.home);
    return first_error(err, buffer_status(&it->homes));
}

int atomic_begin(struct container *container, int err)
{
    struct replacement replacement;
    if (!err && led_head(container))
        err = atomic_create(container, led_head(container));
    if (container->overview.files < 2)
        return err; /* file 0 is never pending once it is committed */
    err = replacement_begin(&replacement, make_replacement(container, err, &replacement));
    buffer_free(&replacement.homes);
    return err;
}

/* Nobody looks at a pending file before all of it is synced, so the order of writes is free. */
int atomic_finish(struct container *container, struct owned_file *file)
{
    struct part *part = &file->part;
    bool sync = container->mode.sync;
    int err = part_reopen(part);
    if (!err)
        err = store_tables(part, &file->index, file->progress, false);
    if (!err && sync)
        err = part_sync(part);
    err = first_error(err, part_close(part));
    if (!err && sync)
        err = path_sync_name(part->path);
    /* File 0 is checked when it is renamed. */
    return err || file == led_head(container)
               ? err
               : check_pending(file->location.home, file->index.stamp.identity);
}

static int commit(struct container *container, int err)
{
    struct replacement replacement;
    err = replacement_commit(&replacement, make_replacement(container, err, &replacement));
    if (!replacement.is_committed)
        owned_remove_created(container);
    /* From here on the new container stands, so nothing can fail the close any more. */
    if (!err && replacement_finish(&replacement))
        error_warn(container->team->rank);
    buffer_free(&replacement.homes);
    return err;
}

const struct commit_ops atomic_commit = {.begin = atomic_begin,
                                         .create = atomic_create,
                                         .finish = atomic_finish,
                                         .commit = commit,
                                         .undo = owned_remove_created};
