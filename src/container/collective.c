/* Writing through a collector, on a packed handle.
 *
 * Ordinarily a sender keeps its own cursor and checksums, and holds its bytes back in memory. At
 * the close its collector writes them, together with those of its other senders. So no write ever
 * waits for another task, and many small records reach the file as a few large writes. A sender
 * that has much data, or that flushes, writes for itself.
 *
 * In merge mode the bytes become the collector's, so each call brings them there at once. */
#include "container/container.h"

/* Data from another process is filled in as writes of one file system block each. */
static int merge(struct container *container, const struct relayed_write *write, int64_t done,
                 const char *bytes, int64_t size, int64_t unit)
{
    int err = 0;
    for (int64_t end = done + size, step; !err && done < end; done += step, bytes += step) {
        if (done % unit == 0 && !container->mode.continuous)
            err = stream_make_room(container->current, min64(unit, write->size - done));
        step = min64(end - done, unit - done % unit);
        if (!err)
            err = stream_write(container->current, bytes, step);
    }
    return err;
}

static int store(const struct relay *relay, const struct relayed_write *write, int64_t done,
                 const void *bytes, int64_t size, enum sender sender)
{
    struct container *container = relay->context;
    int err = container->fault.code;
    if (err)
        return err;
    /* The collector's own refusal, if it has one, waits while it serves the others. */
    bool has_own = error_pending()->code;
    struct error own;
    if (has_own)
        own = error_take();

    if (container->mode.merge)
        err = merge(container, write, done, bytes, size,
                    sender == OTHER_PROCESS ? relay->fsblksize : write->size);
    else
        err = channel_write(container->channel, bytes, size, write->at + done);
    if (done || sender == A_CALLBACK)
        err = as_loss(err);
    container_blame(container, err);

    error_forget();
    if (has_own)
        error_restore(&own);
    return err;
}

static int relay_write(struct container *container, int err, struct relayed_write write)
{
    struct team *team = container->team;
    struct relay relay = {.group = container->group,
                          .senders = container->senders,
                          .writes = &write,
                          .buffer = container->relay_buffer,
                          .sid = container->sid,
                          .context = container,
                          .fsblksize = file_of(container->current)->fsblksize,
                          .store = store};
    team->ops->relay(team, &relay);
    if (write.err == REFUSED)
        err = refuse("%" PRId64 " bytes do not fit the chunk size of the collector, task %d",
                     write.size, container->group.collector);
    else if (write.err)
        err = container_blame(container, fail(EIO, "the collector, task %d, could not write: %s",
                                              container->group.collector, error_name(write.err)));
    return container->fault.code ? error_adopt(&container->fault) : err;
}

int container_merge(struct container *container, int err, const void *data, int64_t size)
{
    bool collects = container->group.collector == container->team->rank;
    if (!err && size)
        err = collects ? container_write(container, data, size)
                       : stream_choose_framing(container->current, PLAIN);
    container_blame(container, err);
    return relay_write(container, err,
                       (struct relayed_write){.data = data, .size = err || collects ? 0 : size});
}

/* Each round takes one extent from every sender: as a rule, their chunks of one block. */
int container_collect_backlogs(struct container *container, int err)
{
    struct channel *channel = container->channel;
    const struct backlog *backlog = &channel->backlog;
    if (!err && channel->defers)
        err = channel_push(channel);
    int64_t rounds = (int64_t)backlog->extents.count;
    err = team_exchange(container->team, err, NULL, &rounds);

    const char *bytes = backlog->bytes.data;
    for (size_t i = 0, end = err ? 0 : rounds; i < end; i++) {
        struct extent extent =
            i < backlog->extents.count ? backlog->extents.items[i] : (struct extent){0};
        err = relay_write(container, err, (struct relayed_write){bytes, extent.at, extent.size, 0});
        bytes = extent.size ? bytes + extent.size : bytes;
    }
    backlog_free(&channel->backlog);
    return err;
}
