/* The close, as every member runs it. A file gets its tables only once every task has got its data
 * to the system, so a container that lost bytes is left unclosed and cannot pass for a whole one.
 */
#include "container/protocol.h"

#include "container/store.h"
#include "stream/sums.h"

static int finish_sums(struct container *container, struct file *file)
{
    int err = 0;
    for_each_stream_in (stream, container, file)
        if (!err && sums_need_file(stream) && !(err = part_reopen(&file->channel.part)))
            err = sums_finish(stream);
    return err;
}

static int finish_file(struct container *container, struct file *file, int err)
{
    struct channel *channel = &file->channel;
    if (!err && container->mode.writes) {
        err = channel_notice(channel, channel->loan.position);
        err = first_error(err, loan_end(&channel->loan, &channel->part));
        err = first_error(err, channel_flush(channel));
        if (!err)
            err = finish_sums(container, file);
    }
    return first_error(err, channel_close(channel));
}

static void report_streams(const struct container *container, struct mail *mail)
{
    for (const struct file *file = container->files; file < container->files + container->nfiles;
         file++) {
        struct buffer *text = mail_to(mail, file->leader);
        put32(text, file->number);
        for_each_stream_in (stream, container, file) {
            put32(text, stream->slot);
            contents_put(text, &stream->contents);
            contents_free(&stream->contents);
        }
    }
}

static int take_report(const struct container *container, const struct letter *letter)
{
    struct reader text = letter_text(letter);
    struct lead *lead = container_find_lead(container, take32(&text));
    int err = 0;
    while (!err && text.left) {
        struct slot *slot = &lead->index.slots[take32(&text)];
        err = contents_take(&text, &slot->contents);
    }
    return err;
}

static int close_files(struct container *container, int err)
{
    struct mail mail = {0};
    if (!err)
        report_streams(container, &mail);
    err = team_exchange(container->team, err, &mail, NULL);
    for_each_letter (letter, &mail)
        if (!err)
            err = take_report(container, letter);
    mail_free(&mail);

    for (int i = 0; !err && i < container->nleads; i++) {
        struct lead *lead = &container->leads[i];
        err = part_reopen(&lead->part);
        if (!err)
            err = store_tables(&lead->part, &lead->index);
        err = first_error(err, part_close(&lead->part));
    }
    return err;
}

int container_close(struct container *container, int err)
{
    for (int i = 0; i < container->nfiles; i++)
        err = finish_file(container, &container->files[i], err);
    if (container->mode.writes)
        err = close_files(container, err);
    err = team_agree(container->team, err);
    return first_error(err, team_release(container->team));
}
