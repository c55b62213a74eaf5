/* Parity: beside each original lie M parity files, so that any M nodes of a group can be lost.
 *
 * groups.c and grouping.c say which files form a group, erasure.c does the arithmetic, and
 * parity_file.c has the files' contents. Every parity file names its group, since a restart may
 * find the files on other nodes, and may then group them anew. */
#include "redundancy/grouping.h"

static int layers(const struct mode *mode)
{
    return mode->parity;
}

static int keeper(const struct inventory *inventory, struct file_id id)
{
    return inventory->holders[id.number].member;
}

static int check(const struct inventory *inventory)
{
    struct buffer list = {0};
    int err = inventory->files > MAX_TASKS / PARITY_FILE_STREAMS
                  ? refuse("there are too many files for parity")
                  : form_groups(inventory, NODE, inventory->container->mode.group, &list);
    buffer_free(&list);
    return err;
}

/* The codings of one encode or rebuild. */
struct codings {
    struct coding *items;
    size_t count, room;
};

/* Adds one in which all originals that have a holder take part. */
static int add_coding(struct codings *codings, const struct inventory *inventory,
                      const struct parity_group *group)
{
    struct coding coding = {group, NULL};
    int shares = group->size * (inventory->layers + 1);
    if (grow(&codings->items, &codings->room, codings->count + 1, sizeof coding) ||
        ALLOCATE(coding.shares, shares))
        return -ENOMEM;
    for (int i = 0; i < shares; i++)
        coding.shares[i].member =
            i < group->size ? inventory->holders[group->files[i]].member : NOBODY;
    codings->items[codings->count++] = coding;
    return 0;
}

static void drop_coding(struct codings *codings, int layers)
{
    struct coding *last = &codings->items[--codings->count];
    for (int i = 0; i < last->group->size * (layers + 1); i++)
        extents_free(&last->shares[i].range.extents);
    free(last->shares);
}

static int attach_parity(struct share *share, struct owned_file *file, int64_t size)
{
    struct slot *slot = &file->index.slots[PARITY_STREAM];
    share->range.part = &file->part;
    share->sums = share->is_made ? &slot->contents : NULL;
    return extents_add(&share->range.extents, slot->start, size);
}

static int attach_originals(const struct inventory *inventory, const struct coding *coding)
{
    int err = 0;
    for (int position = 0; !err && position < coding->group->size; position++) {
        struct owned_file *file = inventory->originals[coding->group->files[position]];
        struct share *share = share_of(coding, -1, position);
        if (!file || share->member == NOBODY)
            continue;
        err = range_cover_file(&share->range, file);
        if (!err && share->range.extents.bytes != coding->group->bytes[position])
            err = damaged(file->location.name,
                          "its size is not the one that its parity was made for");
    }
    return err;
}

/* Collective. It frees the codings. */
static int run(const struct inventory *inventory, int err, struct codings *codings, bool for_real)
{
    for (size_t i = 0; !err && for_real && i < codings->count; i++)
        err = attach_originals(inventory, &codings->items[i]);
    if (for_real)
        err = codings_run(inventory->container->team, err, codings->items, codings->count,
                          inventory->layers, inventory->recovering);
    while (codings->count)
        drop_coding(codings, inventory->layers);
    free(codings->items);
    return err;
}

/* Collective: fills in the bytes of the groups' files. */
static int measure_files(const struct inventory *inventory, int err, const struct buffer *list)
{
    struct buffer sizes = {0};
    int64_t *bytes = NULL;
    for (int file = 0; !err && file < inventory->files; file++) {
        const struct owned_file *own = inventory->originals[file];
        int64_t size = 0;
        for (int slot = 0; own && slot < own->index.header.slots; slot++)
            size += contents_length(&own->index.slots[slot].contents);
        if (own)
            put(&sizes, (int64_t[]){file, size}, 2 * sizeof size);
    }
    err = team_pool(inventory->container->team, err, &sizes);
    if (!err)
        err = ALLOCATE(bytes, inventory->files);
    for (const int64_t *pair = (void *)sizes.data; !err && (char *)pair < sizes.data + sizes.size;
         pair += 2)
        bytes[pair[0]] = pair[1];
    size_t count;
    for (struct parity_group *it = groups_in(list, &count); !err && count; count--, it++)
        for (int position = 0; position < it->size; position++)
            it->bytes[position] = bytes[it->files[position]];
    buffer_free(&sizes);
    free(bytes);
    return err;
}

