/* The renames and syncs by which one file replaces another. */
#include "fileset/replace.h"

#include "os/attributes.h"

static int create_once(struct part *part, const char *home, const struct striping *striping,
                       struct lock *lock)
{
    char *pending;
    struct lock predecessor = {0};
    int err = print_new(&pending, "%s" PENDING, home);
    if (!err && lock)
        err = lock_take_at(&predecessor, pending);
    if (!err)
        err = path_remove(pending);
    if (!err)
        err = part_create_like(part, pending, home, striping);
    if (!err && lock)
        err = lock_take(lock, part);
    part->created &= err != -EBUSY; /* another writer was faster, and the name is now theirs */
    lock_release(&predecessor);
    free(pending);
    return err;
}

int create_pending(struct part *part, const char *home, const struct striping *striping,
                   struct lock *lock)
{
    int err = create_once(part, home, striping, lock);
    if (err || !lock || !part_is_unlinked(part))
        return err;
    /* Until it was locked, another job could take the file for a dead writer's, and clear it. */
    lock_release(lock);
    part_free(part);
    return create_once(part, home, striping, lock);
}

int rename_pending(const char *home)
{
    char *pending;
    int err = print_new(&pending, "%s" PENDING, home);
    if (!err)
        err = path_restrict_like(pending, home);
    if (!err)
        err = path_rename(pending, home);
    free(pending);
    return err;
}

/* After a rename that reported failure. Somebody else may have been faster, and on NFS it may have
 * happened all the same. */
static bool has_identity(const char *home, int64_t identity, bool in_doubt)
{
    struct error cause = error_take();
    struct summary summary;
    bool has = summarize(home, &summary) ? in_doubt : is_closed_with(&summary, identity);
    error_restore(&cause);
    return has;
}

static int complete(const char *home, int64_t identity, bool syncs)
{
    struct summary pending = {0};
    int err = identity ? summarize_pending(home, &pending) : 0;
    if (err || !is_closed_with(&pending, identity))
        return err;
    err = rename_pending(home);
    if (err && !has_identity(home, identity, false))
        return err;
    error_forget();
    return syncs ? path_sync_name(home) : 0;
}

int complete_replacement(const char *home, int64_t identity)
{
    return complete(home, identity, true);
}

int complete_unsynced(const char *home, int64_t identity)
{
    return complete(home, identity, false);
}

static int not_ours(const char *home)
{
    return fail_in(home, ESTALE, "its pending file is gone, unclosed, or another writer's");
}

int check_pending(const char *home, int64_t identity)
{
    struct summary pending;
    int err = summarize_pending(home, &pending);
    return err || is_closed_with(&pending, identity) ? err : not_ours(home);
}

/* Sets *renamed if the home may have changed. In doubt it has, so that other files are kept. */
static int rename_and_check(const char *home, int64_t identity, bool locked, bool *renamed)
{
    int err = rename_pending(home);
    *renamed = !err || has_identity(home, identity, true);
    if (err && has_identity(home, identity, false)) {
        error_forget();
        return 0;
    }
    /* Without locks, a second writer can put its own file there at the last moment. */
    struct summary now = {0};
    if (!err && !(err = summarize(home, &now)) && (now.is_open || !now.is_container))
        err = not_ours(home);
    if (!err && !locked && now.stamp.identity != identity) {
        *renamed = false; /* what stands there is whole, and theirs */
        err = not_ours(home);
    }
    return err;
}

int commit_first_file(const char *home, int64_t identity, int how, bool *committed)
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

    if (!err && !(err = check_pending(home, identity)))
        err = rename_and_check(home, identity, !(how & UNLOCKED), committed);
    if (!err && !(how & UNSYNCED))
        err = path_sync_name(home);
    if (err && *committed && (!linked || linked == -ENOENT))
        *committed = linked ? path_remove(home) : path_rename(previous, home);
    /* The others' pending files may go only once the undoing is sure to last. */
    if (err && !*committed)
        *committed = path_sync_name(home) != 0;
    if (!linked && path_remove(previous) && !err)
        error_warn(-1);
    free(previous);
    return err;
}
