/* The close, as every member runs it. A file gets its tables only once every task has got its data
 * to the system, so a container that lost bytes is left unclosed and cannot pass for a whole one.
 */
#include "container/protocol.h"

#include "stream/progress.h"
#include "stream/sums.h"
#include "survival/atomic.h"
#include "survival/buddy.h"
#include "survival/stage.h"

static int finish_sums(struct container *container, struct file *file)
{
    int err = 0;
    for_each_stream_in (stream, container, file)
        if (!err && sums_need_file(stream) && !(err = part_reopen(&file->channel.part)))
            err = sums_finish(stream);
    return err;
}

static int end_export(const struct container *container, struct channel *channel, int err)
{
    if (!err && channel != container->channel)
        err = check_untouched(channel);
    err = first_error(err, background_drain(&channel->background, &channel->part));
    return first_error(err, exported_end(&channel->exported, &channel->part));
}

static int finish_file(struct container *container, struct file *file, int err)
{
    struct channel *channel = &file->channel;
    if (!err && container->mode.writes) {
        err = channel_flush(channel);
        if (!err)
            err = finish_sums(container, file);
        if (!err && mode_stages(&container->mode))
            err = local_seal(container, file);
        if (!err && container->mode.sync && !(err = part_reopen(&channel->part)))
            err = part_sync(&channel->part);
    }
    return first_error(err, channel_close(channel));
}

static void report_streams(const struct container *container, struct messages *messages)
{
    for (int i = 0; i < container->nfiles; i++) {
        const struct file *file = &container->files[i];
        struct buffer *text = message_to(messages, file->leader);
        put32(text, file->number);
        for_each_stream_in (stream, container, file) {
            struct progress_place record =
                stream->progress ? stream->progress->place : (struct progress_place){0};
            put32(text, stream->slot);
            put(text, &record, sizeof record);
            contents_put(text, &stream->contents);
            contents_free(&stream->contents);
        }
    }
}

static int take_report(const struct container *container, const struct message *message)
{
    struct reader text = message_body(message);
    struct lead *lead = container_find_lead(container, take32(&text));
    int err = 0;
    while (!err && text.left) {
        int slot = take32(&text);
        struct progress_place record;
        take(&text, &record, sizeof record);
        err = contents_take(&text, &lead->index.slots[slot].contents);
        if (!err && record.size && !lead->records)
            err = ALLOCATE(lead->records, lead->index.header.slots);
        if (!err && record.size)
            lead->records[slot] = record;
    }
    return err;
}

static int close_files(struct container *container, int err)
{
    struct messages messages = {0};
    if (!err)
        report_streams(container, &messages);
    err = team_exchange(container->team, err, &messages, NULL);
    for_each_message(message, &messages) if (!err) err = take_report(container, message);
    messages_free(&messages);

    for (int i = 0; !err && i < container->nleads; i++)
        err = lead_close(container, &container->leads[i]);
    if (container->mode.buddy)
        err = buddy_copy(container, err);
    return container->mode.atomic && !mode_stages(&container->mode) ? atomic_end(container, err)
                                                                    : err;
}

void container_abandon(struct container *container)
{
    for (int i = 0; i < container->nleads; i++)
        lead_discard(container, &container->leads[i]);
    if (mode_stages(&container->mode))
        stage_cancel(container);
    /* Nobody returns, and looks for the files, before they are gone. */
    (void)team_agree(container->team, error_pending()->code);
}

int container_close(struct container *container, int err)
{
    for (int i = 0; i < container->nfiles; i++)
        err = end_export(container, &container->files[i].channel, err);
    if (uses_backlogs(container))
        err = container_collect_backlogs(container, err);
    for (int i = 0; i < container->nfiles; i++)
        err = finish_file(container, &container->files[i], err);
    if (container->mode.writes)
        err = close_files(container, err);
    err = team_agree(container->team, err);
    if (mode_stages(&container->mode) && err)
        container_abandon(container);
    else if (mode_stages(&container->mode))
        stage_start(container);
    return first_error(err, team_release(container->team));
}
