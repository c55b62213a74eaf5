/* A copy and a move are one protocol, that of an atomic commit. Each file of the source gets a
 * pending file at the target: a verified copy, or for a move a hard link if that is possible. The
 * rename of file 0 commits them. Only when all have their names for good does a move touch the
 * source, so at every moment one of the two names has the whole container. */
#include "relocate.h"

#include "container/whole_file.h"
#include "fileset/hold.h"
#include "fileset/replace.h"
#include "os/attributes.h"

/* The new file for the source's file of the same index. */
struct arrival {
    struct location at;
    bool is_made;
    struct inode_facts inode;
};

struct relocation {
    const struct transfer_options *options;
    struct hold source, target;
    struct arrival *arrivals;
    size_t count;
    struct lock lock; /* on the pending file 0; a link has the source's */
    bool committed;
};

static int check_whole(const struct hold *source)
{
    if (!source->listing.count)
        return fail_in(source->set.name, ENOENT, "%s",
                       source->pending.count ? "it is only pending, and was never committed"
                                             : "there is no container of this name");
    for (size_t i = 0; i < source->listing.count; i++) {
        const struct listed_file *file = &source->listing.files[i];
        if (!file->is_present)
            return fail_in(file->path, ENOENT, "the file is %s; run sionrepair on %s first",
                           file->inode.exists ? "foreign or damaged" : "missing", source->set.name);
        if (file->summary.is_open)
            return fail_in(file->path, E_UNCLOSED,
                           "it is unclosed; once its writer has ended, run sionrepair on %s",
                           source->set.name);
    }
    return 0;
}

static int same_container(const struct relocation *transfer)
{
    return fail_in(transfer->target.set.name, EINVAL,
                   "it is the same container as %s, or shares a file with it",
                   transfer->source.set.name);
}

static int by_inode(const void *left, const void *right)
{
    const struct inode_facts *a = &((const struct listed_file *)left)->inode;
    const struct inode_facts *b = &((const struct listed_file *)right)->inode;
    return a->device != b->device ? compare64((int64_t)a->device, (int64_t)b->device)
                                  : compare64((int64_t)a->number, (int64_t)b->number);
}

/* Symbolic links can make a file of the source one of those that the target gives up. Hard links
 * do no harm, and a move that was killed leaves some. */
static int check_apart(const struct relocation *transfer, const struct listing *given_up)
{
    struct listed_file *sorted;
    size_t count = transfer->source.listing.count;
    int err = ALLOCATE(sorted, count);
    if (err)
        return err;
    memcpy(sorted, transfer->source.listing.files, count * sizeof *sorted);
    sort(sorted, count, sizeof *sorted, by_inode);
    for (size_t i = 0; !err && i < given_up->count; i++) {
        const struct listed_file *file = &given_up->files[i];
        const struct listed_file *twin = bsearch(file, sorted, count, sizeof *sorted, by_inode);
        bool same = false;
        if (twin && !(err = is_same_entry(twin->path, file->path, &same)) && same)
            err = same_container(transfer);
    }
    free(sorted);
    return err;
}

static int check_home(const struct listing *old, struct file_id id, const char *home)
{
    struct inode_facts inode;
    int err = inode_examine(home, &inode);
    if (err || !inode.exists)
        return err;
    const struct listed_file *file = listed_with(old, id);
    return file && file->is_present && is_same_inode(&file->inode, &inode) ? 0 : in_the_way(home);
}

/* If the target is a link, all files go beside what it leads to, which is then whole by itself. */
static int plan_arrival(const struct relocation *transfer, struct file_id id,
                        struct arrival *arrival)
{
    const struct hold *target = &transfer->target;
    struct fileset set = {.name = target->first.home, .folder = ""};
    int err = fileset_locate(&set, id, &arrival->at);
    if (!err)
        err = check_home(&target->listing, id, arrival->at.home);
    return err ? err : check_temporary(arrival->at.pending);
}

static int plan(struct relocation *transfer)
{
    const struct listing *source = &transfer->source.listing;
    char *previous = NULL;
    int err = ALLOCATE(transfer->arrivals, source->count);
    transfer->count = err ? 0 : source->count;
    for (size_t i = 0; !err && i < transfer->count; i++)
        err = plan_arrival(transfer, source->files[i].id, &transfer->arrivals[i]);
    if (!err && !(err = print_new(&previous, "%s" PREVIOUS, transfer->target.first.home)))
        err = check_temporary(previous);
    free(previous);
    return err;
}

