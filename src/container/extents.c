/* How a leader tells a member where its streams lie, and how the member takes them up. There is one
 * message for each file and member. */
#include "container/protocol.h"

/* So many checksums of a stream take less room than the rest of what a member knows of it. */
enum { FEW_PIECES = 16 };

/* Followed by the file's name, the path to open, and the stream extents. */
struct file_info {
    int64_t stride, mark, identity;
    int64_t table_at, old_size;
    int64_t folder;
    int32_t file, stored_number;
    int32_t slots, placeholders;
    int32_t fsblksize, big_endian, shares_pages;
    int32_t streams;
};

/* Followed by its contents; in a parallel open, then by the turn, the group and the senders. */
struct stream_extent {
    int64_t label, start, capacity, request;
    struct stored_pieces stored;
    int32_t task, order, slot, unused;
};

static struct turn turn_of(const struct container *container, const struct owned_file *file,
                           int nth)
{
    int tasks = file->nclaims, width = container->mode.turn_width;
    if (width <= 0)
        width = tasks > 128 ? 32 : tasks > 64 ? 16 : tasks > 16 ? 8 : tasks;
    return (struct turn){nth >= width ? file->claims[nth - width].member : -1,
                         width < tasks - nth ? file->claims[nth + width].member : -1};
}

/* Called for each slot in turn, with the group of the one before. */
static void put_group(struct buffer *body, const struct owned_file *file, int slot,
                      struct group *group)
{
    bool collects = !file->roles || file->roles[slot] == COLLECTS;
    if (collects) {
        int last = slot;
        while (file->roles && last + 1 < file->nclaims && file->roles[last + 1] == SENDS)
            last++;
        *group = (struct group){file->claims[slot].member, slot, last, last - slot};
    }
    put(body, group, sizeof *group);
    for (int sender = slot + 1; collects && sender <= group->last_slot; sender++)
        put(body, &file->claims[sender].member, sizeof(int32_t));
}

/* `pieces_at` is NULL, or has for each slot where a member can load its pieces. */
static void put_extent(struct buffer *body, const struct index *index, const struct claim *claim,
                       const int64_t *pieces_at)
{
    const struct slot *slot = &index->slots[claim->slot];
    struct stream_extent extent = {.label = slot->label,
                                   .start = slot->start,
                                   .capacity = slot_capacity(index, slot),
                                   .request = claim->request,
                                   .task = claim->task,
                                   .order = claim->order,
                                   .slot = claim->slot};
    struct contents contents = slot->contents;
    if (pieces_at && contents.npieces > FEW_PIECES) {
        extent.stored = contents_as_stored(&contents, pieces_at[claim->slot]);
        contents.npieces = 0;
    }
    put(body, &extent, sizeof extent);
    contents_put(body, &contents);
}

static void send_extents(const struct container *container, const struct owned_file *file,
                         const int64_t *pieces_at, struct messages *messages)
{
    const struct header *header = &file->index.header;
    struct file_info info = {.stride = file->index.stride,
                             .mark = header->flag2,
                             .identity = file->part.identity,
                             .table_at = header->table_at,
                             .old_size = file->old_size,
                             .folder = file->part.temporary ? 0 : container->folder,
                             .file = file->id.number,
                             .stored_number = header->number,
                             .slots = header->slots,
                             .placeholders =
                                 container->kind == PARALLEL ? header->slots - file->nclaims : 0,
                             .fsblksize = header->fsblksize,
                             .big_endian = metadata_is_big_endian(header),
                             .shares_pages = file->part.shares_pages};
    struct group group = {0};
    for (int first = 0, next; first < file->nclaims; first = next) {
        int member = file->claims[first].member;
        for (next = first; next < file->nclaims && file->claims[next].member == member;)
            next++;
        info.streams = next - first;

        struct buffer *body = message_to(messages, member);
        put(body, &info, sizeof info);
        put_text(body, file->location.name);
        /* A relative path is taken from each member's own working folder. */
        put_text(body, fileset_as_named(&container->fileset, file->part.path));
        for (int i = first; i < next; i++)
            put_extent(body, &file->index, &file->claims[i], pieces_at);
        if (container->kind == PARALLEL) {
            struct turn turn = turn_of(container, file, first);
            put(body, &turn, sizeof turn);
            put_group(body, file, first, &group);
        }
    }
}

static int take_group(struct container *container, struct reader *body)
{
    struct group *group = &container->group;
    take(body, &container->turn, sizeof container->turn);
    take(body, group, sizeof *group);
    bool collects = group->collector == container->team->rank;
    struct file *file = container->files;
    /* A collector cannot reach a file that the channel was redirected to. */
    file->channel.defers =
        uses_backlogs(container) && !collects && !file->channel.exposed && !file->target.path;
    if (!collects || !group->nsenders)
        return 0;
    free(container->senders);
    int err = TAKE_ARRAY(body, container->senders, group->nsenders);
    return err || container->relay_buffer ? err : ALLOCATE(container->relay_buffer, RELAY_BUFFER);
}

