/* Replacing a container so that its name holds the old one or the new one, whole, at every moment.
 *
 * All files are written under pending names and synced. Renaming file 0 is the commit. The other
 * files follow; until they have, a reader who finds that one has another identity than file 0 takes
 * the pending one. A later writer finishes those renames before it reuses the pending names.
 *
 * The pending file 0 stands for all: a writer takes it first, and holds its lock. Where there are
 * no locks a second writer takes it away, and the first one's commit then fails. */
#include "commit/commit.h"

#include "container/store.h"
#include "fileset/replace.h"
#include "os/attributes.h"

int atomic_create(struct container *container, struct owned_file *file)
{
    struct striping striping = owned_striping(container, file);
    return create_pending(&file->part, file->location.home, &striping,
                          file == led_head(container) ? &container->lock : NULL);
}

/* A staged commit always lasts, as its program does not wait for it. */
static bool syncs_names(const struct container *container)
{
    return container->mode.sync || *container->mode.stage;
}

/* Renames the member's files other than file 0, if they are pending with this identity. */
static int complete_later_files(const struct container *container, int64_t identity)
{
    const struct owned_file *head = led_head(container);
    int err = 0;
    for (int i = 0; !err && i < container->nowned; i++)
        if (&container->owned[i] != head)
            err = (syncs_names(container) ? complete_replacement : complete_unsynced)(
                container->owned[i].location.home, identity);
    return err;
}

int atomic_begin(struct container *container, int err)
{
    struct owned_file *head = err ? NULL : led_head(container);
    if (head)
        err = atomic_create(container, head);
    if (container->overview.files < 2)
        return err; /* file 0 is never pending once it is committed */

    struct summary previous = {0};
    if (!err && head)
        err = summarize(head->location.home, &previous);
    /* Its writer may have died before it could make the commit last. */
    if (!err && previous.stamp.identity && syncs_names(container))
        err = path_sync_name(head->location.home);
    err = team_exchange(container->team, err, NULL, &previous.stamp.identity);
    return err ? err : complete_later_files(container, previous.stamp.identity);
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

/* The error that led here is the one to report. */
void atomic_abort(struct container *container)
{
    struct error cause = error_take();
    for (int i = 0; i < container->nowned; i++) {
        const struct part *part = &container->owned[i].part;
        struct summary found;
        if (part->created && (summarize(part->path, &found) || !found.is_container ||
                              found.stamp.identity == container->overview.identity))
            (void)path_remove(part->path);
    }
    error_restore(&cause);
}

static int follow_commit(const struct container *container)
{
    int err = complete_later_files(container, container->overview.identity);
    return err || !led_head(container) ? err : remove_leftovers(container);
}

static int commit(struct container *container, int err)
{
    const struct owned_file *head = led_head(container);
    int how = (container->lock.held ? 0 : UNLOCKED) | (syncs_names(container) ? 0 : UNSYNCED);
    bool committed = false;
    err = team_agree(container->team, err);
    if (!err && head)
        err = commit_first_file(head->location.home, container->overview.identity, how, &committed);
    int64_t keep = committed;
    err = team_exchange(container->team, err, NULL, &keep);
    if (!keep)
        atomic_abort(container);
    /* From here on the new container stands, so nothing can fail the close any more. */
    if (!err && follow_commit(container))
        error_warn(container->team->rank);
    return err;
}

const struct commit_ops atomic_commit = {.begin = atomic_begin,
                                         .create = atomic_create,
                                         .finish = atomic_finish,
                                         .commit = commit,
                                         .abort = atomic_abort};
