/* The renames and syncs of an atomic replacement. */
#include "survival/atomic.h"

#include "container/protocol.h"

/* A second name for the old file 0, for as long as the commit might have to be undone. */
#define PREVIOUS ".sion-old"

/* Reads the header and the start of the trailer only: every member of a large team may ask. */
static int glance(const char *home, const char *suffix, struct header *header, int64_t *identity)
{
    char *path;
    struct part part = {0};
    struct source source;
    *identity = 0;
    int err = print_new(&path, "%s%s", home, suffix);
    if (!err)
        err = part_open(&part, path, READ_ONLY);
    if (!err)
        err = part_source(&part, &source);
    if (!err)
        err = decode_identity(&source, header, identity);
    err = first_error(err, part_close(&part));
    part_free(&part);
    free(path);
    return err;
}

static int identity_with(const char *home, const char *suffix, int64_t *identity)
{
    struct header header;
    int err = glance(home, suffix, &header, identity);
    if (!is_absent_or_unsound(err))
        return err;
    error_forget();
    return 0;
}

int identity_at(const char *path, int64_t *identity)
{
    return identity_with(path, "", identity);
}

int atomic_check_pending(const char *home, int64_t identity)
{
    int64_t found;
    int err = identity_with(home, PENDING, &found);
    return err || found == identity
               ? err
               : fail_in(home, ESTALE, "its pending file is gone, unclosed, or another writer's");
}

int atomic_count_files(const char *home, bool pending, int *files)
{
    struct header header = {0};
    int64_t identity;
    int err = glance(home, pending ? PENDING : "", &header, &identity);
    *files = header.files;
    return err;
}

static int rename_pending(const char *home)
{
    char *pending;
    int err = print_new(&pending, "%s" PENDING, home);
    if (!err)
        err = path_rename(pending, home);
    free(pending);
    return err;
}

int atomic_roll_forward(const char *home, int64_t identity)
{
    int64_t found = 0;
    int err = identity ? identity_with(home, PENDING, &found) : 0;
    if (err || !identity || found != identity)
        return err;
    err = rename_pending(home);
    return err ? err : path_sync_directory(home);
}

/* Whether a rename that reported failure has happened, as it may on NFS. When in doubt it has, so
 * that the other pending files are kept. */
static bool happened_anyway(const char *home, int64_t identity)
{
    struct error cause = error_take();
    int64_t found;
    bool unknown = identity_at(home, &found) != 0;
    error_restore(&cause);
    return unknown || found == identity;
}

int atomic_commit(const char *home, int64_t identity, bool *committed)
{
    char *previous;
    *committed = false;
    int err = print_new(&previous, "%s" PREVIOUS, home);
    if (!err)
        err = path_remove(previous);
    int linked = err ? err : path_link(home, previous);
    /* Without hard links the commit is as atomic, and only cannot be undone. */
    if (!err && (linked == -ENOENT || linked == -EPERM || linked == -ENOTSUP || linked == -ENOSYS))
        error_forget();
    else
        err = linked;

    if (!err) {
        err = rename_pending(home);
        *committed = !err || happened_anyway(home, identity);
    }
    if (!err)
        err = path_sync_directory(home);
    if (err && *committed && (!linked || linked == -ENOENT))
        *committed = linked ? path_remove(home) : path_rename(previous, home);
    /* The others' pending files may go only once the undoing is sure to last. */
    if (err && !*committed)
        *committed = path_sync_directory(home) != 0;
    if (!linked && path_remove(previous) && !err)
        error_warn(-1);
    free(previous);
    return err;
}

struct sweep {
    size_t name_length;
    int files, copies;
};

static int sweep_one(const char *path, const void *context)
{
    const struct sweep *sweep = context;
    int copy, file;
    bool pending;
    if (!parse_suffix(path + sweep->name_length, &copy, &file, &pending) ||
        (file < sweep->files && copy < sweep->copies))
        return 0;
    /* The name alone proves nothing: programs number their checkpoints like this too. */
    struct header header = {0};
    int64_t identity;
    int err = glance(path, "", &header, &identity);
    bool ours =
        err ? pending && is_absent_or_unsound(err) : header.files > 1 && header.number == file;
    error_forget();
    return ours ? path_remove(path) : 0;
}

int atomic_sweep(const char *home, int files, int copies)
{
    return path_visit_alike(home, sweep_one, &(struct sweep){strlen(home), files, copies});
}

static struct lead *head_of(const struct container *container)
{
    return container->nleads && !container->leads->number ? container->leads : NULL;
}

int atomic_begin(struct container *container, int err)
{
    if (container->overview.files < 2)
        return err; /* file 0 is never pending once it is committed */
    const struct lead *head = err ? NULL : head_of(container);
    int64_t previous = 0;
    if (head)
        err = identity_at(head->home, &previous);
    /* Its writer may have died before it could make the commit last. */
    if (!err && previous)
        err = path_sync_directory(head->home);
    err = team_exchange(container->team, err, NULL, &previous);

    for (int i = 0; !err && i < container->nleads + container->ncopies; i++)
        if (lead_or_copy(container, i) != head)
            err = atomic_roll_forward(lead_or_copy(container, i)->home, previous);
    return err;
}

static int follow_commit(const struct container *container)
{
    const struct lead *head = head_of(container);
    int err = 0;
    for (int i = 0; !err && i < container->nleads + container->ncopies; i++) {
        const struct lead *lead = lead_or_copy(container, i);
        if (lead != head && !(err = rename_pending(lead->home)))
            err = path_sync_directory(lead->home);
    }
    /* A program that names or places the files itself knows best what else is there. */
    if (!err && head && !has_router() && !strcmp(head->name, container->name))
        err = atomic_sweep(head->home, container->overview.files, container->mode.buddy);
    return err;
}

int atomic_end(struct container *container, int err)
{
    const struct lead *head = head_of(container);
    bool committed = false;
    err = team_agree(container->team, err);
    if (!err && head)
        err = atomic_commit(head->home, head->index.identity, &committed);
    int64_t keep = committed;
    err = team_exchange(container->team, err, NULL, &keep);

    for (int i = 0; !keep && i < container->nleads + container->ncopies; i++)
        lead_discard(container, lead_or_copy(container, i));
    /* From here on the new container stands, so nothing can fail the close any more. */
    if (!err && follow_commit(container))
        error_warn(container->team->rank);
    return err;
}
