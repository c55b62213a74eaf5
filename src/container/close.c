/* The close, as every member runs it. A file gets its tables only once every task has got its data
 * to the system, so a container that lost bytes is left unclosed and cannot pass for a whole one.
 */
#include "container/protocol.h"

#include "stream/progress.h"
#include "stream/sums.h"

/* What a member tells a leader of one stream. Its contents follow. */
struct stream_report {
    struct progress_place progress;
    int32_t file, slot;
};

static int finish_sums(struct file *file)
{
    int err = 0;
    for_each_stream_in (stream, file)
        if (!err && sums_need_file(stream) && !(err = part_reopen(&file->channel.part)))
            err = sums_finish(stream);
    return err;
}

static int end_export(const struct container *container, struct channel *channel, int err)
{
    if (!err && channel != container->channel)
        err = check_untouched(channel);
    err = first_error(err, async_drain(&channel->async, &channel->part));
    return first_error(err, exported_end(&channel->exported, &channel->part));
}

int container_end_exports(struct container *container, int err)
{
    for (int i = 0; i < container->nfiles; i++)
        err = end_export(container, &container->files[i].channel, err);
    return err;
}

static int finish_data(struct container *container, struct file *file, int err)
{
    struct channel *channel = &file->channel;
    if (!err && container->mode.writes) {
        err = channel_flush(channel);
        if (!err)
            err = finish_sums(file);
        if (!err && container->commit->seal)
            err = container->commit->seal(container, file);
        if (!err && container->mode.sync && !(err = part_reopen(&channel->part)))
            err = part_sync(&channel->part);
    }
    return first_error(err, channel_close(channel));
}

static void report_streams(const struct container *container, struct messages *messages)
{
    for (const struct file *file = container->files; file < container->files + container->nfiles;
         file++) {
        struct buffer *body = message_to(messages, file->leader);
        for_each_stream_in (stream, file) {
            struct stream_report report = {.file = file->number, .slot = stream->slot};
            if (stream->progress)
                report.progress = stream->progress->place;
            put(body, &report, sizeof report);
            contents_put(body, &stream->contents);
            contents_free(&stream->contents);
        }
    }
}

static int take_reports(const struct container *container, struct reader body)
{
    int err = 0;
    while (!err && body.left) {
        struct stream_report report;
        take(&body, &report, sizeof report);
        struct owned_file *file = container_find_led(container, report.file);
        err = contents_take(&body, &file->index.slots[report.slot].contents);
        if (!err && report.progress.size && !file->progress)
            err = ALLOCATE(file->progress, file->index.header.slots);
        if (!err && report.progress.size)
            file->progress[report.slot] = report.progress;
    }
    return err;
}

/* The clock orders containers that know nothing of each other, but it is never relied on to put a
 * container after one that it has found. */
static void complete_stamp(const struct container *container, struct stamp *stamp)
{
    stamp->generation = max64(stamp->created, container->generation + 1);
    stamp->scheme = container->redundancy->scheme;
    stamp->layers = container->layers;
}

static int finish_files(struct container *container, int err)
{
    struct messages messages = {0};
    if (!err)
        report_streams(container, &messages);
    err = team_exchange(container->team, err, &messages, &container->generation);
    for_each_message (message, &messages)
        if (!err)
            err = take_reports(container, message_body(message));
    messages_free(&messages);

    for (int i = 0; !err && i < container->nled; i++) {
        complete_stamp(container, &container->owned[i].index.stamp);
        err = container->commit->finish(container, &container->owned[i]);
    }
    if (container->redundancy->protect) {
        stats_charge(&container->stats, COMMIT);
        err = container->redundancy->protect(container, err);
        stats_charge(&container->stats, PROTECTION);
    }
    if (container->commit->commit)
        err = container->commit->commit(container, err);
    lock_release(&container->lock);
    return err;
}

int container_close(struct container *container, int err)
{
    stats_charge(&container->stats, COMMIT); /* what the layers above have checked */
    stats_count_bytes(container);
    err = container_end_exports(container, err);
    if (uses_backlogs(container))
        err = container_collect_backlogs(container, err);
    for (int i = 0; i < container->nfiles; i++)
        err = finish_data(container, &container->files[i], err);
    stats_charge(&container->stats, TRANSFER);
    if (container->mode.writes)
        err = finish_files(container, err);
    err = team_agree(container->team, err);
    stats_charge(&container->stats, COMMIT);
    if (!err && container->mode.stats && !container->duplicate)
        stats_print(container);
    return container->borrows_team ? err : first_error(err, team_release(container->team));
}
