/* Reading a container that is not closed. The root works out the indexes that a repair would write,
 * and leads all the files. From there on it is an ordinary open. */
#include "repair/repair.h"

#include "os/thread.h"
#include "repair/examine.h"

/* A writer's open and its close pass through states that cannot be read, but quickly. */
enum { ATTEMPTS = 8, LONGEST_PAUSE_NS = 50000000 };

/* A writer with `atomic` works on pending files. They count unless something came after them. */
static int choose_files(const struct fileset *named, struct fileset *chosen)
{
    struct location first;
    struct path_facts committed, pending = {0};
    char *path = NULL;
    *chosen = (struct fileset){0};
    int err = fileset_locate(named, original(0), &first);
    if (!err && !(err = path_examine(first.home, &committed)) &&
        !(err = print_new(&path, "%s" PENDING, first.home)))
        err = path_examine(path, &pending);
    bool is_pending =
        !err && pending.size && pending.changed >= committed.changed && !fileset_is_custom(named);
    if (!err && !(err = fileset_init(chosen, is_pending ? path_shown(path) : named->name,
                                     named->namer, named->router))) {
        free(chosen->folder);
        err = print_new(&chosen->folder, "%s", named->folder);
    }
    free(path);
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

static int examine_once(const struct fileset *named, struct examined **files, int *count)
{
    struct fileset chosen;
    int err = choose_files(named, &chosen);
    if (!err)
        err = examine_all(&chosen, files, count);
    for (int i = 0; !err && i < *count; i++)
        err = check_unchanged(&(*files)[i]);
    fileset_free(&chosen);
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
    int64_t pause = 0;
    for (int attempt = 1; (err = examine_once(&container->fileset, &files, &count)); attempt++) {
        if (attempt == ATTEMPTS || (err != -ESTALE && !is_absent_or_unsound(err)))
            break;
        error_forget();
        examined_free(files, count);
        files = NULL;
        count = 0;
        back_off(&pause, LONGEST_PAUSE_NS);
    }
    /* Zeros: the root leads every file. */
    if (!err && (ALLOCATE(recovered->leaders, count) || ALLOCATE(recovered->files, count)))
        err = -ENOMEM;
    for (int i = 0; !err && i < count; i++)
        err = take_over(container, &files[i], i, &recovered->files[recovered->count++]);
    examined_free(files, count);
    return err ? err : copy_head(&recovered->files->index, &recovered->head);
}

const struct redundancy_ops live_recovery = {.recover = recover};