/* There are two passes, so each counts for half of the progress. */
static int count_half(int64_t bytes, void *transfer)
{
    ((const struct relocation *)transfer)->options->advance(bytes / 2);
    return 0;
}

/* Unlike file_copy, this keeps every byte: padding, and tables as another library or byte order has
 * written them. The copy must read back equal, and the file fit its checksums and stay unchanged.
 */
static int copy_exactly(const struct listed_file *file, struct part *to, struct observer observer)
{
    const struct inode_facts *then = &file->inode;
    struct inode_facts now;
    struct part from;
    struct index index = {0};
    struct extents data = {0};
    int err = load_closed(&from, file->path, &index, true);
    if (!err && !(err = part_reopen(&from)) && !(err = part_find_data(&from, then->size, &data)) &&
        !(err = copy_extents(&from, to, &data, observer)) &&
        !(err = part_truncate(to, then->size)) && !(err = part_sync(to))) {
        part_drop_cache(to);
        err = compare_extents(&from, to, &data, observer);
    }
    if (!err && !(err = file_verify(&from, &index)) && !(err = inode_examine(file->path, &now)) &&
        (!is_same_inode(&now, then) || now.size != then->size ||
         nanoseconds_of(now.changed) != nanoseconds_of(then->changed)))
        err = fail_in(file->path, ESTALE, "it has changed while it was being copied");
    extents_free(&data);
    unload_closed(&from, &index);
    return err;
}

/* As with cp and mv: a file keeps its attributes, or a plain copy takes those of what it replaces.
 */
static int make_copy(struct relocation *transfer, const struct listed_file *file,
                     struct arrival *arrival)
{
    bool preserves = transfer->options->moves || transfer->options->preserves;
    struct part part = {0};
    int err = preserves || path_exists(arrival->at.home)
                  ? part_create_like(&part, arrival->at.pending,
                                     preserves ? file->path : arrival->at.home, NULL)
                  : part_create(&part, arrival->at.pending, 0, file->summary.permissions);
    if (!err && arrival == transfer->arrivals)
        err = lock_take(&transfer->lock, &part);
    arrival->is_made = part.created && err != -EBUSY;
    if (!err)
        err = copy_exactly(file, &part, (struct observer){count_half, transfer});
    if (!err && preserves && !(err = part_set_times(&part, &file->inode)))
        err = path_restrict_like(arrival->at.pending, file->path);
    err = first_error(err, part_close(&part));
    part_free(&part);
    return err;
}

static bool cannot_link(int err)
{
    return err == -EXDEV || err == -EPERM || err == -ENOTSUP || err == -ENOSYS || err == -EMLINK;
}

static int make_pending(struct relocation *transfer, size_t index)
{
    const struct listed_file *file = &transfer->source.listing.files[index];
    struct arrival *arrival = &transfer->arrivals[index];
    /* Whoever has made the pending file 0 may clear the other pending names. */
    int err = index ? path_remove(arrival->at.pending) : 0;
    if (!err && transfer->options->moves) {
        err = path_link(file->path, arrival->at.pending);
        arrival->is_made = !err;
        if (err) /* its words would name the source, and the cause is at the target */
            error_forget();
        if (err && !cannot_link(err))
            return fail_in(arrival->at.pending, -err, "cannot create the file: %s", strerror(-err));
        err = 0;
    }
    if (!err && !arrival->is_made)
        err = make_copy(transfer, file, arrival);
    if (!err)
        err = inode_examine(arrival->at.pending, &arrival->inode);
    return err ? err : path_sync_name(arrival->at.pending);
}

/* The identity cannot tell, since the target may be an earlier copy of the source. */
static int check_arrived(const struct arrival *arrival)
{
    struct inode_facts now;
    int err = inode_examine(arrival->at.home, &now);
    if (err || (now.exists && is_same_inode(&now, &arrival->inode)))
        return err;
    return fail_in(arrival->at.home, EIO, "the new file could not be given this name");
}

static int rename_later_files(const struct relocation *transfer)
{
    int err = 0;
    for (size_t i = 1; !err && i < transfer->count; i++) {
        const struct arrival *arrival = &transfer->arrivals[i];
        /* A rename onto another link to the same file leaves both names. */
        if (!(err = rename_pending(arrival->at.home)) && !(err = check_arrived(arrival)) &&
            !(err = path_remove(arrival->at.pending)))
            err = path_sync_name(arrival->at.home);
    }
    return err;
}

