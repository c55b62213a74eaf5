/* What one member does with an open container on its own. */
#include "container/container.h"

#include "container/handles.h"
#include "stream/progress.h"
#include "stream/sums.h"

void container_init(struct container *container, enum kind kind, struct team *team)
{
    static struct channel idle; /* its window never opens */
    *container = (struct container){.channel = &idle,
                                    .sid = -1,
                                    .forks = process_forks,
                                    .kind = kind,
                                    .team = team,
                                    .turn = {-1, -1}};
    stats_resume(&container->stats);
}

void container_clear(struct container *container)
{
    for (int i = 0; i < container->nstreams; i++)
        stream_free(&container->streams[i]);
    for (int i = 0; i < container->nfiles; i++) {
        channel_free(&container->files[i].channel);
        part_free(&container->files[i].target);
        free(container->files[i].name);
    }
    for (int i = 0; i < container->nowned; i++)
        owned_free(&container->owned[i]);
    free(container->streams);
    free(container->files);
    free(container->owned);
    if (container->attachment)
        container->free_attachment(container->attachment);
    buffer_free(&container->redundancy_state);
    lock_forget(&container->lock);
    fileset_free(&container->fileset);
    free(container->mapping);
    free(container->senders);
    free(container->relay_buffer);
    free(container->answers.locations);
    free(container->answers.cursors);
    buffer_free(&container->answers.buddy_names);
    if (container->answers.empty)
        (void)fclose(container->answers.empty); /* it lies in memory, and was only read */
    if (container->sid >= 0)
        handle_release(container->sid);
}

void container_free(struct container *container)
{
    container_clear(container);
    if (!container->borrows_team)
        free(container->team);
    free(container);
}

void container_list_streams(struct container *container)
{
    for (int i = 0; i < container->nfiles; i++)
        container->files[i].first_stream = NULL;
    for (int i = container->nstreams - 1; i >= 0; i--) {
        struct file *file = file_of(&container->streams[i]);
        container->streams[i].next_in_file = file->first_stream;
        file->first_stream = &container->streams[i];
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

int check_untouched(struct channel *channel)
{
    int64_t left_at = channel->exported.position;
    int err = channel_notice(channel);
    if (err || !channel_writes(channel) || channel->exported.position <= left_at)
        return err;
    return fail_in(channel->part.path, EBADF,
                   "the program wrote to this file while the current task was in another; "
                   "after a seek, use the FILE that sion_seek_fp or sion_get_fp gives");
}

int container_select(struct container *container, struct stream *stream)
{
    struct stream *left = container->current;
    struct channel *channel = stream->channel;
    int err = 0;
    if (channel != container->channel) {
        if (!file_of(stream)->out_of_reach && part_reopen(&channel->part))
            return REFUSED; /* nothing is lost */
        err = check_untouched(channel);
        if (err)
            return err;
        if (left && file_of(left) - container->files >= BUSY_FILES &&
            !left->channel->exported.active && !left->channel->exported.own)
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
        if (!err && channel->exported.was_used && sums_doubt_inherited(stream))
            err = progress_rewrite(stream);
        if (!err)
            err = progress_flush(stream, 0);
        container->unflushed = stream->next_unflushed;
        stream->unflushed = false;
    }
    return first_error(err, container_select(container, current));
}

int container_expose(struct container *container, struct file *file)
{
    struct channel *channel = &file->channel;
    struct stream *current = container->current;
    if (channel->exposed || !container->mode.writes)
        return 0;
    int err = container_select(container, file->first_stream);
    if (!err)
        err = channel_flush(channel);
    channel->exposed = !err;
    for_each_stream_in (stream, file) {
        mirror_free(&stream->mirror);
        if (!err)
            err = sums_expose(stream);
        if (!err && stream_end(stream) > stream->inherited)
            err = progress_rewrite(stream);
    }
    return first_error(err, container_select(container, current));
}

int container_export(struct container *container)
{
    struct channel *channel = container->channel;
    if (channel->exported.active || container->current->out_of_reach)
        return stream_check_in_reach(container->current);
    if (container->room_spans_chunks)
        return refuse("the room that task %d has asked for spans several of the container's chunks "
                      "of %" PRId64 " bytes, so only sion_fwrite can fill it",
                      container->current->task, container->current->capacity);
    int err = container_expose(container, file_of(container->current));
    if (!err)
        err = channel_flush(channel);
    if (err)
        return err;
    if ((container->mode.posix ? export_descriptor : export_file)(&channel->exported,
                                                                  &channel->part))
        return REFUSED; /* nothing is lost */
    return stream_present(container->current);
}

int container_notice_closed(struct container *container)
{
    bool elsewhere = false;
    int err = 0;
    for (int i = 0; i < container->nfiles; i++) {
        struct channel *channel = &container->files[i].channel;
        if (channel != container->channel && exported_is_gone(&channel->exported)) {
            elsewhere = true;
            err = first_error(err, exported_was_closed(&channel->exported, &channel->part));
        }
    }
    if (elsewhere && !exported_is_gone(&container->channel->exported))
        return err;
    return first_error(err, stream_settle_closed(container->current));
}

int container_blame(struct container *container, int err)
{
    /* A series must know of a stream that was out of reach, so as to fetch it. */
    bool is_refusal = err == REFUSED || (err == -E_OUT_OF_REACH && !container->series_fault);
    if (err && !is_refusal && !container->fault.code) {
        container->fault = *error_pending();
        container->fault.code = err;
    }
    return err;
}

/* Where the program has not chosen the chunks, a write may span them. An append keeps the
 * container's, which may be smaller than it has asked for.  */
static bool may_span_chunks(const struct container *container, int64_t size)
{
    const struct stream *stream = container->current;
    const struct mode *mode = &container->mode;
    return size > stream->capacity &&
           (mode->any_size ? mode->continuous : mode->appends && size <= stream->request);
}

int container_make_room(struct container *container, int64_t size)
{
    /* The program's own writes cannot go on in the next chunk. */
    container->room_spans_chunks =
        may_span_chunks(container, size) && !container->channel->exported.active;
    return container->room_spans_chunks ? 0 : stream_make_room(container->current, size);
}

int container_begin_write(struct container *container, int64_t size)
{
    struct stream *stream = container->current;
    int err = size ? stream_choose_framing(stream, PLAIN) : 0;
    container->room_spans_chunks = false;
    if (!err && !container->mode.continuous && !may_span_chunks(container, size))
        err = stream_make_room(stream, size);
    return err;
}

int container_write(struct container *container, const void *data, int64_t size)
{
    int err = container_begin_write(container, size);
    return err ? err : stream_write(container->current, data, size);
}
