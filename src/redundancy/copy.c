/* Copies go in rounds, in each of which every copy moves one slice. The members agree on the number
 * of rounds beforehand and on the outcome afterwards; in between, each waits only for its peers. */
#include "redundancy/copy.h"

#define LARGEST_SLICE MiB /* it stays in the cache between the read and the write */
#define BUFFERS (32 * MiB)
#define MANY_FILES 64

static int go_through(struct file_range *range, int err, char *data, int64_t size, bool writes)
{
    range->done += size;
    for (int64_t step; size; data += step, size -= step) {
        const struct extent *extent = &range->extents.items[range->next];
        int64_t at = extent->at + range->offset;
        step = min64(size, extent->size - range->offset);
        if (!err && writes && !range->offset)
            part_reserve(range->part, at, extent->size);
        if (!err)
            err = writes ? part_write(range->part, data, step, at)
                         : part_read(range->part, data, step, at);
        range->offset = (range->offset + step) % extent->size;
        range->next += !range->offset;
    }
    return err;
}

int range_cover_file(struct file_range *range, struct owned_file *file)
{
    if (file->mirrored) {
        range->mirror = file->mirrored->mirror;
        for (int slot = 0; slot < file->mirrored->slot; slot++)
            range->mirror.at += contents_length(&file->index.slots[slot].contents);
    }
    range->part = &file->part;
    return extents_add_file(&range->extents, &file->index);
}

void range_skip(struct file_range *range, int64_t size)
{
    range->done += size;
    range->offset += size;
    while (range->offset && range->offset >= range->extents.items[range->next].size)
        range->offset -= range->extents.items[range->next++].size;
}

int range_read(struct file_range *range, int err, void **data, int64_t size)
{
    char *mirrored = mirror_find(&range->mirror, range->done, size);
    if (!mirrored)
        return go_through(range, err || !size ? err : part_reopen(range->part), *data, size, false);
    *data = mirrored;
    range_skip(range, size);
    return err;
}

int range_write(struct file_range *range, int err, const void *data, int64_t size)
{
    return go_through(range, err || !size ? err : part_reopen(range->part), (char *)data, size,
                      true);
}

struct file_range *copies_add(struct copies *copies, int peer, bool sends, int64_t key,
                              struct part *part)
{
    if (grow(&copies->items, &copies->room, copies->count + 1, sizeof *copies->items))
        return NULL;
    copies->items[copies->count] = (struct copy){peer, sends, key, {.part = part}};
    return &copies->items[copies->count++].range;
}

int64_t slice_size(const struct team *team, int64_t transfers, int64_t largest)
{
    transfers = max64(1, transfers) * (team->ops->through_root ? team->size : 1);
    return max64(4 * KiB, min64(largest, BUFFERS / transfers / (4 * KiB) * (4 * KiB)));
}

static int by_peer_and_key(const void *left, const void *right)
{
    const struct copy *a = left, *b = right;
    return a->sends != b->sends ? compare64(a->sends, b->sends)
           : a->peer != b->peer ? compare64(a->peer, b->peer)
                                : compare64(a->key, b->key);
}

static int rest_if_many(const struct copies *copies, struct part *part, int err)
{
    return copies->count > MANY_FILES ? part_rest(part, err) : err;
}

/* A member that has failed goes on sending, whatever its buffers hold. */
static int run_round(struct team *team, int err, struct copies *copies, struct transfer *transfers,
                     char *buffers, int64_t slice)
{
    size_t count = 0;
    for (struct copy *it = copies->items; it < copies->items + copies->count; it++) {
        struct transfer transfer = {it->peer, it->sends, buffers + count * slice,
                                    min64(slice, range_left(&it->range))};
        if (transfer.size && it->sends)
            err = rest_if_many(copies, it->range.part,
                               range_read(&it->range, err, &transfer.data, transfer.size));
        if (transfer.size)
            transfers[count++] = transfer;
    }
    err = first_error(err, team_transfer(team, transfers, count));
    /* Those that receive come first. */
    for (struct copy *it = copies->items; it < copies->items + copies->count && !it->sends; it++)
        if (range_left(&it->range)) {
            err = range_write(&it->range, err, transfers->data, transfers->size);
            err = rest_if_many(copies, it->range.part, err);
            transfers++;
        }
    return err;
}

int copies_run(struct team *team, int err, struct copies *copies)
{
    enum { COPIES, BYTES };
    struct maxima most = {.of[COPIES] = (int64_t)copies->count};
    for (size_t i = 0; i < copies->count; i++)
        most.of[BYTES] = max64(most.of[BYTES], range_left(&copies->items[i].range));
    sort(copies->items, copies->count, sizeof *copies->items, by_peer_and_key);
    err = team_exchange_many(team, err, NULL, &most);

    struct transfer *transfers = NULL;
    char *buffers = NULL;
    int64_t slice = min64(slice_size(team, most.of[COPIES], LARGEST_SLICE), most.of[BYTES]);
    if (!err && slice) {
        err = team_agree(team, first_error(ALLOCATE(transfers, copies->count),
                                           allocate_pages(&buffers, copies->count * slice)));
        for (int64_t rounds = err ? 0 : divide_up(most.of[BYTES], slice); rounds; rounds--)
            err = run_round(team, err, copies, transfers, buffers, slice);
        err = team_agree(team, err);
    }
    for (size_t i = 0; i < copies->count; i++)
        extents_free(&copies->items[i].range.extents);
    free(copies->items);
    free(transfers);
    free(buffers);
    return err;
}
