/* An unclosed file gets its index from the progress records, and file 0 its mapping from the
 * headers. */
#include "repair/examine.h"

#include "fileset/list.h"
#include "format/progress.h"
#include "stream/sums.h"

static int sum_stale_pieces(struct examined *file, int slot)
{
    struct channel channel = {.part = file->part};
    struct stream stream = stream_of_slot(&channel, &file->index, slot);
    int err = sums_finish(&stream);
    file->index.slots[slot].contents = stream.contents;
    free(channel.buffer);
    return err;
}

/* A writer that is still running may replace the record while we look for it. We then find the one
 * before it, which is gone by the next look; or none, above all if the file has grown meanwhile. So
 * a look counts only if it bears out the one before. */
static int recover_stream(struct examined *file, struct source *source, struct slot *slot)
{
    enum { MOST_LOOKS = 16 };
    int64_t earlier = 0; /* the length that was found last */
    for (int look = 1; look <= MOST_LOOKS; look++) {
        int64_t size = source->size;
        contents_free(&slot->contents);
        int err = progress_recover(source, &file->index, slot);
        if (err || (err = part_size(&file->part, &source->size)))
            return err;
        int64_t length = contents_length(&slot->contents);
        if (earlier ? length >= earlier : !length && look > 1 && size == source->size)
            return 0;
        earlier = length ? length : earlier;
    }
    return earlier ? fail_in(file->part.path, ESTALE, "the file changes too fast to be read") : 0;
}

static int recover_streams(struct examined *file, struct source source)
{
    int err = 0;
    for (int i = 0; !err && i < file->index.header.slots; i++)
        if (!(err = recover_stream(file, &source, &file->index.slots[i])))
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
    bool unclosed = err == -E_UNCLOSED && index->header.flag2 <= 0;
    file->condition = unclosed ? UNCLOSED : HALF_CLOSED;
    if (unclosed)
        return recover_streams(file, *source);
    index_free(index);
    err = decode_half_closed(source, index);
    if (is_absent_or_unsound(err)) {
        /* Without its advice, which was to try this. */
        const char *text = cause.text + (cause.names_file ? strlen(source->path) + 2 : 0);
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

int64_t identity_of(const struct examined *file)
{
    const struct index *index = &file->index;
    return file->condition == UNCLOSED ? index->header.flag2 & IDENTITY_MASK
                                       : index->stamp.identity;
}

bool was_appending(const struct examined *file)
{
    return file->condition == UNCLOSED && (file->index.header.flag2 & MARK_APPENDING);
}

static bool is_file_of(const struct examined *file, const struct examined *head, int number)
{
    struct summary own =
        summary_of(&file->index.header, identity_of(file), file->condition == UNCLOSED);
    struct summary all =
        summary_of(&head->index.header, identity_of(head), head->condition == UNCLOSED);
    return own.files == all.files && belongs(&own, original(number), &all);
}

static int find_pending(const struct location *location, char **path)
{
    int err = print_new(path, "%s", location->pending);
    if (err || !location->other_home || path_exists(*path))
        return err;
    free(*path);
    *path = NULL;
    return pending_path(location->other_home, path);
}

static int examine_number(const struct fileset *set, bool pending, struct examined *files,
                          int number)
{
    struct location location;
    char *path = NULL;
    int err = fileset_locate(set, original(number), &location);
    if (!err && pending)
        err = find_pending(&location, &path);
    else if (!err && number)
        err = fileset_find(&location, identity_of(files), &path);
    if (!err)
        err = examine(&files[number], path ? path : location.home);
    if (!err && number && !is_file_of(&files[number], files, number))
        err = fail_in(path, E_FOREIGN, "the file belongs to another container");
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

static int examine_files(const struct fileset *set, bool pending, struct examined **files,
                         int *count)
{
    size_t room = 0;
    int err = 0;
    *files = NULL;
    for (*count = 0; !err && (!*count || *count < (*files)->index.header.files); ++*count) {
        if (grow(files, &room, *count + 1, sizeof **files))
            return -ENOMEM;
        (*files)[*count] = (struct examined){0};
        err = examine_number(set, pending, *files, *count);
    }
    return err || *count < 2 || (*files)->condition != UNCLOSED ? err
                                                                : make_mapping(*files, *count);
}

int examine_all(const struct fileset *set, struct examined **files, int *count)
{
    return examine_files(set, false, files, count);
}

int examine_pending(const struct fileset *set, struct examined **files, int *count)
{
    return examine_files(set, true, files, count);
}

void examined_free(struct examined *files, int count)
{
    for (int file = 0; file < count; file++)
        unload_closed(&files[file].part, &files[file].index);
    free(files);
}
