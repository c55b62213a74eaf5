/* Laying a container out anew before anything is written: the open again, from the headers on. */
#include "container/protocol.h"

struct new_request {
    int64_t slot, request;
};

static int rearrange(struct container *container, const struct messages *requests)
{
    struct owned_file *file = container->owned;
    for_each_message (message, requests) {
        struct reader text = message_body(message);
        struct new_request new;
        take(&text, &new, sizeof new);
        file->claims[new.slot].request = new.request;
    }
    /* Packing starts from the size of the first group so far. */
    int group_size = 1;
    while (file->roles && group_size < file->nclaims && file->roles[group_size] == SENDS)
        group_size++;
    return arrange_slots(container, file, group_size);
}

int container_reinit(struct container *container, int err, int64_t request)
{
    struct stream *stream = container->current;
    if (!err && request < 0)
        err = refuse("task %d asks for a chunk size of %" PRId64, stream->task, request);
    if (!err && (stream->chunk || stream_fill(stream) || container->overview.exists))
        err = refuse("task %d cannot change its chunk size once it has written", stream->task);

    struct messages messages = {0};
    put(message_to(&messages, file_of(stream)->leader),
        &(struct new_request){stream->slot, request}, sizeof(struct new_request));
    err = team_exchange(container->team, err, &messages, NULL);
    if (!err && container->nled)
        err = rearrange(container, &messages);
    messages_free(&messages);

    err = share_extents(container, begin_files(container, err));
    if (!err)
        err = channel_reach(stream->channel, stream->start + stream->capacity);
    /* A collector that merges must keep room for its senders. */
    if (!err && !(container->mode.merge && container->senders))
        stream->limit = request;
    return team_agree(container->team, err);
}