static int take_extent(struct container *container, struct file *file, int64_t stride,
                       struct reader *body)
{
    struct stream_extent extent;
    take(body, &extent, sizeof extent);
    struct stream *stream = &container->streams[extent.order];
    stream->channel = &file->channel;
    stream->start = extent.start;
    stream->stride = stride;
    stream->capacity = stream->limit = extent.capacity;
    stream->request = extent.request;
    stream->label = extent.label;
    stream->task = extent.task;
    stream->slot = extent.slot;
    stream->order = extent.order;
    /* A program that knows nothing of a site's `keyval` goes on writing plain bytes. */
    bool imposed = container->mode.keyval && !mode_insists(&container->mode, WORD_KEYVAL);
    stream->framing = container->overview.keyval && !imposed ? RECORDS : UNDECIDED;

    struct contents *contents = &stream->contents;
    int err = contents_take(body, contents);
    contents->stored = extent.stored;
    return err || contents->chunks ? err : contents_add_chunk(contents, 0);
}

static int prepare_file(const struct container *container, struct file *file,
                        const struct file_info *info, const char *name, const char *path)
{
    const struct mode *mode = &container->mode;
    struct channel *channel = &file->channel;
    file->stored_number = info->stored_number;
    file->slots = info->slots;
    file->placeholders = info->placeholders;
    file->fsblksize = info->fsblksize;
    file->table_at = info->table_at;
    file->old_size = info->old_size;
    file->folder = info->folder;
    channel->mark = info->mark;
    channel->big_endian = info->big_endian;
    channel->summing = mode->writes && !mode->nochecksum;
    channel->sum_raw = channel->summing && (mode->checksum || mode->any_size);
    channel->will_sync = mode->sync;
    channel->large_size = container->nfiles == 1 && mode_needs_no_cache(mode) ? UNCACHED_BUFFER : 0;
    channel->durable = mode->sync && container->commit->overwrites;

    char *anchored;
    int err = path_anchor(container->fileset.folder, path, &anchored);
    if (!err)
        err = part_prepare(&channel->part, anchored, mode->writes ? READ_WRITE : READ_ONLY);
    free(anchored);
    part_expect(&channel->part, info->identity);
    channel->part.shares_pages = info->shares_pages;
    return err ? err : print_new(&file->name, "%s", name);
}

static struct file_info info_in(const struct message *message, struct reader *body)
{
    struct file_info info;
    *body = message_body(message);
    take(body, &info, sizeof info);
    return info;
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
    struct reader body;
    struct file_info info = info_in(message, &body);
    const char *name = take_text(&body), *path = take_text(&body);
    struct file *file =
        bsearch(&info.file, container->files, container->nfiles, sizeof *file, has_number);
    file->leader = message->from;
    int err = file->name ? 0 : prepare_file(container, file, &info, name, path);
    for (int i = 0; !err && i < info.streams; i++)
        err = take_extent(container, file, info.stride, &body);
    return err || container->kind != PARALLEL ? err : take_group(container, &body);
}

static int make_room(struct container *container, const struct messages *messages)
{
    struct reader body;
    int files = 0, streams = 0;
    for_each_message (message, messages) {
        files++;
        streams += info_in(message, &body).streams;
    }
    if (ALLOCATE(container->files, files) || ALLOCATE(container->streams, streams))
        return -ENOMEM;
    container->nstreams = streams;
    for_each_message (message, messages)
        container->files[container->nfiles++].number = info_in(message, &body).file;
    sort(container->files, files, sizeof *container->files, by_number);
    return 0;
}

static int by_task(const void *left, const void *right)
{
    const struct stream *a = left, *b = right;
    return a->task != b->task ? compare64(a->task, b->task) : compare64(a->order, b->order);
}

/* A reinit takes extents a second time, in the same file. */
static int take_extents(struct container *container, const struct messages *messages)
{
    int err = container->streams ? 0 : make_room(container, messages);
    for_each_message (message, messages)
        if (!err)
            err = take_message(container, message);
    if (err)
        return err;
    sort(container->streams, container->nstreams, sizeof *container->streams, by_task);
    container_list_streams(container);
    return 0;
}

/* Where every member has all streams, each reads few. So it is not sent their checksums, unless the
 * index has come from elsewhere than the file, as that of a rebuilt one has. */
static int locate_pieces(const struct container *container, const struct index *index, int64_t **at)
{
    *at = NULL;
    if (!container->steps.for_all || container->team->size == 1 || !index->pieces_at ||
        container->rebuilt || container->steps.live)
        return 0;
    int err = ALLOCATE(*at, index->header.slots);
    if (!err)
        index_locate_pieces(index, *at);
    return err;
}

int share_extents(struct container *container, int err)
{
    struct messages messages = {0};
    for (int i = 0; !err && i < container->nled; i++) {
        int64_t *pieces_at;
        if (!(err = locate_pieces(container, &container->owned[i].index, &pieces_at)))
            send_extents(container, &container->owned[i], pieces_at, &messages);
        free(pieces_at);
        if (container->mode.reads)
            index_drop_slots(&container->owned[i].index);
    }
    /* Where every member reads all streams, the root has claimed them for all. */
    if (container->steps.for_all) {
        messages_seal(&messages, container->team->rank);
        err = team_pool(container->team, err, &messages.bytes);
    } else {
        err = team_exchange(container->team, err, &messages, NULL);
    }
    if (!err)
        err = take_extents(container, &messages);
    messages_free(&messages);
    return err;
}
