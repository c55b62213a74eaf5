/* Buddy copies. Copy j of file f is kept by the holder of file f - j - 1, its host.
 *
 * A copy is made from the finished file, so it holds every byte however that was written. As in
 * SIONlib, it is a container's file like the original, but starts with an empty slot for each task
 * of its host. So both directions are the same: send the index, change it, and copy the data. */
#include "redundancy/redundancy.h"

#include "redundancy/copy.h"

static int host_of(int files, struct file_id copy)
{
    return (copy.number - copy.layer - 1 + files) % files;
}

static int layers(const struct mode *mode)
{
    return mode->buddy;
}

static int check(const struct inventory *inventory)
{
    if (inventory->layers < inventory->files)
        return 0;
    return refuse("buddy=%d needs more than %d files, but there are %d", inventory->layers,
                  inventory->layers, inventory->files);
}

static int keeper(const struct inventory *inventory, struct file_id id)
{
    return inventory->holders[host_of(inventory->files, id)].member;
}

static int add_placeholders(struct index *index, const struct index *host, struct file_id id)
{
    struct slot *slots;
    int added = host->header.slots, *tasks_in = NULL;
    if (ALLOCATE(slots, (size_t)added + index->header.slots))
        return -ENOMEM;
    memcpy(slots + added, index->slots, index->header.slots * sizeof *slots);
    free(index->slots);
    index->slots = slots;
    index->header.slots += added;
    int err = ALLOCATE(tasks_in, index->mapping ? index->header.files : 0);
    for (int i = 0; !err && i < added; i++) {
        slots[i].label = -1 - max64(0, host->slots[i].label);
        err = contents_add_chunk(&slots[i].contents, 0);
    }
    for (int task = 0; !err && index->mapping && task < index->tasks; task++)
        tasks_in[index->mapping[task].file]++;
    for (int task = 0; !err && index->mapping && task < index->tasks; task++) {
        id.number = index->mapping[task].file;
        index->mapping[task].slot += tasks_in[host_of(index->header.files, id)];
    }
    free(tasks_in);
    return err;
}

/* The mapping of a copy counts the placeholders of every file. */
static int drop_placeholders_from_mapping(struct index *index)
{
    int *lowest;
    int err = ALLOCATE(lowest, index->header.files);
    for (int file = 0; !err && file < index->header.files; file++)
        lowest[file] = INT_MAX;
    for (struct place *it = index->mapping; !err && it < index->mapping + index->tasks; it++)
        lowest[it->file] = (int)min64(lowest[it->file], it->slot);
    for (struct place *it = index->mapping; !err && it < index->mapping + index->tasks; it++)
        it->slot -= lowest[it->file];
    free(lowest);
    return err;
}

static bool is_placeholder(const struct slot *slot)
{
    return slot->label < 0 && !slot->size;
}

static int drop_placeholders(struct index *index)
{
    int dropped = 0;
    while (dropped < index->header.slots - 1 && is_placeholder(&index->slots[dropped]))
        contents_free(&index->slots[dropped++].contents);
    index->header.slots -= dropped;
    memmove(index->slots, index->slots + dropped, index->header.slots * sizeof *index->slots);
    return index->mapping ? drop_placeholders_from_mapping(index) : 0;
}

/* One file that is made from another. `source` and `target` are set only at their members. */
struct conversion {
    int from, to;
    struct owned_file *source, *target;
};

static int begin_target(struct inventory *inventory, struct owned_file *target, struct reader *body)
{
    struct index *index = &target->index;
    int err = index_take(body, index);
    if (!err && target->id.scheme)
        err = add_placeholders(
            index, &inventory->originals[host_of(inventory->files, target->id)]->index, target->id);
    else if (!err)
        err = drop_placeholders(index);
    if (!err && !index_lay_out(index))
        err = fail_in(target->location.name, EFBIG, "the copy would be larger than 2^62 bytes");
    return err ? err : inventory_begin_file(inventory, target);
}

static int add_copy(struct copies *copies, int peer, bool sends, size_t key,
                    struct owned_file *file)
{
    struct file_range *range = copies_add(copies, peer, sends, (int64_t)key, &file->part);
    return range ? range_cover_file(range, file) : -ENOMEM;
}

static int convert(struct inventory *inventory, int err, const struct conversion *all, size_t count)
{
    struct team *team = inventory->container->team;
    struct messages indexes = {0};
    struct copies copies = {0};
    for (size_t i = 0; !err && i < count; i++)
        if (all[i].from == team->rank) {
            struct buffer *body = message_to(&indexes, all[i].to);
            put64(body, i);
            index_put(body, &all[i].source->index);
            err = add_copy(&copies, all[i].to, true, i, all[i].source);
        }
    err = first_error(team_exchange(team, err, &indexes, NULL), err);
    for_each_message (message, &indexes) {
        struct reader body = message_body(message);
        size_t i = take64(&body);
        if (!err && !(err = begin_target(inventory, all[i].target, &body)))
            err = add_copy(&copies, message->from, false, i, all[i].target);
    }
    messages_free(&indexes);
    err = copies_run(team, err, &copies);
    for (size_t i = 0; !err && i < count; i++)
        if (all[i].to == team->rank)
            err = inventory_finish_file(inventory, all[i].target);
    return err;
}

static int encode(struct inventory *inventory, int err, const struct wanted *wanted, size_t count)
{
    struct conversion *all = NULL;
    if (!err)
        err = ALLOCATE(all, count);
    for (size_t i = 0; !err && i < count; i++)
        all[i] =
            (struct conversion){inventory->holders[wanted[i].id.number].member, wanted[i].keeper,
                                inventory->originals[wanted[i].id.number], wanted[i].file};
    err = convert(inventory, err, all, count);
    free(all);
    return err;
}

static bool is_of_a_lost_file(const struct inventory *inventory, struct file_id id)
{
    return inventory->holders[id.number].member == NOBODY;
}

static int find_source(const struct inventory *inventory, int number, struct conversion *conversion)
{
    for (int layer = 0; layer < inventory->layers; layer++) {
        int64_t found =
            inventory_instance(inventory, (struct file_id){BUDDY, layer, number}, 1 << SOUND);
        if (found < 0)
            continue;
        /* Until the file has a holder, `to` is its number. */
        *conversion = (struct conversion){inventory->instances[found].member, number,
                                          inventory->loaded[found], NULL};
        return 0;
    }
    return fail(ENOENT, "file %d is " LOST_FILE ", and so is each buddy copy of it", number);
}

static int rebuild(struct inventory *inventory, int err)
{
    struct conversion *all = NULL;
    size_t count = 0;
    err = inventory_find_sound(inventory, err, BUDDY, true, is_of_a_lost_file);
    if (!err)
        err = ALLOCATE(all, inventory->files);
    for (int number = 0; !err && number < inventory->files; number++)
        if (inventory->holders[number].member == NOBODY)
            err = find_source(inventory, number, &all[count++]);
    if (!err)
        err = inventory_place(inventory);
    for (struct conversion *it = all; !err && it < all + count; it++) {
        it->target = inventory->originals[it->to];
        it->to = inventory->holders[it->to].member;
    }
    if (inventory->container->mode.recovery != ONLY_COUNT)
        err = convert(inventory, err, all, count);
    free(all);
    return err;
}

const struct scheme_ops buddy_scheme = {layers, check, keeper, encode, rebuild, NULL};
