/* Seats: how a leader tells a member where its streams lie, and how the member takes them up.
 * There is one message for each file and member. */
#include "container/protocol.h"

#include "format/crc.h"
#include "survival/stage.h"

/* Followed by the file's name, the path to open, and the seats. */
struct venue {
    int64_t stride, mark, identity, old_size;
    uint32_t opened_as; /* a checksum of the name that the leader gave to the open call */
    int32_t file, stored_number;
    int32_t slots, fsblksize, big_endian;
    int32_t placeholders, unused;
    int32_t seats;
    uint32_t fingerprint;
};

/* Followed by its contents; in a parallel open, then by the turn, the group and the senders. */
struct seat {
    int64_t label, start, capacity, request;
    int32_t task, order, slot, unused;
};

static struct turn turn_of(const struct container *container, const struct lead *lead, int nth)
{
    int tasks = lead->nclaims, width = container->mode.turn_width;
    if (width <= 0)
        width = tasks > 128 ? 32 : tasks > 64 ? 16 : tasks > 16 ? 8 : tasks;
    return (struct turn){nth >= width ? lead->claims[nth - width].member : -1,
                         width < tasks - nth ? lead->claims[nth + width].member : -1};
}

/* Called for each slot in turn, with the group of the one before. */
static void put_group(struct buffer *text, const struct lead *lead, int slot, struct group *group)
{
    bool collects = !lead->roles || lead->roles[slot] == COLLECTS;
    if (collects) {
        int last = slot;
        while (lead->roles && last + 1 < lead->nclaims && lead->roles[last + 1] == SENDS)
            last++;
        *group = (struct group){lead->claims[slot].member, slot, last, last - slot};
    }
    put(text, group, sizeof *group);
    for (int sender = slot + 1; collects && sender <= group->last_slot; sender++)
        put(text, &lead->claims[sender].member, sizeof(int32_t));
}

static void put_seat(struct buffer *text, const struct index *index, const struct claim *claim)
{
    const struct slot *slot = &index->slots[claim->slot];
    struct seat seat = {slot->label,
                        slot->start,
                        slot_capacity(index, slot),
                        claim->request,
                        claim->task,
                        claim->order,
                        claim->slot,
                        0};
    put(text, &seat, sizeof seat);
    contents_put(text, &slot->contents);
}

void seats_send(const struct container *container, const struct lead *lead,
                struct messages *messages)
{
    const struct header *header = &lead->index.header;
    struct venue venue = {.stride = lead->index.stride,
                          .mark = header->flag2,
                          .identity = lead->index.identity,
                          .old_size = lead->old_size,
                          .fingerprint = lead->fingerprint,
                          .opened_as = crc_of_text(container->name),
                          .file = lead->number,
                          .stored_number = header->number,
                          .slots = header->slots,
                          .placeholders =
                              container->kind == PARALLEL ? header->slots - lead->nclaims : 0,
                          .fsblksize = header->fsblksize,
                          .big_endian = metadata_is_big_endian(header)};
    struct group group = {0};
    for (int first = 0, next; first < lead->nclaims; first = next) {
        int member = lead->claims[first].member;
        for (next = first; next < lead->nclaims && lead->claims[next].member == member;)
            next++;
        venue.seats = next - first;

        struct buffer *text = message_to(messages, member);
        put(text, &venue, sizeof venue);
        put_text(text, lead->name);
        put_text(text, lead->path);
        for (int i = first; i < next; i++)
            put_seat(text, &lead->index, &lead->claims[i]);
        if (container->kind == PARALLEL) {
            struct turn turn = turn_of(container, lead, first);
            put(text, &turn, sizeof turn);
            put_group(text, lead, first, &group);
        }
    }
}

static int take_group(struct container *container, struct reader *text)
{
    struct group *group = &container->group;
    take(text, &container->turn, sizeof container->turn);
    take(text, group, sizeof *group);
    struct channel *channel = &container->files->channel;
    channel->defers =
        uses_backlogs(container) && group->collector != container->team->rank && !channel->exposed;
    if (group->collector != container->team->rank || !group->nsenders)
        return 0;
    free(container->senders);
    int err = ALLOCATE(container->senders, group->nsenders);
    if (!err)
        take(text, container->senders, group->nsenders * sizeof *container->senders);
    if (!err && !container->relay_buffer)
        err = ALLOCATE(container->relay_buffer, RELAY_BUFFER);
    return err;
}

