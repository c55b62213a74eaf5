/* Examining every file of a container, and only then mending those that need it. */
#include "survival/repair.h"

#include "container/names.h"
#include "container/store.h"
#include "stream/sums.h"

enum condition {
    CLOSED,
    HALF_CLOSED, /* it has its tables, but the header does not say so yet */
    UNCLOSED,
};

struct patient {
    struct part part;
    struct index index;
    enum condition condition;
};

static int sum_stale_pieces(struct patient *patient, int slot)
{
    struct channel channel = {.part = patient->part};
    struct stream stream = stream_of_slot(&channel, &patient->index, slot);
    int err = sums_finish(&stream);
    patient->index.slots[slot].contents = stream.contents;
    free(channel.buffer);
    return err;
}

static int recover(struct patient *patient, const struct source *source)
{
    struct index *index = &patient->index;
    int err = 0;
    for (int i = 0; !err && i < index->header.slots; i++) {
        err = progress_recover(source, index, &index->slots[i]);
        if (!err)
            err = sum_stale_pieces(patient, i);
    }
    return err;
}

static int diagnose(struct patient *patient, const struct source *source)
{
    struct index *index = &patient->index;
    int err = decode_index(source, index, true);
    if (!is_absent_or_unsound(err))
        return err;

    struct error cause = error_take();
    bool unclosed = err == -EINPROGRESS && index->header.flag2 <= 0;
    patient->condition = unclosed ? UNCLOSED : HALF_CLOSED;
    if (unclosed)
        return recover(patient, source);
    index_free(index);
    err = decode_half_closed(source, index);
    if (is_absent_or_unsound(err)) {
        error_forget();
        error_note(err, source->path, "cannot be repaired: %s",
                   cause.text + (cause.names_file ? strlen(source->path) + 2 : 0));
    }
    return err;
}

static int examine(struct patient *patient, const char *path)
{
    struct source source;
    int err = part_open(&patient->part, path, READ_ONLY);
    if (!err)
        err = part_source(&patient->part, &source);
    if (!err)
        err = diagnose(patient, &source);
    return first_error(err, part_close(&patient->part));
}

static void discharge(struct patient *patient)
{
    part_free(&patient->part);
    index_free(&patient->index);
    patient->condition = CLOSED;
}

static int64_t identity_of(const struct patient *patient)
{
    const struct index *index = &patient->index;
    return patient->condition == UNCLOSED ? index->header.flag2 & IDENTITY_MASK : index->identity;
}

static bool was_appending(const struct patient *patient)
{
    return patient->condition == UNCLOSED && (patient->index.header.flag2 & MARK_APPENDING);
}

static bool belongs(const struct patient *patient, const struct patient *head, int number)
{
    const struct header *header = &patient->index.header;
    int64_t identity = identity_of(patient), heads = identity_of(head);
    /* A file that is closed without a trailer has no identity. One that an append has not
     * reached yet has its old one. */
    bool excused = (patient->condition == UNCLOSED) != (head->condition == UNCLOSED) &&
                   (!identity || !heads || was_appending(patient) || was_appending(head));
    return (identity == heads || excused) && header->number == number &&
           header->files == head->index.header.files &&
           !strcmp(header->prefix, head->index.header.prefix);
}

static int examine_sibling(const char *name, struct patient *patients, int number)
{
    struct patient *patient = &patients[number];
    struct team team = solo_team();
    char *path, *pending = NULL;
    int err = file_name(&team, name, ORIGINAL, number, &path);
    if (!err)
        err = print_new(&pending, "%s" PENDING, path);
    /* An atomic close that was cut short after its commit has left a sound container. */
    bool found = !err && patients->index.identity && path_exists(pending) &&
                 !examine(patient, pending) && patient->condition == CLOSED &&
                 belongs(patient, patients, number);
    if (!err && !found) {
        error_forget();
        discharge(patient);
        err = examine(patient, path);
    }
    if (!err && !belongs(patient, patients, number))
        err = fail_in(path, EXDEV, "the file belongs to another container");
    free(path);
    free(pending);
    return err;
}

