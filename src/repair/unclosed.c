/* Closing files whose writer died. Each gets tables made from its progress records. They go behind
 * everything that the file holds. All files are examined before any is changed. */
#include "repair/repair.h"

#include "container/store.h"
#include "fileset/instances.h"
#include "stream/sums.h"

enum condition {
    CLOSED,
    HALF_CLOSED, /* it has its tables, but the header does not say so yet */
    UNCLOSED,
};

struct examined {
    struct part part;
    struct index index;
    enum condition condition;
};

static int sum_stale_pieces(struct examined *file, int slot)
{
    struct channel channel = {.part = file->part};
    struct stream stream = stream_of_slot(&channel, &file->index, slot);
    int err = sums_finish(&stream);
    file->index.slots[slot].contents = stream.contents;
    free(channel.buffer);
    return err;
}

static int recover_streams(struct examined *file, const struct source *source)
{
    struct index *index = &file->index;
    int err = 0;
    for (int i = 0; !err && i < index->header.slots; i++)
        if (!(err = progress_recover(source, index, &index->slots[i])))
            err = sum_stale_pieces(file, i);
    return err;
}

static int load_in_any_condition(struct examined *file, const struct source *source)
{
    struct index *index = &file->index;
    int err = decode_index(source, index, true);
    if (!is_absent_or_unsound(err))
        return err;

    struct error cause = error_take();
    bool unclosed = err == -EINPROGRESS && index->header.flag2 <= 0;
    file->condition = unclosed ? UNCLOSED : HALF_CLOSED;
    if (unclosed)
        return recover_streams(file, source);
    index_free(index);
    err = decode_half_closed(source, index);
    if (is_absent_or_unsound(err)) {
        /* Without its advice, which was to try this. */
        const char *text =
            cause.text + (cause.names_file ? strlen(path_shown(source->path)) + 2 : 0);
        error_forget();
        error_note(err, source->path, "cannot be repaired: %.*s", (int)strcspn(text, ";"), text);
    }
    return err;
}

static int examine(struct examined *file, const char *path)
{
    struct source source;
    int err = part_open(&file->part, path, READ_ONLY);
    if (!err)
        err = part_source(&file->part, &source);
    if (!err)
        err = load_in_any_condition(file, &source);
    return first_error(err, part_close(&file->part));
}

static int64_t identity_of(const struct examined *file)
{
    const struct index *index = &file->index;
    return file->condition == UNCLOSED ? index->header.flag2 & IDENTITY_MASK
                                       : index->stamp.identity;
}

static bool was_appending(const struct examined *file)
{
    return file->condition == UNCLOSED && (file->index.header.flag2 & MARK_APPENDING);
}

static bool belongs(const struct examined *file, const struct examined *head, int number)
{
    const struct header *header = &file->index.header;
    int64_t identity = identity_of(file), heads = identity_of(head);
    /* A file that is closed without a trailer has no identity. One that an append has not
     * reached yet has its old one. */
    bool excused = (file->condition == UNCLOSED) != (head->condition == UNCLOSED) &&
                   (!identity || !heads || was_appending(file) || was_appending(head));
    return (identity == heads || excused) && header->number == number &&
           header->files == head->index.header.files &&
           !strcmp(header->prefix, head->index.header.prefix);
}

static int examine_number(const struct fileset *set, struct examined *files, int number)
{
    struct location location;
    char *path = NULL;
    int err = fileset_locate(set, original(number), &location);
    if (!err && number)
        err = fileset_find(&location, identity_of(files), &path);
    if (!err)
        err = examine(&files[number], number ? path : location.home);
    if (!err && number && !belongs(&files[number], files, number))
        err = fail_in(path, EXDEV, "the file belongs to another container");
    if (!err && file_number(&files->index.header))
        err = fail_in(set->name, EINVAL, "this is a later file; repair the container's first");
    if (err == -ENOENT && !number)
        err = fileset_advise(set, 0, err);
    free(path);
    location_free(&location);
    return err;
}

