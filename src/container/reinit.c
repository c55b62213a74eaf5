/* Laying a container out anew before anything is written: the open again, from the seats on. */
#include "container/protocol.h"

static int rearrange(struct container *container, const struct messages *requests)
{
    struct lead *lead = container->leads;
    for_each_message(message, requests)
    {
        struct reader text = message_body(message);
        int slot = take32(&text);
        lead->claims[slot].request = take64(&text);
    }
    /* Packing starts from the size of the first group so far. */
    int group_size = 1;
    while (lead->roles && group_size < lead->nclaims && lead->roles[group_size] == SENDS)
        group_size++;
    return lead_arrange(container, lead, group_size);
}

int container_reinit(struct container *container, int err, int64_t request)
{
    struct stream *stream = container->current;
    if (!err && request < 0)
        err = refuse("task %d asks for a chunk size of %" PRId64, stream->task, request);
    if (!err && (stream->chunk || stream_fill(stream) || container->overview.exists))
        err = refuse("task %d cannot change its chunk size once it has written", stream->task);

    struct messages messages = {0};
    struct buffer *text = message_to(&messages, file_of(stream)->leader);
    put32(text, stream->slot);
    put64(text, request);
    err = team_exchange(container->team, err, &messages, NULL);
    if (!err && container->nleads)
        err = rearrange(container, &messages);
    messages_free(&messages);

    err = seat_members(container, err);
    err = begin_files(container, err);
    /* A collector that merges must keep room for its senders. */
    if (!err && !(container->mode.merge && container->senders))
        stream->limit = request;
    return team_agree(container->team, err);
}
