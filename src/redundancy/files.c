/* The files that a scheme fills. In a writer's close they belong to the commit. In a recovery each
 * is written under a name of its own, and takes its home only once it is whole. */
#include "redundancy/redundancy.h"

#include "container/store.h"
#include "container/whole_file.h"
#include "os/attributes.h"
#include "os/process.h"

/* The checkpoint's own folder was made to hold this much, but a new node may lack it. */
int make_temporary(const struct container *container, struct part *part)
{
    const char *folder = getenv("TMPDIR");
    char *beside, *elsewhere = NULL;
    int err = path_anchor(container->fileset.folder, container->fileset.name, &beside);
    if (!err && part_make_temporary(part, beside)) {
        error_forget();
        if (!(err = print_new(&elsewhere, "%s/sion", folder && *folder ? folder : "/tmp")))
            err = part_make_temporary(part, elsewhere);
    }
    free(beside);
    free(elsewhere);
    /* A missing TMPDIR must not be taken for a missing file of the container. */
    return err == -ENOENT ? (error_pending()->code = -EIO) : err;
}

/* A rebuilt file takes the place only of what is of no use: never that of a newer container's file,
 * or of one that a writer has open or that sionrepair could still save. */
static int check_may_replace(const struct inventory *inventory, const char *home)
{
    const struct series_hints *hints = &inventory->container->fileset.hints;
    struct summary there = {0};
    int err = hints->check_may_mend ? hints->check_may_mend(hints->context) : 0;
    if (!err)
        err = summarize(home, &there);
    /* As in discovery, a file that has lost its stamp is a damaged one of this container. */
    bool is_newer = there.stamp.generation > inventory->stamp.generation &&
                    !(there.lost_stamp && there.files == inventory->files);
    if (!err && there.is_container && there.stamp.identity != inventory->stamp.identity &&
        (there.is_open || is_newer))
        err = fail_in(home, EEXIST, "it is not rebuilt, as a newer file has its name");
    return err;
}

/* Several jobs may restart from one checkpoint at once, so the name has a random part. */
static int create_beside_home(const struct inventory *inventory, struct owned_file *file)
{
    char *path = NULL;
    int64_t random, now;
    const char *home = file->location.home;
    int err =
        home ? check_may_replace(inventory, home) : fail(ENOENT, "the file has no place here");
    if (!err && !(err = new_identity(&random, &now)))
        err = print_new(&path, "%s" REBUILT "%06x", home, (unsigned)(random >> 8) & 0xFFFFFF);
    if (!err)
        err = path_exists(home) ? part_create_like(&file->part, path, home, NULL)
                                : part_create(&file->part, path, 0,
                                              inventory->instances->summary.permissions | 0600);
    free(path);
    return err;
}

static void discard(struct owned_file *file)
{
    struct error cause = error_take();
    if (file->part.created && strcmp(file->part.path, file->location.home) != 0)
        (void)path_remove(file->part.path); /* nothing more can be done about it */
    part_free(&file->part);
    error_restore(&cause);
}

/* Where an original cannot be put under its name, as in a read-only folder, it is read all the
 * same, from a temporary file. */
static int create_rebuilt(const struct inventory *inventory, struct owned_file *file)
{
    const struct container *container = inventory->container;
    if (!container->fileset.hints.changes_nothing) {
        int err = create_beside_home(inventory, file);
        if (!err || file->id.scheme || container->mode.recovery != AS_NEEDED)
            return err;
        error_forget();
        discard(file);
    }
    int err = part_prepare(&file->part, container->fileset.name, READ_WRITE);
    return err ? err : make_temporary(container, &file->part);
}

int inventory_begin_file(struct inventory *inventory, struct owned_file *file)
{
    struct container *container = inventory->container;
    struct part *part = &file->part;
    header_set_open(&file->index.header, MARK_OPEN | file->index.stamp.identity);
    int err = inventory->recovering ? create_rebuilt(inventory, file)
                                    : container->commit->create(container, file);
    if (!err && !(err = part_empty(part)))
        err = store_header(part, &file->index);
    part_expect(part, file->index.stamp.identity);
    return err ? err : part_rest(part, 0);
}

int inventory_finish_file(struct inventory *inventory, struct owned_file *file)
{
    struct container *container = inventory->container;
    struct part *part = &file->part;
    if (!inventory->recovering)
        return container->commit->finish(container, file);
    int err = part_reopen(part);
    if (!err)
        err = store_tables(part, &file->index, NULL, false);
    if (err || part->temporary)
        return err;
    const char *home = file->location.home;
    err = part_sync(part);
    err = first_error(err, part_close(part));
    /* Most of a damaged file may be of use, so it gives way only to one that is known to be sound.
     * Elsewhere a restart leaves the check to its reads. */
    if (!err && !file->id.scheme && file->index.has_checksums &&
        (container->mode.recovery == THOROUGH || path_exists(home)))
        err = file_verify(part, &file->index);
    if (!err && !(err = check_may_replace(inventory, home)) &&
        !(err = path_restrict_like(part->path, home)) && !(err = path_rename(part->path, home))) {
        part_free(part);
        err = part_prepare(part, home, READ_ONLY);
        part_expect(part, inventory->stamp.identity);
    }
    return err;
}

int inventory_new_file(const struct inventory *inventory, struct file_id id,
                       struct owned_file **file)
{
    const struct fileset *set = &inventory->container->fileset;
    int err = ALLOCATE(*file, 1);
    if (err)
        return err;
    (*file)->id = id;
    err = fileset_locate(set, id, &(*file)->location);
    if (!err || err == -ENOMEM)
        return err;
    /* A router has no place for a file that it has lost. */
    error_forget();
    location_free(&(*file)->location);
    return fileset_name(set, id, &(*file)->location.name);
}

void inventory_free_file(struct owned_file *file)
{
    if (file) {
        discard(file);
        owned_free(file);
    }
    free(file);
}
