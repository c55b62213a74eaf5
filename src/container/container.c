/* What one member does with an open container on its own. */
#include "container/container.h"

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
    for (struct file *file = container->files; file < container->files + container->nfiles;
         file++) {
        channel_free(&file->channel);
        free(file->name);
    }
    for (int i = 0; i < container->nleads + container->ncopies; i++)
        lead_free(lead_or_copy(container, i));
    free(container->streams);
    free(container->files);
    free(container->leads);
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

static int copy_file(struct file *copy, const struct file *file, bool busy)
{
    *copy = *file;
    copy->name = NULL;
    copy->channel = (struct channel){.big_endian = file->channel.big_endian};
    int err = part_open_again(&copy->channel.part, &file->channel.part);
    return err || busy ? err : channel_rest(&copy->channel);
}

static int copy_streams(struct container *copy, const struct container *container)
{
    int err = ALLOCATE(copy->files, container->nfiles);
    if (!err)
        err = ALLOCATE(copy->streams, container->nstreams);
    for (int i = 0; !err && i < container->nfiles; i++)
        err = copy_file(&copy->files[copy->nfiles++], &container->files[i], i < BUSY_FILES);
    for (int i = 0; !err && i < container->nstreams; i++) {
        const struct stream *stream = &container->streams[i];
        struct file *file = &copy->files[file_of(stream) - container->files];
        err = stream_copy(&copy->streams[copy->nstreams++], stream, &file->channel);
    }
    if (!err && container->current)
        err = container_select(copy, &copy->streams[container->current - container->streams]);
    return err;
}

int container_duplicate(const struct container *container, struct container **result)
{
    struct container *copy;
    int err = ALLOCATE(copy, 1);
    if (err)
        return err;
    container_init(copy, container->kind, NULL);
    copy->duplicate = true;
    copy->mode = container->mode;
    copy->outline = container->outline;
    err = ALLOCATE(copy->team, 1);
    if (!err) {
        *copy->team = *container->team; /* only to number its messages */
        copy->team->ops = solo_team().ops;
        err = print_new(&copy->name, "%s", container->name);
    }
    if (!err)
        err = copy_streams(copy, container);
    if (!err)
        err = handle_reserve(&copy->sid);
    if (err)
        container_free(copy);
    else
        *result = copy;
    return err;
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
    return bsearch(&number, container->leads, container->nleads, sizeof(struct lead), has_number);
}

int container_select(struct container *container, struct stream *stream)
{
    struct stream *left = container->current;
    struct channel *channel = stream->channel;
    int err = 0;
    if (channel != container->channel) {
        err = part_reopen(&channel->part);
        if (!err)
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
        if (!err)
            err = log_flush(stream, 0);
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
    else if (!err)
        err = loan_file(&channel->loan, &channel->part);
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
