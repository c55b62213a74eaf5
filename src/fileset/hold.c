/* Checking a name, locking out writers, and removing exactly the files that were found. */
#include "fileset/hold.h"

#include "fileset/replace.h"
#include "os/folders.h"
#include "os/mounts.h"

int in_the_way(const char *path)
{
    return fail_in(path, EEXIST, "it is in the way and is not the container's, so it is kept");
}

/* Whether a file under a pending name is a writer's, who may have got no further than making it. */
static bool is_writers_file(const struct summary *summary, const struct inode_facts *inode)
{
    return inode->is_regular && (summary->is_container || !inode->size);
}

int check_temporary(const char *path)
{
    struct inode_facts inode;
    struct summary summary = {0};
    int err = inode_examine(path, &inode);
    if (!err && inode.is_regular)
        err = summarize(path, &summary);
    return err || !inode.exists || is_writers_file(&summary, &inode) ? err : in_the_way(path);
}

/* Programs number their checkpoints like later files, so such a name is taken only if the container
 * before the suffix has that many. */
static int check_unclaimed(const char *path)
{
    struct fileset owner = {.folder = ""};
    struct summary container;
    struct file_id id;
    const char *suffix = find_suffix(path, &id, &(bool){false});
    if (!suffix)
        return 0;
    int err = print_new(&owner.name, "%.*s", (int)(suffix - path), path);
    if (!err)
        err = fileset_summarize(&owner, false, &container);
    if (err == -ENOENT || err == -EINVAL) {
        error_forget();
        err = 0;
    } else if (!err && id.number < container.files) {
        err = fail_in(path, EINVAL, "this is the name of a later file of %s", owner.name);
    }
    free(owner.name);
    return err;
}

static int check_name(const char *name, bool is_new)
{
    if (is_temporary_name(name))
        return fail_in(name, EINVAL, "this is the name of a temporary file, not of a container");
    if (fileset_is_redundancy(&(struct fileset){.name = (char *)name}))
        return fail_in(name, EINVAL, "this is the name of a redundancy file, not of a container");
    return is_new ? check_unclaimed(name) : 0;
}

static int no_container(const struct hold *hold)
{
    return fail_in(hold->set.name, EINVAL, "it is not a container%s",
                   hold->purpose == TO_COPY ? "" : ", so it is kept");
}

static int check_first(const struct hold *hold)
{
    const char *name = hold->set.name;
    struct inode_facts named;
    struct summary first = {0};
    int err = inode_examine(name, &named);
    if (!err && named.is_link && hold->purpose == TO_REMOVE)
        return fail_in(name, EINVAL, "it is a symbolic link; name the container itself");
    if (!err && hold->inode.is_folder && hold->purpose != TO_REPLACE)
        return fail_in(name, EISDIR, "it is a folder, not a container; name the files in it");
    if (!err && hold->inode.is_regular)
        err = summarize(hold->first.home, &first);
    /* A writer that is killed at its open leaves an empty file. The removal decides on that. */
    bool is_empty = hold->purpose == TO_REMOVE && hold->inode.is_regular && !hold->inode.size;
    if (!err && hold->inode.exists && !first.is_container && !is_empty)
        return no_container(hold);
    if (!err && first.number)
        return fail_in(name, EINVAL, "this is a later file; name the container's first");
    return err;
}

/* A name that leaves no room for a suffix has no file with that suffix. */
static int examine_beside(const char *path, struct inode_facts *inode)
{
    return unless(ENAMETOOLONG, inode_examine(path, inode));
}

int hold_locate(struct hold *hold, const char *name, file_router *router, enum purpose purpose)
{
    *hold = (struct hold){.purpose = purpose};
    int err = fileset_init(&hold->set, name, NULL, router);
    if (!err && !(err = fileset_locate(&hold->set, original(0), &hold->first)) &&
        !(err = inode_examine(hold->first.home, &hold->inode)))
        err = examine_beside(hold->first.pending, &hold->pending_inode);
    if (!err)
        err = check_first(hold);
    bool is_new = purpose == TO_REPLACE || !hold->inode.exists;
    if (!err)
        err = check_name(name, is_new);
    return err ? err : check_name(hold->first.home, is_new);
}

/* A copy only looks: a lock that it kept would fail the next checkpoint of a running job. */
static int exclude_writer(const struct hold *hold, struct lock *lock, const char *path)
{
    if (hold->purpose != TO_COPY)
        return lock_take_at(lock, path);
    int err = lock_probe_at(lock, path);
    lock_release(lock);
    return err;
}

int hold_take(struct hold *hold, const struct hold *source)
{
    /* A move that was killed leaves a link to its source there, and we may have that locked. */
    bool pending_is_source = source && is_same_inode(&hold->pending_inode, &source->inode);
    int err = exclude_writer(hold, &hold->lock, hold->first.home);
    if (!err && hold->pending_inode.is_regular && !pending_is_source)
        err = exclude_writer(hold, &hold->pending_lock, hold->first.pending);
    if (!err)
        err = listing_find(&hold->listing, &hold->set, hold->purpose != TO_REPLACE);
    if (!err && hold->listing.count && !is_same_inode(&hold->listing.files[0].inode, &hold->inode))
        return fail_in(hold->set.name, EBUSY, "a writer is replacing it");
    return err ? err : listing_find_pending(&hold->pending, &hold->set);
}

const char *doubt_about_writer(const struct lock *lock, const char *first, bool has_identity)
{
    if (!has_identity)
        return "it may be SIONlib's, whose writers take no lock";
    if (lock->unsupported)
        return "this file system has no locks";
    return locks_reach_all_nodes(first) ? NULL : "locks may hold only within a node here";
}