/* A parallel or mapped writer's labels are the task numbers. A serial one fills file after file. */
static int make_mapping(struct patient *patients, int files)
{
    struct index *head = &patients->index;
    bool relabelled = head->header.flag2 & MARK_RELABELLED;
    int64_t tasks = 0;
    for (int file = 0; file < files; file++)
        tasks += patients[file].index.header.slots;
    if (tasks > MAX_TASKS)
        return damaged(patients->part.path, "damaged headers: they have %" PRId64 " tasks", tasks);
    head->tasks = (int32_t)tasks;
    if (ALLOCATE(head->mapping, tasks) || (relabelled && ALLOCATE(head->labels, tasks)))
        return -ENOMEM;
    memset(head->mapping, -1, tasks * sizeof *head->mapping);

    for (int file = 0, nth = 0; file < files; file++)
        for (int slot = 0; slot < patients[file].index.header.slots; slot++, nth++) {
            int64_t label = patients[file].index.slots[slot].label, task = relabelled ? nth : label;
            if (task < 0 || task >= tasks || head->mapping[task].file >= 0)
                return damaged(patients[file].part.path,
                               "cannot be repaired: global rank %" PRId64 " is out of place",
                               label);
            head->mapping[task] = (struct place){file, slot};
            if (relabelled)
                head->labels[task] = label;
        }
    return 0;
}

/* The files that are to be closed must match those that are. */
static int settle_identity(struct patient *patients, int files)
{
    struct index model = {.has_trailer = true};
    int err = new_identity(&model.identity, &model.created);
    if (identity_of(patients))
        model.identity = identity_of(patients);
    for (int file = 0; file < files; file++)
        if (patients[file].condition != UNCLOSED)
            model = patients[file].index;
    for (struct patient *patient = patients; patient < patients + files; patient++)
        if (patient->condition == UNCLOSED) {
            patient->index.has_trailer = patient->index.has_checksums = model.has_trailer;
            patient->index.identity = model.identity;
            patient->index.created = model.created;
        }
    return err;
}

static int mend(struct patient *patient)
{
    struct part part;
    int err = part_open(&part, patient->part.path, READ_WRITE);
    /* An append puts its records beyond the end, so the file would double with every repair. */
    if (!err && patient->condition == UNCLOSED)
        err = store_tables_behind(&part, &patient->index, was_appending(patient));
    else if (!err)
        err = store_closing_fields(&part, &patient->index, patient->index.has_trailer, true);
    err = first_error(err, part_close(&part));
    part_free(&part);
    return err;
}

static int report(const struct repair *repair, const struct patient *patients)
{
    const struct index *head = &patients->index;
    for (int task = 0; task < (head->mapping ? head->tasks : head->header.slots); task++) {
        struct place place = head->mapping ? head->mapping[task] : (struct place){0, task};
        const struct index *index = &patients[place.file].index;
        if (place.slot >= index->header.slots)
            return fail_in(patients[place.file].part.path, EXDEV, "it lacks task %d", task);
        if (repair->saved)
            repair->saved(repair->context, task,
                          contents_length(&index->slots[place.slot].contents));
    }
    return 0;
}

static int treat(struct repair *repair, struct patient *patients, int files)
{
    int err = files > 1 && patients->condition == UNCLOSED ? make_mapping(patients, files) : 0;
    if (!err)
        err = settle_identity(patients, files);
    /* File 0 last, so that the container does not open before it is whole. */
    for (int file = files - 1; !err && file >= 0; file--)
        if (patients[file].condition != CLOSED) {
            repair->repaired++;
            err = repair->dry_run ? 0 : mend(&patients[file]);
        }
    return err ? err : report(repair, patients);
}

int repair_container(struct repair *repair)
{
    struct patient *patients = NULL;
    size_t room = 0;
    int examined = 0, files = 1, err = 0;
    for (; !err && examined < files; examined++) {
        err = grow(&patients, &room, examined + 1, sizeof *patients);
        if (err)
            break;
        patients[examined] = (struct patient){0};
        err = examined ? examine_sibling(repair->name, patients, examined)
                       : examine(patients, repair->name);
        files = patients->index.header.files;
        if (!err && file_number(&patients->index.header))
            err =
                fail_in(repair->name, EINVAL, "this is a later file; repair the container's first");
    }
    if (!err)
        err = treat(repair, patients, files);
    for (int file = 0; file < examined; file++)
        discharge(&patients[file]);
    free(patients);
    return err;
}
