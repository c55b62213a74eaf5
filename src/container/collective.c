/* Collective writes on a packed handle. A sender keeps its own books, cursor and checksums
 * included, and only its bytes go through the collector. In merge mode they become the
 * collector's instead. */
#include "container/container.h"

#include "container/handles.h"

/* Data from another process is filled in as writes of one file system block each. */
static int merge(struct container *container, const struct parcel *parcel, int64_t done,
                 const char *bytes, int64_t size, int64_t unit)
{
    int err = 0;
    for (int64_t end = done + size, step; !err && done < end; done += step, bytes += step) {
        if (done % unit == 0 && !container->mode.continuous)
            err = stream_make_room(container->current, min64(unit, parcel->size - done));
        step = min64(end - done, unit - done % unit);
        if (!err)
            err = stream_write(container->current, bytes, step);
    }
    return err;
}

static int store(const struct relay *relay, const struct parcel *parcel, int64_t done,
                 const void *bytes, int64_t size, enum sender sender)
{
    struct container *container = handle_find(relay->sid);
    int err = container->fault.code;
    if (err)
        return err;
    /* The collector's own refusal, if it has one, waits while it serves the others. */
    bool has_own = error_pending()->code;
    struct error own;
    if (has_own)
        own = error_take();

    if (container->mode.merge)
        err = merge(container, parcel, done, bytes, size,
                    sender == OTHER_PROCESS ? relay->fsblksize : parcel->size);
    else
        err = part_write(&container->channel->part, bytes, size, parcel->at + done);
    if (err == REFUSED && (done || sender == A_CALLBACK))
        err = -EFBIG; /* bytes are lost */
    container_blame(container, err);

    error_forget();
    if (has_own)
        error_restore(&own);
    return err;
}

/* Books as much as fits one chunk, for the collector, and writes any rest directly. */
static int pack_parcel(struct container *container, const char *data, int64_t size,
                       struct parcel *parcel)
{
    struct stream *stream = container->current;
    if (container->mode.merge) {
        *parcel = (struct parcel){.data = data, .size = size};
        return 0;
    }
    int err = stream_make_room(stream, container->mode.continuous ? 1 : size);
    if (err)
        return err;
    *parcel = (struct parcel){.data = data,
                              .at = stream_position(stream),
                              .size = min64(size, stream->limit - stream->offset)};
    err = stream_advance(stream, data, parcel->size);
    return err ? err : stream_write(stream, data + parcel->size, size - parcel->size);
}

int container_write_together(struct container *container, int err, const void *data, int64_t size)
{
    struct team *team = container->team;
    struct parcel parcel = {.data = data};
    bool collects = container->group.collector == team->rank;
    if (!err && size && collects)
        err = container_write(container, data, size);
    else if (!err && size)
        err = pack_parcel(container, data, size, &parcel);
    container_blame(container, err);

    struct relay relay = {.group = container->group,
                          .senders = container->senders,
                          .parcels = &parcel,
                          .buffer = container->relay_buffer,
                          .sid = container->sid,
                          .fsblksize = file_of(container->current)->fsblksize,
                          .store = store};
    team->ops->relay(team, &relay);
    /* The next sion_fwrite must be seen, as it ends the relaying. */
    channel_drop_window(container->channel);

    if (parcel.err == REFUSED)
        err = refuse("%" PRId64 " bytes do not fit the chunk size of the collector, task %d", size,
                     container->group.collector);
    else if (parcel.err)
        err = container_blame(container, fail(EIO, "the collector, task %d, could not write: %s",
                                              container->group.collector, strerror(-parcel.err)));
    return container->fault.code ? error_adopt(&container->fault) : err;
}
