/* Closing files whose writer died. Each gets tables made from its progress records. They go behind
 * everything that the file holds. All files are examined before any is changed. */
#include "repair/repair.h"

#include "container/store.h"
#include "fileset/hold.h"
#include "os/process.h"
#include "repair/examine.h"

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
            return fail_in(files[place.file].part.path, E_FOREIGN, "it lacks task %d", task);
        if (repair->saved)
            repair->saved(repair->context, task,
                          contents_length(&index->slots[place.slot].contents));
    }
    return 0;
}

static int check_writer_is_dead(const struct repair *repair, const struct examined *files,
                                int count)
{
    bool are_closed = true, has_identity = true;
    for (const struct examined *file = files; file < files + count; file++) {
        are_closed &= file->condition == FULLY_CLOSED;
        /* Our own close without a trailer gives up the identity, but only once it has the tables.
         */
        has_identity &= file->condition != UNCLOSED || identity_of(file);
    }
    if (are_closed || repair->words.repair.dry_run || repair->words.repair.force)
        return 0;
    const char *doubt = doubt_about_writer(&repair->lock, files->part.path, has_identity);
    return doubt ? fail_in(files->part.path, ENOLCK,
                           "nothing shows that its writer is dead (%s); "
                           "once you are sure, run sionrepair --force",
                           doubt)
                 : 0;
}

static int close_all(struct repair *repair, struct examined *files, int count)
{
    /* A file without an identity may be SIONlib's, whose writers take no lock. */
    for (const struct examined *file = files; repair->is_unasked && file < files + count; file++)
        if (file->condition != FULLY_CLOSED && !identity_of(file))
            return fail_in(file->part.path, E_UNCLOSED, "nothing shows that its writer is dead");
    int err = check_writer_is_dead(repair, files, count);
    if (!err)
        err = settle_stamp(files, count);
    /* File 0 last, so that the container does not open before it is whole. */
    for (int file = count - 1; !err && file >= 0; file--) {
        if (files[file].condition == FULLY_CLOSED)
            continue;
        repair->repaired++;
        if (!repair->words.repair.dry_run)
            err = close_file(&files[file]);
    }
    return err ? err : report(repair, files);
}

int repair_unclosed(struct repair *repair)
{
    struct examined *files;
    int count, err = examine_all(&repair->fileset, &files, &count);
    if (!err)
        err = close_all(repair, files, count);
    examined_free(files, count);
    return err;
}
