/* Sending ids to their clerks, and chaining those with equal hashes. */
#include "state/directory.h"

int directory_send(struct directory *directory, const int64_t *ids, int64_t row, int64_t count,
                   struct messages *messages)
{
    const struct buckets *buckets = &directory->buckets;
    uint64_t size = directory->team->size;
    directory->clerks.size = 0;
    uint32_t *clerks = buffer_extend(&directory->clerks, count * sizeof *clerks);
    if (!clerks)
        return out_of_memory();
    for (int64_t i = 0; i < count; i++)
        clerks[i] = (hash_of_id(ids[i]) >> 32) * size >> 32;
    int err = buckets_fill(&directory->buckets, size, clerks, count);
    for (uint64_t clerk = 0; !err && clerk < size; clerk++) {
        size_t start = buckets->starts[clerk], sent = buckets->starts[clerk + 1] - start;
        if (!sent)
            continue;
        int64_t *sent_ids = buffer_extend(message_to(messages, (int)clerk),
                                          sent * (sizeof(int64_t) + sizeof(uint32_t)));
        if (!sent_ids)
            return out_of_memory();
        uint32_t *sent_rows = (uint32_t *)(sent_ids + sent);
        for (size_t i = 0; i < sent; i++) {
            sent_ids[i] = ids[buckets->order[start + i]];
            sent_rows[i] = row + buckets->order[start + i];
        }
    }
    return err;
}

static int take_listings(struct directory *directory, const struct message *message)
{
    struct sent_ids sent = sent_ids_of(message);
    struct listing *listings = buffer_extend(&directory->listings, sent.count * sizeof *listings);
    for (size_t i = 0; listings && i < sent.count; i++)
        listings[i] = (struct listing){sent.ids[i], sent.rows[i], .member = message->from};
    return buffer_status(&directory->listings);
}

static int chain(struct directory *directory)
{
    struct listing *listings = (void *)directory->listings.data;
    size_t count = directory->listings.size / sizeof *listings;
    if (count >= UINT32_MAX)
        return refuse("one rank would have to hold %zu ids", count);
    /* A small table is sparse, as most ids that are looked up in it are absent. */
    directory->nheads =
        min64(max64(2 * (int64_t)count, min64(32 * (int64_t)count + 1, MiB)), UINT32_MAX);
    int err = allocate_pages(&directory->heads, directory->nheads * sizeof(uint32_t));
    if (err)
        return err;
    memset(directory->heads, 0, directory->nheads * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        if (i + IDS_AHEAD < count)
            __builtin_prefetch(head_of(directory, listings[i + IDS_AHEAD].id), 1);
        uint32_t *head = head_of(directory, listings[i].id);
        listings[i].next = *head;
        *head = i + 1;
    }
    return 0;
}

int directory_make(struct directory *directory, const int64_t *ids, int64_t first, int64_t end)
{
    struct team *team = directory->team;
    struct messages messages = {0};
    int err = 0;
    buffer_reserve(&directory->listings,
                   (end - first + (end - first) / 16) * sizeof(struct listing));
    for (bool goes_on = true; goes_on;) {
        int64_t count = min64(end - first, ids_per_round(team));
        if (!err && count)
            err = directory_send(directory, ids + first, first, count, &messages);
        first += count;
        goes_on = exchange_round(team, &err, &messages, first < end);
        for_each_message(message, &messages) err = err ? err : take_listings(directory, message);
        messages.bytes.size = 0;
    }
    messages_free(&messages);
    return team_agree(team, err ? err : chain(directory));
}

void directory_free(struct directory *directory)
{
    buffer_free(&directory->listings);
    buffer_free(&directory->clerks);
    buckets_free(&directory->buckets);
    free(directory->heads);
}
