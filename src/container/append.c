/* Reopening a closed container for writing.
 *
 * New data overwrites the old tables, so first every stream puts what they say of it into a
 * progress record, beyond the end of the file. Only then is the file marked as open. From there on
 * an append is an ordinary write that has been flushed once. */
#include "container/protocol.h"

#include "container/store.h"
#include "fileset/replace.h"
#include "os/process.h"
#include "stream/progress.h"

int append_find(struct plan *plan, int err, bool *exists)
{
    struct owned_file *head = plan->loaded.files;
    *exists = err != -ENOENT && !(err == -E_DAMAGED && path_is_empty(head->location.home));
    if (*exists || !head->location.home)
        return err;
    /* The file keeps its location, as a router may be asked only once. */
    unload_closed(&head->part, &head->index);
    head->id = original(0);
    error_forget();
    return 0;
}

int append_check(struct plan *plan)
{
    const struct index *index = plan->head;
    int tasks = index->mapping ? index->tasks : index->header.slots;
    if (file_number(&index->header))
        return refuse("this is a later file of a container; append to its first");
    if (plan->nclaims != tasks)
        return refuse("the container has %d streams, so %d tasks cannot append to it", tasks,
                      plan->nclaims);
    if (mode_insists(&plan->container->mode, WORD_KEYVAL) && !header_is_keyval(&index->header))
        return refuse("key-value records cannot be appended to plain streams");
    int err = check_each_task_once(plan);
    if (!err)
        err = new_identity(&plan->mark, &plan->created);
    plan->mark |= MARK_OPEN | MARK_APPENDING | (index->labels ? MARK_RELABELLED : 0);
    return err;
}

/* The append changes the identity, and with it the one thing by which a pending file is found. */
static int reopen_for_writing(const struct container *container, struct owned_file *file)
{
    struct part loaded = file->part;
    size_t length = strlen(loaded.path);
    int err = 0;
    if (ends_with(loaded.path, PENDING) && !ends_with(file->location.home, PENDING)) {
        loaded.path[length - strlen(PENDING)] = 0;
        err = complete_replacement(loaded.path, loaded.identity, 0);
    }
    err = first_error(err, part_prepare(&file->part, loaded.path, READ_WRITE));
    part_expect(&file->part, loaded.identity);
    file->part.shares_pages = shares_pages(container, &file->index);
    part_free(&loaded);
    return err ? err : part_reopen(&file->part);
}

int append_adopt(struct container *container, struct owned_file *file, const struct file_plan *plan)
{
    struct index *index = &file->index;
    int err = reopen_for_writing(container, file);
    /* Another appender may have come and gone since the file was loaded. */
    if (!err && !file->id.number && !(err = lock_take(&container->lock, &file->part)))
        err = part_check(&file->part);
    if (!err)
        err = part_size(&file->part, &file->old_size);

    container->generation = max64(container->generation, index->stamp.generation);
    file->had_trailer = index->has_trailer;
    index->has_trailer = index->has_checksums = !container->mode.nochecksum || plan->identity;
    index->repaired = false;
    index->stamp = (struct stamp){.identity = plan->mark & IDENTITY_MASK, .created = plan->created};
    header_set_open(&index->header, plan->mark);
    return err ? err : owned_rest(container, file);
}

static int secure_file(struct container *container, struct file *file)
{
    struct channel *channel = &file->channel;
    bool durable = channel->durable;
    int err = 0;
    channel->durable = false; /* one sync will do for all */
    for_each_stream_in (stream, file) {
        stream_go_to_end(stream);
        if (!err && stream->request && !stream->capacity)
            err = refuse("task %d has a chunk size of 0 in this container, so nothing can be "
                         "appended to its stream",
                         stream->task);
        if (!err && !(err = container_select(container, stream)))
            err = progress_flush(stream, file->old_size);
    }
    channel->durable = durable;
    return err || !durable ? err : part_sync(&channel->part);
}

int append_secure(struct container *container)
{
    int err = 0;
    for (int i = 0; !err && i < container->nfiles; i++)
        err = secure_file(container, &container->files[i]);
    return err;
}

int append_begin(struct container *container, int err)
{
    err = team_agree(container->team, err);
    for (int i = 0; !err && i < container->nled; i++) {
        struct owned_file *file = &container->owned[i];
        err = part_reopen(&file->part);
        if (!err)
            err = store_closing_fields(&file->part, &file->index, !file->had_trailer,
                                       container->mode.sync);
        part_expect(&file->part, file->index.stamp.identity);
        if (!err)
            err = owned_rest(container, file);
    }
    for (struct file *file = container->files; !err && file < container->files + container->nfiles;
         file++)
        part_expect(&file->channel.part, file->channel.mark & IDENTITY_MASK);
    return err;
}
