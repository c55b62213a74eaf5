/* The renames and syncs by which one file replaces another. */
#include "fileset/replace.h"

#include "os/attributes.h"
#include "os/folders.h"
#include "os/quirks.h"

static int create_once(struct part *part, const struct location *location,
                       const struct striping *striping, struct lock *lock)
{
    struct lock predecessor = {0};
    int err = lock ? lock_take_at(&predecessor, location->pending) : 0;
    if (!err && !(err = path_remove(location->pending)))
        err = part_create_like(part, location->pending, location->home, striping);
    if (!err && lock)
        err = lock_take(lock, part);
    part->created &= err != -EBUSY; /* another writer was faster, and the name is now theirs */
    lock_release(&predecessor);
    return err;
}

int create_pending(struct part *part, const struct location *location,
                   const struct striping *striping, struct lock *lock)
{
    int err = create_once(part, location, striping, lock);
    if (err || !lock || !part_is_unlinked(part))
        return err;
    /* Until it was locked, a tool could take the file for a dead writer's, and clear it. */
    lock_release(lock);
    part_free(part);
    return create_once(part, location, striping, lock);
}

int rename_pending(const char *home)
{
    char *pending;
    int err = pending_path(home, &pending);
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

int complete_replacement(const char *home, int64_t identity, int how)
{
    struct summary pending = {0};
    int err = identity ? summarize_pending(home, &pending) : 0;
    if (err || !is_closed_with(&pending, identity))
        return err;
    err = rename_pending(home);
    if (err && !has_identity(home, identity, false))
        return err;
    error_forget();
    return how & UNSYNCED ? 0 : path_sync_name(home);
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

static int commit_first_file(const char *home, int64_t identity, int how, bool *committed)
{
    char *previous;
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

int check_permit(const char *path)
{
    struct part permit = {0};
    if (!path)
        return 0;
    quirk_refresh_folder_of(path); /* a permit is taken away by renaming that */
    int err = part_open(&permit, path, READ_ONLY);
    part_free(&permit);
    if (err != -ENOENT && err != -ENOTDIR && err != -ESTALE)
        return err;
    error_forget();
    return fail(EBUSY,
                "this job may no longer write: another has taken its place, or the folder has "
                "been moved or emptied; to go on with the run, start a new job");
}

struct clearing {
    size_t name_length;
    const struct summary *keep;
};

static int remove_if_left_over(const char *path, void *context)
{
    const struct clearing *it = context;
    const struct stamp *stamp = &it->keep->stamp;
    struct file_id id;
    struct summary file;
    bool pending;
    if (!parse_suffix(path + it->name_length, &id, &pending) ||
        (id.number < it->keep->files && !strstr(path + it->name_length, REBUILT) &&
         (!id.scheme || (id.scheme == stamp->scheme && id.layer < stamp->layers))))
        return 0;
    int err = summarize(path, &file);
    /* Programs number their checkpoints like this too, and a later writer may be at work. */
    bool ours =
        file.is_container ? file.number == id.number && (file.files > 1 || !id.number) : pending;
    return err || !ours || file.stamp.generation > stamp->generation ? err : path_remove(path);
}

int remove_leftovers(const struct fileset *set, const struct summary *keep)
{
    struct location first;
    char *named = NULL;
    if (fileset_is_custom(set) || set->hints.is_unused)
        return 0;
    int err = fileset_locate(set, original(0), &first);
    if (!err && !(err = path_anchor(set->folder, first.name, &named)))
        err = folder_visit_alike(first.home, remove_if_left_over,
                                 &(struct clearing){strlen(first.home), keep});
    if (!err && strcmp(named, first.home) != 0)
        err =
            folder_visit_alike(named, remove_if_left_over, &(struct clearing){strlen(named), keep});
    free(named);
    location_free(&first);
    return err;
}

int replacement_add_originals(struct replacement *it, int files)
{
    int err = 0;
    it->has_first = true;
    for (int number = 0; !err && number < files; number++) {
        struct location location;
        if (!(err = fileset_locate(it->set, original(number), &location)))
            put_text(&it->homes, location.home);
        location_free(&location);
    }
    return first_error(err, buffer_status(&it->homes));
}

static int complete_later_files(const struct replacement *it, int64_t identity)
{
    struct reader rest = reader_of(&it->homes);
    int err = 0;
    if (it->has_first)
        (void)take_text(&rest);
    while (!err && rest.left)
        err = complete_replacement(take_text(&rest), identity, it->how);
    return err;
}

int replacement_begin(struct replacement *it, int err)
{
    struct summary previous = {0};
    if (!err && it->has_first)
        err = summarize(it->homes.data, &previous);
    /* Its writer may have died before it could make the commit last. */
    if (!err && previous.stamp.identity && !(it->how & UNSYNCED))
        err = path_sync_name(it->homes.data);
    err = team_exchange(it->team, err, NULL, &previous.stamp.identity);
    return err ? err : complete_later_files(it, previous.stamp.identity);
}

int replacement_commit(struct replacement *it, int err)
{
    err = team_agree(it->team, err);
    if (!err && it->has_first && !(err = check_permit(it->set->hints.permit)))
        err = commit_first_file(it->homes.data, it->identity, it->how, &it->is_committed);
    int64_t is_committed = it->is_committed;
    err = team_exchange(it->team, err, NULL, &is_committed);
    it->is_committed = is_committed;
    return err;
}

int replacement_complete(const struct replacement *it)
{
    return complete_later_files(it, it->identity);
}

int replacement_clear(const struct replacement *it)
{
    struct summary own;
    int err = 0;
    if (!it->has_first || it->set->hints.is_unused || (err = summarize(it->homes.data, &own)))
        return err;
    return is_closed_with(&own, it->identity) ? remove_leftovers(it->set, &own) : 0;
}
