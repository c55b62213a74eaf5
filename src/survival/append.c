/* Reopening a closed container for writing. */
#include "survival/append.h"

#include "container/store.h"
#include "stream/progress.h"
#include "survival/atomic.h"

int append_find(struct plan *plan, bool *exists)
{
    int err = lead_load_head(plan->container, &plan->head);
    *exists = err != -ENOENT && !(err == -EBADMSG && path_is_empty(plan->head.path));
    if (*exists)
        return err;
    /* The head keeps its name, as a router may be asked only once. */
    part_free(&plan->head.part);
    index_free(&plan->head.index);
    plan->head.number = 0;
    error_forget();
    return 0;
}

int append_check(struct plan *plan)
{
    const struct index *index = &plan->head.index;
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

int append_adopt(const struct container *container, struct lead *lead, const struct brief *brief)
{
    struct index *index = &lead->index;
    int err = 0;
    if (strcmp(lead->path, lead->name) != 0) {
        free(lead->path);
        err = first_error(print_new(&lead->path, "%s", lead->name),
                          atomic_roll_forward(lead->name, index->identity));
    }
    part_free(&lead->part);
    if (!err)
        err = part_open(&lead->part, lead->home ? lead->home : lead->path, READ_WRITE);
    if (!err)
        err = part_size(&lead->part, &lead->old_size);

    lead->had_trailer = index->has_trailer;
    index->has_trailer = index->has_checksums = !container->mode.nochecksum || brief->identity;
    index->identity = brief->mark & IDENTITY_MASK;
    index->created = brief->created;
    index->header.flag2 = brief->mark;
    index->header.blocks = 0;
    index->header.table_at = 0;
    return err ? err : lead_rest(container, lead);
}

static int secure_file(struct container *container, struct file *file)
{
    struct channel *channel = &file->channel;
    bool durable = channel->durable;
    int err = 0;
    channel->durable = false; /* one sync will do for all */
    for_each_stream_in (stream, container, file) {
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
    for (int i = 0; !err && i < container->nleads; i++) {
        struct lead *lead = &container->leads[i];
        err = part_reopen(&lead->part);
        if (!err)
            err = store_closing_fields(&lead->part, &lead->index, !lead->had_trailer,
                                       container->mode.sync);
        if (!err)
            err = lead_rest(container, lead);
    }
    return err;
}