/* A parallel or mapped writer's labels are the task numbers. A serial one fills file after file. */
static int make_mapping(struct examined *files, int count)
{
    struct index *head = &files->index;
    bool relabelled = head->header.flag2 & MARK_RELABELLED;
    int64_t tasks = 0;
    for (int file = 0; file < count; file++)
        tasks += files[file].index.header.slots;
    if (tasks > MAX_TASKS)
        return damaged(files->part.path, "damaged headers: they have %" PRId64 " tasks", tasks);
    head->tasks = (int32_t)tasks;
    if (ALLOCATE(head->mapping, tasks) || (relabelled && ALLOCATE(head->labels, tasks)))
        return -ENOMEM;
    memset(head->mapping, -1, tasks * sizeof *head->mapping);

    for (int file = 0, nth = 0; file < count; file++)
        for (int slot = 0; slot < files[file].index.header.slots; slot++, nth++) {
            int64_t label = files[file].index.slots[slot].label, task = relabelled ? nth : label;
            if (task < 0 || task >= tasks || head->mapping[task].file >= 0)
                return damaged(files[file].part.path,
                               "cannot be repaired: global rank %" PRId64 " is out of place",
                               label);
            head->mapping[task] = (struct place){file, slot};
            if (relabelled)
                head->labels[task] = label;
        }
    return 0;
}

/* The files that are to be closed must match those that are. Without any, the container is as old
 * as its last write, so that a repair does not make it the newest. */
static int settle_stamp(struct examined *files, int count)
{
    struct index model = {.has_trailer = true};
    int err = new_identity(&model.stamp.identity, &model.stamp.created);
    model.stamp.created = model.stamp.generation = files->part.changed;
    if (identity_of(files))
        model.stamp.identity = identity_of(files);
    for (const struct examined *file = files; file < files + count; file++)
        if (file->condition != UNCLOSED)
            model = file->index;
    for (struct examined *file = files; file < files + count; file++)
        if (file->condition == UNCLOSED) {
            file->index.has_trailer = file->index.repaired = true;
            file->index.has_checksums = model.has_trailer;
            file->index.stamp = model.stamp;
        }
    return err;
}

static int close_file(struct examined *file)
{
    struct part part;
    int err = part_open(&part, file->part.path, READ_WRITE);
    /* An append puts its records beyond the end, so the file would double with every repair. */
    if (!err && file->condition == UNCLOSED)
        err = store_tables_behind(&part, &file->index, was_appending(file));
    else if (!err)
        err = store_closing_fields(&part, &file->index, file->index.has_trailer, true);
    err = first_error(err, part_close(&part));
    part_free(&part);
    return err;
}

static int report(const struct repair *repair, const struct examined *files)
{
    const struct index *head = &files->index;
    for (int task = 0; task < (head->mapping ? head->tasks : head->header.slots); task++) {
        struct place place = head->mapping ? head->mapping[task] : (struct place){0, task};
        const struct index *index = &files[place.file].index;
        if (place.slot >= index->header.slots)
            return fail_in(files[place.file].part.path, EXDEV, "it lacks task %d", task);
        if (repair->saved)
            repair->saved(repair->context, task,
                          contents_length(&index->slots[place.slot].contents));
    }
    return 0;
}

static int check_writer_is_dead(const struct repair *repair, const char *path)
{
    if (!repair->lock.unsupported || repair->force)
        return 0;
    return fail_in(path, ENOLCK,
                   "this file system has no locks, so nothing shows that the writer is dead; "
                   "once you are sure, run sionrepair --force");
}

static int close_all(struct repair *repair, struct examined *files, int count)
{
    int err = count > 1 && files->condition == UNCLOSED ? make_mapping(files, count) : 0;
    if (!err)
        err = settle_stamp(files, count);
    /* File 0 last, so that the container does not open before it is whole. */
    for (int file = count - 1; !err && file >= 0; file--) {
        if (files[file].condition == CLOSED)
            continue;
        repair->repaired++;
        if (!repair->dry_run && !(err = check_writer_is_dead(repair, files->part.path)))
            err = close_file(&files[file]);
    }
    return err ? err : report(repair, files);
}

int repair_unclosed(struct repair *repair)
{
    struct examined *files = NULL;
    size_t room = 0;
    int examined = 0, count = 1, err = 0;
    for (; !err && examined < count; examined++) {
        err = grow(&files, &room, examined + 1, sizeof *files);
        if (err)
            break;
        files[examined] = (struct examined){0};
        err = examine_number(&repair->fileset, files, examined);
        count = files->index.header.files;
    }
    if (!err)
        err = close_all(repair, files, count);
    for (int file = 0; file < examined; file++)
        unload_closed(&files[file].part, &files[file].index);
    free(files);
    return err;
}