static int take_seat(struct container *container, struct file *file, int64_t stride,
                     struct reader *text)
{
    struct seat seat;
    take(text, &seat, sizeof seat);
    struct stream *stream = &container->streams[seat.order];
    stream->channel = &file->channel;
    stream->start = seat.start;
    stream->stride = stride;
    stream->capacity = stream->limit = seat.capacity;
    stream->request = seat.request;
    /* A program that knows nothing of a site's `keyval` goes on writing plain bytes. */
    bool imposed = container->mode.keyval && !mode_insists(&container->mode, WORD_KEYVAL);
    stream->framing = container->overview.keyval && !imposed ? RECORDS : UNDECIDED;
    stream->label = seat.label;
    stream->task = seat.task;
    stream->slot = seat.slot;
    stream->order = seat.order;

    struct contents *contents = &stream->contents;
    int err = contents_take(text, contents);
    return err || contents->chunks ? err : contents_add_chunk(contents, 0);
}

static int open_local(const struct container *container, struct file *file)
{
    char *path;
    int err = local_name(container, file->number, &path);
    if (!err)
        err = path_remove(path);
    if (!err)
        err = part_open(&file->channel.part, path, CREATE);
    free(path);
    return err;
}

static int open_file(struct container *container, struct file *file, const char *name,
                     const char *path)
{
    const struct mode *mode = &container->mode;
    struct channel *channel = &file->channel;
    channel->summing = mode->writes && !mode->nochecksum;
    channel->sum_raw = mode->writes && mode->checksum;
    channel->will_sync = mode->sync;
    channel->durable = mode->sync && !mode->atomic;
    int err = print_new(&file->name, "%s", name);
    /* In a restart the file may be on another node. */
    if (!err && mode_restarts(mode))
        return print_new(&channel->part.path, "%s", path);
    if (!err && mode_stages(mode))
        err = open_local(container, file);
    else if (!err)
        err = part_open(&channel->part, path, mode->writes ? READ_WRITE : READ_ONLY);
    if (!err && mode->async)
        err = background_open(&channel->background, mode->async);
    return err || file - container->files < BUSY_FILES ? err : channel_rest(channel);
}

static struct venue venue_of(const struct message *message, struct reader *text)
{
    struct venue venue;
    *text = message_body(message);
    take(text, &venue, sizeof venue);
    return venue;
}

static int has_number(const void *number, const void *file)
{
    return compare64(*(const int *)number, ((const struct file *)file)->number);
}

static int by_number(const void *left, const void *right)
{
    return has_number(&((const struct file *)left)->number, right);
}

static int take_message(struct container *container, const struct message *message)
{
    struct reader text;
    struct venue venue = venue_of(message, &text);
    const char *name = take_text(&text), *path = take_text(&text);

    if (venue.opened_as != crc_of_text(container->name) && !mode_restarts(&container->mode))
        return refuse("task %d, which is in the same file, has given another name", message->from);

    struct file *file =
        bsearch(&venue.file, container->files, container->nfiles, sizeof *file, has_number);
    file->stored_number = venue.stored_number;
    file->leader = message->from;
    file->slots = venue.slots;
    file->placeholders = venue.placeholders;
    file->fsblksize = venue.fsblksize;
    file->identity = venue.identity;
    file->old_size = venue.old_size;
    file->fingerprint = venue.fingerprint;
    file->channel.mark = venue.mark;
    file->channel.big_endian = venue.big_endian;
    int err = file->name ? 0 : open_file(container, file, name, path);
    for (int i = 0; !err && i < venue.seats; i++)
        err = take_seat(container, file, venue.stride, &text);
    return err || container->kind != PARALLEL ? err : take_group(container, &text);
}

static int make_room(struct container *container, const struct messages *messages)
{
    struct reader text;
    int files = 0, streams = 0;
    for_each_message(message, messages)
    {
        files++;
        streams += venue_of(message, &text).seats;
    }
    if (ALLOCATE(container->files, files) || ALLOCATE(container->streams, streams))
        return -ENOMEM;
    container->nstreams = streams;
    for_each_message(message, messages) container->files[container->nfiles++].number =
        venue_of(message, &text).file;
    sort(container->files, files, sizeof *container->files, by_number);
    return 0;
}

static int by_task(const void *left, const void *right)
{
    const struct stream *a = left, *b = right;
    return a->task != b->task ? compare64(a->task, b->task) : compare64(a->order, b->order);
}

/* A reinit takes seats a second time, in the same file. */
int seats_take(struct container *container, const struct messages *messages)
{
    int err = container->streams ? 0 : make_room(container, messages);
    for_each_message(message, messages) if (!err) err = take_message(container, message);
    if (err)
        return err;

    sort(container->streams, container->nstreams, sizeof *container->streams, by_task);
    container_list_streams(container);
    return 0;
}