static int find_share(const struct inventory *inventory, struct codings *codings,
                      struct membership *members, struct file_id id, struct share **share)
{
    const struct membership *own = &members[id.number];
    size_t *coding = &members[*own->group->files].coding;
    if (!codings->count || !*coding) {
        if (add_coding(codings, inventory, own->group))
            return -ENOMEM;
        *coding = codings->count;
    }
    *share = share_of(&codings->items[*coding - 1], id.layer, own->position);
    return 0;
}

static int send_saved_index(const struct inventory *inventory, const struct membership *members,
                            const struct wanted *wanted, size_t nth, struct messages *messages)
{
    const struct membership *own = &members[wanted->id.number];
    int position = (own->position - wanted->id.layer - 1 + own->group->size) % own->group->size;
    struct owned_file *original = inventory->originals[own->group->files[position]];
    if (!original)
        return 0;
    struct buffer *body = message_to(messages, wanted->keeper);
    put64(body, nth);
    return saved_index_put(body, original);
}

/* In a recovery, the review has left the groups in the scheme's state. */
static int encode(struct inventory *inventory, int err, const struct wanted *wanted, size_t count)
{
    struct team *team = inventory->container->team;
    struct membership *members = NULL;
    struct codings codings = {0};
    struct messages indexes = {0};
    struct share *share;
    if (!err && !inventory->recovering)
        err = form_groups(inventory, NODE, inventory->container->mode.group,
                          &inventory->scheme_state);
    err = measure_files(inventory, err, &inventory->scheme_state);
    if (!err)
        err = list_members(inventory, &members);
    for (size_t i = 0; !err && i < count; i++)
        if (!(err = find_share(inventory, &codings, members, wanted[i].id, &share))) {
            *share = (struct share){.member = wanted[i].keeper, .is_made = true};
            err = send_saved_index(inventory, members, &wanted[i], i, &indexes);
        }
    err = first_error(team_exchange(team, err, &indexes, NULL), err);
    for (struct message *message = message_after(&indexes, NULL); !err && message;
         message = message_after(&indexes, message)) {
        struct reader body = message_body(message);
        const struct wanted *it = &wanted[take64(&body)];
        const struct membership *own = &members[it->id.number];
        if (!(err = parity_file_begin(inventory, it->file, own->group, body)) &&
            !(err = find_share(inventory, &codings, members, it->id, &share)))
            err = attach_parity(
                share, it->file,
                parity_size(own->group, inventory->layers, it->id.layer, own->position));
    }
    messages_free(&indexes);
    free(members);
    err = run(inventory, err, &codings, true);
    for (size_t i = 0; !err && i < count; i++)
        if (wanted[i].file)
            err = inventory_finish_file(inventory, wanted[i].file);
    return err;
}

static int64_t index_source(const struct inventory *inventory, const struct found_groups *found,
                            const struct parity_group *group, int position)
{
    int64_t source = -1;
    for (int layer = 0; source < 0 && layer < inventory->layers; layer++)
        source = parity_in(inventory, found, group, layer, index_keeper(group, position, layer));
    return source;
}