static int rename_first_file(struct relocation *transfer, int64_t identity)
{
    struct team alone = solo_team();
    struct replacement it = {&transfer->target.set, &alone, .identity = identity};
    int err = replacement_commit(&it, replacement_add_originals(&it, 1));
    transfer->committed = it.is_committed;
    buffer_free(&it.homes);
    return err ? err : check_arrived(transfer->arrivals);
}

static int commit(struct relocation *transfer)
{
    const struct hold *target = &transfer->target;
    int64_t identity = transfer->source.listing.container.stamp.identity;
    struct inode_facts now;
    int err = inode_examine(target->first.home, &now);
    if (!err && !is_same_inode(&now, &target->inode))
        err = fail_in(target->set.name, EBUSY, "another writer has taken the name meanwhile");
    if (err)
        return err;
    if (identity || transfer->count == 1)
        return (err = rename_first_file(transfer, identity)) ? err : rename_later_files(transfer);

    /* Without an identity a reader cannot tell old files from new ones, and takes no pending ones.
     * So the old files go first, and file 0 comes last. */
    if (target->listing.count > 1 && !(err = hold_remove(target)))
        err = path_sync_name(target->first.home);
    if (!err)
        err = rename_later_files(transfer);
    return err ? err : rename_first_file(transfer, identity);
}

/* The error that led here is the one to report. */
static void remove_pending(const struct relocation *transfer)
{
    struct error cause = error_take();
    for (size_t i = transfer->count; i--;)
        if (transfer->arrivals[i].is_made)
            (void)path_remove(transfer->arrivals[i].at.pending);
    error_restore(&cause);
}

/* A new file can have the inode of one that was removed, or be a link to one that was replaced. */
static int forget_replaced(struct relocation *transfer)
{
    struct listing *old = &transfer->target.listing;
    const struct listing *new = &transfer->source.listing;
    int err = 0;
    for (size_t i = 0; !err && i < old->count; i++) {
        const struct listed_file *heir = listed_with(new, old->files[i].id);
        bool same = false;
        if (heir)
            err = is_same_entry(old->files[i].path, transfer->arrivals[heir - new->files].at.home,
                                &same);
        old->files[i].is_present &= !same;
    }
    return err;
}

static int take_both(struct relocation *transfer)
{
    struct hold *source = &transfer->source, *target = &transfer->target;
    if (source->inode.exists && is_same_inode(&source->inode, &target->inode))
        return same_container(transfer);
    int err = hold_take(source, NULL);
    if (!err && !(err = check_whole(source)) && !(err = hold_take(target, source)) &&
        !(err = check_apart(transfer, &target->listing)))
        err = check_apart(transfer, &target->pending);
    if (err || transfer->options->forces)
        return err;
    err = hold_check_ended(target);
    return err || !transfer->options->moves ? err : hold_check_ended(source);
}

static int carry_out(struct relocation *transfer)
{
    int err = hold_settle(&transfer->target);
    if (!err)
        err = plan(transfer);
    for (size_t i = 0; !err && i < transfer->count; i++)
        err = make_pending(transfer, i);
    if (!err)
        err = commit(transfer);
    if (err && !transfer->committed)
        remove_pending(transfer);
    if (!err && !(err = forget_replaced(transfer)))
        err = hold_remove(&transfer->target);
    if (!err && transfer->options->moves && !(err = hold_settle(&transfer->source)))
        err = hold_remove(&transfer->source);
    return err;
}

int transfer_whole(const char *from, const char *to, const struct transfer_options *options,
                   bool *done)
{
    struct relocation transfer = {.options = options};
    int err = hold_locate(&transfer.source, from, NULL, options->moves ? TO_REMOVE : TO_COPY);
    bool skips = options->keeps_target && transfer.source.inode.exists && path_exists(to);
    if (!err && !skips && !(err = hold_locate(&transfer.target, to, NULL, TO_REPLACE)))
        err = take_both(&transfer);
    skips |= options->keeps_target && transfer.target.listing.count;
    if (!err && !skips)
        err = carry_out(&transfer);
    *done = !err && !skips;

    for (size_t i = 0; i < transfer.count; i++)
        location_free(&transfer.arrivals[i].at);
    free(transfer.arrivals);
    lock_release(&transfer.lock);
    hold_release(&transfer.target);
    hold_release(&transfer.source);
    return err;
}