static int check_ended(const struct listing *listing, const struct lock *lock, const char *first)
{
    const struct listed_file *unclosed = NULL;
    bool has_identity = true;
    for (size_t i = 0; i < listing->count; i++) {
        const struct listed_file *file = &listing->files[i];
        if (file->is_present && file->summary.is_open) {
            unclosed = unclosed ? unclosed : file;
            has_identity &= file->summary.stamp.identity != 0;
        }
    }
    if (!unclosed)
        return 0;
    const char *doubt = lock->held || lock->unsupported
                            ? doubt_about_writer(lock, first, has_identity)
                            : "file 0 is lost or may not be written";
    return doubt ? fail_in(unclosed->path, EBUSY,
                           "it is unclosed, and no lock tells whether its writer has ended (%s); "
                           "if it has, use -f",
                           doubt)
                 : 0;
}

int hold_check_ended(const struct hold *hold)
{
    int err = check_ended(&hold->listing, &hold->lock, hold->first.home);
    return err ? err : check_ended(&hold->pending, &hold->pending_lock, hold->first.pending);
}

static int remove_inode(const char *path, const struct inode_facts *inode)
{
    struct inode_facts now;
    int err = inode_examine(path, &now);
    return err || !now.exists || !is_same_inode(&now, inode) ? err : path_remove(path);
}

static bool is_committed(const struct listing *listing, const struct listed_file *file)
{
    const struct listed_file *committed = listed_with(listing, file->id);
    return committed && is_same_inode(&committed->inode, &file->inode) && committed->is_pending;
}

int hold_settle(struct hold *hold)
{
    int err = listing_finish_commit(&hold->listing, false, &(int){0});
    /* The first goes last, since its lock stands for all. */
    for (size_t i = hold->pending.count; !err && i > 1; i--) {
        const struct listed_file *file = &hold->pending.files[i - 1];
        if (ends_with(file->path, PENDING) && is_writers_file(&file->summary, &file->inode) &&
            !is_committed(&hold->listing, file))
            err = remove_inode(file->path, &file->inode);
    }
    struct summary first = {0};
    if (!err && hold->pending_inode.is_regular)
        err = summarize(hold->first.pending, &first);
    if (!err && is_writers_file(&first, &hold->pending_inode))
        err = remove_inode(hold->first.pending, &hold->pending_inode);
    return err;
}

/* A later file may lie elsewhere, behind a link that would then lead nowhere. */
static int remove_listed(const struct hold *hold, const struct listed_file *file)
{
    struct inode_facts named;
    char *name = NULL;
    if (!file->is_present)
        return 0;
    int err = remove_inode(file->path, &file->inode);
    if (!err && (file->id.scheme || file->id.number) &&
        !(err = fileset_name(&hold->set, file->id, &name)) &&
        !(err = inode_examine(name, &named)) && named.is_link && !path_exists(name))
        err = path_remove(name);
    free(name);
    return err;
}

/* What an interrupted commit or drain leaves beside file 0. */
static int remove_beside(const char *home, const char *end, bool is_container)
{
    struct inode_facts inode = {0};
    struct summary summary = {0};
    char *path;
    int err = print_new(&path, "%s%s", home, end);
    if (!err && !(err = examine_beside(path, &inode)) && inode.is_regular)
        err = summarize(path, &summary);
    if (!err && inode.is_regular && summary.is_container == is_container)
        err = path_remove(path);
    free(path);
    return err;
}

int hold_remove(const struct hold *hold)
{
    const struct listing *listing = &hold->listing;
    int err = listing->count ? remove_listed(hold, &listing->files[0]) : 0;
    /* From the back, as what a kill leaves is found by its low numbers. */
    for (size_t i = listing->count; !err && i > 1; i--)
        err = remove_listed(hold, &listing->files[i - 1]);
    if (!err)
        err = remove_beside(hold->first.home, PREVIOUS, true);
    return err ? err : remove_beside(hold->first.home, DRAIN_STATUS, false);
}

void hold_release(struct hold *hold)
{
    lock_release(&hold->lock);
    lock_release(&hold->pending_lock);
    listing_free(&hold->listing);
    listing_free(&hold->pending);
    location_free(&hold->first);
    fileset_free(&hold->set);
}

/* The name may as well be that of a file of another container, such as NAME.000005. */
static int remove_if_rebuilt(const char *path, void *context)
{
    const struct hold *hold = context;
    const char *suffix = path + strlen(hold->first.home);
    struct file_id id;
    struct summary file;
    if (!parse_suffix(suffix, &id, &(bool){false}) || !strstr(suffix, REBUILT))
        return 0;
    int err = summarize(path, &file);
    return err || !belongs(&file, id, &hold->listing.container) ? err : path_remove(path);
}

int remove_container(const char *name, file_router *router, int how, bool *done)
{
    struct hold hold;
    int err = hold_locate(&hold, name, router, TO_REMOVE);
    if (!err && !(err = hold_take(&hold, NULL)) && hold.inode.exists && !hold.inode.size &&
        !hold.listing.count && !(how & NAMED_BY_SERIES))
        err = no_container(&hold);
    if (!err && !(how & WRITER_HAS_ENDED))
        err = hold_check_ended(&hold);
    if (!err && !(err = hold_settle(&hold)) && !(err = hold_remove(&hold)))
        err = remove_inode(hold.first.home, &hold.inode);
    if (!err && hold.listing.container.stamp.layers)
        err = folder_visit_alike(hold.first.home, remove_if_rebuilt, &hold);
    *done = !err && (hold.inode.exists || hold.listing.count || hold.pending.count ||
                     hold.pending_inode.exists);
    hold_release(&hold);
    return err;
}