/* Adds the group's coding if it can make lost files that no earlier one makes. */
static int plan_group(const struct inventory *inventory, const struct found_groups *found,
                      const struct parity_group *group, bool *planned, struct codings *codings)
{
    int err = add_coding(codings, inventory, group);
    if (err)
        return err;
    const struct coding *coding = &codings->items[codings->count - 1];
    bool any = false, has_indexes = true;
    for (int position = 0; !err && position < group->size; position++) {
        struct share *share = share_of(coding, -1, position);
        share->is_made = share->member == NOBODY && !planned[group->files[position]];
        any |= share->is_made;
        has_indexes &= !share->is_made || index_source(inventory, found, group, position) >= 0;
        for (int layer = 0; !err && layer < inventory->layers; layer++) {
            int64_t at = parity_in(inventory, found, group, layer, position);
            share_of(coding, layer, position)->member =
                at < 0 ? NOBODY : inventory->instances[at].member;
            if (at >= 0 && inventory->loaded[at])
                err = attach_parity(share_of(coding, layer, position), inventory->loaded[at],
                                    parity_size(group, inventory->layers, layer, position));
        }
    }
    if (!any || !has_indexes || !coding_is_possible(coding, inventory->layers)) {
        drop_coding(codings, inventory->layers);
        return err;
    }
    for (int position = 0; position < group->size; position++)
        planned[group->files[position]] |= share_of(coding, -1, position)->is_made;
    return err;
}

static int plan_rebuild(const struct inventory *inventory, const struct found_groups *found,
                        struct codings *codings)
{
    bool *planned;
    size_t count;
    int err = ALLOCATE(planned, inventory->files);
    for (const struct parity_group *it = groups_in(&found->list, &count); !err && count;
         count--, it++)
        err = plan_group(inventory, found, it, planned, codings);
    for (int file = 0; !err && file < inventory->files; file++)
        if (inventory->holders[file].member == NOBODY && !planned[file])
            err = fail(ENOENT,
                       "file %d is " LOST_FILE ", and its group has lost more than parity=%d can "
                       "make up for",
                       file, inventory->layers);
    free(planned);
    return err;
}

/* Tells the codings who makes the lost files, and sends those members the indexes. */
static int send_lost_indexes(const struct inventory *inventory, const struct found_groups *found,
                             const struct coding *coding, struct messages *messages)
{
    int err = 0;
    for (int position = 0; !err && position < coding->group->size; position++) {
        struct share *share = share_of(coding, -1, position);
        if (!share->is_made)
            continue;
        int file = coding->group->files[position];
        struct owned_file *source =
            inventory->loaded[index_source(inventory, found, coding->group, position)];
        share->member = inventory->holders[file].member;
        if (source) {
            struct buffer *body = message_to(messages, share->member);
            put32(body, file);
            err = parity_file_read(source, INDEX_STREAM, body);
        }
    }
    return err;
}

static int begin_lost_file(struct inventory *inventory, struct reader body)
{
    struct owned_file *file = inventory->originals[take32(&body)];
    int err = saved_index_take(body, file);
    if (!err && (file->index.stamp.identity != inventory->stamp.identity ||
                 file->index.header.files != inventory->files ||
                 file->index.header.number != file->id.number))
        err = damaged(file->location.name, "the parity file holds the index of another file");
    return err ? err : inventory_begin_file(inventory, file);
}

static int rebuild(struct inventory *inventory, int err)
{
    struct team *team = inventory->container->team;
    struct found_groups found = {0};
    struct codings codings = {0};
    struct messages indexes = {0};
    bool for_real = inventory->container->mode.recovery != ONLY_COUNT;
    err = find_groups(inventory, err, &found);
    if (!err && !(err = plan_rebuild(inventory, &found, &codings)))
        err = inventory_place(inventory);
    for (size_t i = 0; !err && for_real && i < codings.count; i++)
        err = send_lost_indexes(inventory, &found, &codings.items[i], &indexes);
    err = team_exchange(team, err, &indexes, NULL);
    for_each_message (message, &indexes)
        if (!err)
            err = begin_lost_file(inventory, message_body(message));
    err = run(inventory, err, &codings, for_real);
    for_each_message (message, &indexes) {
        struct reader body = message_body(message);
        if (!err)
            err = inventory_finish_file(inventory, inventory->originals[take32(&body)]);
    }
    messages_free(&indexes);
    found_free(&found);
    return err;
}

const struct scheme_ops parity_scheme = {layers, check, keeper, encode, rebuild, review_groups};
