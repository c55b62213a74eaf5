/* Reading a container that is not closed. The root works out the indexes that a repair would write,
 * and leads all the files. From there on it is an ordinary open. */
#include "repair/repair.h"

#include "repair/examine.h"

/* A writer with `atomic` works on pending files. They count unless something came after them. */
static int find_if_pending(const struct fileset *set, bool *is_pending)
{
    struct location first;
    struct inode_facts committed, pending = {0};
    int err = fileset_locate(set, original(0), &first);
    if (!err && !(err = path_examine(first.home, &committed)))
        err = path_examine(first.pending, &pending);
    *is_pending = !err && pending.size &&
                  nanoseconds_of(pending.changed) >= nanoseconds_of(committed.changed);
    location_free(&first);
    return err;
}

/* A close erases the progress records, so they count only if the file is still open afterwards. */
static int check_unchanged(const struct examined *file)
{
    struct summary now = {.is_open = true};
    int err = file->condition == UNCLOSED ? summarize(file->part.path, &now) : 0;
    return err || now.is_open ? err
                              : fail_in(file->part.path, ESTALE,
                                        "the file was closed or replaced while it was being read");
}

/* An append gives the files a new identity one by one, and a close without trailers takes it away
 * likewise. A repair can do with that, but a reader knows its files by one identity. */
static int check_identity(const struct examined *file, const struct examined *head)
{
    return identity_of(file) == identity_of(head)
               ? 0
               : fail_in(file->part.path, ESTALE,
                         "its writer is part way through the open or the close; if it is dead, "
                         "run sionrepair on the container's first file");
}

static int examine_now(const struct fileset *set, struct examined **files, int *count)
{
    bool is_pending;
    int err = find_if_pending(set, &is_pending);
    if (!err)
        err = (is_pending ? examine_pending : examine_all)(set, files, count);
    for (int i = 0; !err && i < *count; i++)
        if (!(err = check_unchanged(&(*files)[i])))
            err = check_identity(&(*files)[i], *files);
    return err;
}

static int take_over(const struct container *container, struct examined *from, int number,
                     struct owned_file *file)
{
    *file = (struct owned_file){.id = original(number), .part = from->part, .index = from->index};
    part_expect(&file->part, identity_of(from));
    file->index.stamp.identity = identity_of(from);
    if (from->condition == UNCLOSED) {
        file->index.has_checksums = true;
        index_count_blocks(&file->index);
    }
    *from = (struct examined){0};
    return fileset_locate(&container->fileset, file->id, &file->location);
}

static int copy_head(const struct index *head, struct index *copy)
{
    struct buffer bytes = {0};
    index_put(&bytes, head);
    struct reader reader = reader_of(&bytes);
    int err = buffer_status(&bytes) ? -ENOMEM : index_take(&reader, copy);
    buffer_free(&bytes);
    return err;
}

static int recover(struct container *container, int err, struct recovered *recovered)
{
    if (err || !is_root(container))
        return err;
    struct examined *files = NULL;
    int count = 0;
    err = examine_now(&container->fileset, &files, &count);
    /* Zeros: the root leads every file. */
    if (!err && (ALLOCATE(recovered->leaders, count) || ALLOCATE(recovered->files, count)))
        err = -ENOMEM;
    for (int i = 0; !err && i < count; i++)
        err = take_over(container, &files[i], i, &recovered->files[recovered->count++]);
    examined_free(files, count);
    return err ? err : copy_head(&recovered->files->index, &recovered->head);
}

const struct redundancy_ops live_recovery = {.recover = recover};
