/* What one member does with an open container on its own. */
#include "container/container.h"

#include "array/catalog.h"
#include "container/handles.h"
#include "container/protocol.h"
#include "stream/log.h"

void container_init(struct container *container, enum kind kind, struct team *team)
{
    static struct channel idle; /* its window never opens */
    *container = (struct container){
        .channel = &idle, .sid = -1, .kind = kind, .team = team, .turn = {-1, -1}};
}

void container_clear(struct container *container)
{
    for (int i = 0; i < container->nstreams; i++)
        stream_free(&container->streams[i]);
    for (int i = 0; i < container->nfiles; i++) {
        channel_free(&container->files[i].channel);
        free(container->files[i].name);
    }
    for (int i = 0; i < container->nleads + container->ncopies; i++)
        lead_free(lead_or_copy(container, i));
    free(container->streams);
    free(container->files);
    free(container->leads);
    catalog_free(container->catalog);
    free(container->copies);
    buffer_free(&container->copy_names);
    free(container->name);
    free(container->mapping);
    free(container->senders);
    free(container->relay_buffer);
    free(container->answers.locations);
    free(container->answers.cursors);
    if (container->sid >= 0)
        handle_release(container->sid);
}

void container_free(struct container *container)
{
    container_clear(container);
    free(container->team);
    free(container);
}

void container_list_streams(struct container *container)
{
    for (int i = 0; i < container->nfiles; i++)
        container->files[i].first_stream = -1;
    for (int i = container->nstreams - 1; i >= 0; i--) {
        struct file *file = file_of(&container->streams[i]);
        container->streams[i].next_in_file = file->first_stream;
        file->first_stream = i;
    }
}

static int has_task(const void *task, const void *stream)
{
    return compare64(*(const int *)task, ((const struct stream *)stream)->task);
}

struct stream *container_find(const struct container *container, int task)
{
    if (task >= 0 && task < container->nstreams && container->streams[task].task == task)
        return &container->streams[task];
    return bsearch(&task, container->streams, container->nstreams, sizeof(struct stream), has_task);
}

static int has_number(const void *number, const void *lead)
{
    return compare64(*(const int *)number, ((const struct lead *)lead)->number);
}

struct lead *container_find_lead(const struct container *container, int number)
{
    if (!container->nleads)
        return NULL;
    return bsearch(&number, container->leads, container->nleads, sizeof(struct lead), has_number);
}

int container_select(struct container *container, struct stream *stream)
{
    struct stream *left = container->current;
    struct channel *channel = stream->channel;
    int err = 0;
    if (channel != container->channel) {
        if (part_reopen(&channel->part))
            return REFUSED; /* nothing is lost */
        err = channel_notice(channel, channel->loan.position);
        if (err)
            return err;
        if (left && file_of(left) - container->files >= BUSY_FILES && !left->channel->loan.active &&
            !left->channel->loan.own)
            err = channel_rest(left->channel);
    }
    container->current = stream;
    container->channel = channel;
    if (container->mode.writes && !stream->unflushed) {
        stream->unflushed = true;
        stream->next_unflushed = container->unflushed;
        container->unflushed = stream;
    }
    return err;
}

int container_flush(struct container *container)
{
    struct stream *current = container->current;
    int err = 0;
    while (!err && container->unflushed) {
        struct stream *stream = container->unflushed;
        struct channel *channel = stream->channel;
        err = container_select(container, stream);
        /* Until it is closed, a staged container is nothing that could be repaired. */
        if (!err)
            err = mode_stages(&container->mode) ? channel_flush(channel) : log_flush(stream, 0);
        /* The program may now go to the descriptor, and would leave no trace there. */
        channel->suspect |= channel->loan.active && channel->has_sums;
        container->unflushed = stream->next_unflushed;
        stream->unflushed = false;
    }
    return first_error(err, container_select(container, current));
}

int container_lend(struct container *container)
{
    struct channel *channel = container->channel;
    if (channel->loan.active)
        return 0;
    int err = channel_flush(channel);
    if (!err && container->mode.posix)
        loan_descriptor(&channel->loan);
    else if (!err && loan_file(&channel->loan, &channel->part))
        err = REFUSED; /* nothing is lost */
    for_each_stream_in (stream, container, file_of(container->current))
        err = err ? err : log_lent(stream);
    return err ? err : stream_present(container->current);
}

int container_blame(struct container *container, int err)
{
    if (err && err != REFUSED && !container->fault.code) {
        container->fault = *error_pending();
        container->fault.code = err;
    }
    return err;
}

int container_write(struct container *container, const void *data, int64_t size)
{
    int err = container->mode.continuous ? 0 : stream_make_room(container->current, size);
    return err ? err : stream_write(container->current, data, size);
}
