/* Sending ids to their clerks, and chaining those with equal hashes. */
#include "state/directory.h"

static uint32_t *head_of(const struct directory *directory, int64_t id)
{
    return &directory->heads[(uint32_t)hash_of_id(id) * directory->nheads >> 32];
}

static struct id_entry *entry_at(const struct directory *directory, uint32_t number)
{
    return (struct id_entry *)(void *)directory->entries.data + number - 1;
}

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

static int take_entries(void *context, const struct message *message)
{
    struct directory *directory = context;
    struct sent_ids sent = sent_ids_of(message);
    struct id_entry *entries = buffer_extend(&directory->entries, sent.count * sizeof *entries);
    for (size_t i = 0; entries && i < sent.count; i++)
        entries[i] = (struct id_entry){sent.ids[i], sent.rows[i], .member = message->from};
    return buffer_status(&directory->entries);
}

static int chain(struct directory *directory)
{
    struct id_entry *entries = (void *)directory->entries.data;
    size_t count = directory->entries.size / sizeof *entries;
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
            __builtin_prefetch(head_of(directory, entries[i + IDS_AHEAD].id), 1);
        uint32_t *head = head_of(directory, entries[i].id);
        entries[i].next = *head;
        *head = i + 1;
    }
    return 0;
}

int directory_send_all(struct directory *directory, const int64_t *ids, int64_t first, int64_t end,
                       int take(void *context, const struct message *), void *context)
{
    struct team *team = directory->team;
    struct messages messages = {0};
    int err = 0;
    for (bool goes_on = true; goes_on;) {
        int64_t count = min64(end - first, ids_per_round(team));
        if (!err && count)
            err = directory_send(directory, ids + first, first, count, &messages);
        first += count;
        goes_on = exchange_round(team, &err, &messages, first < end);
        for_each_message (message, &messages)
            err = err ? err : take(context, message);
        messages.bytes.size = 0;
    }
    messages_free(&messages);
    return err;
}

int directory_make(struct directory *directory, const int64_t *ids, int64_t first, int64_t end)
{
    buffer_reserve(&directory->entries,
                   (end - first + (end - first) / 16) * sizeof(struct id_entry));
    int err = directory_send_all(directory, ids, first, end, take_entries, directory);
    return team_agree(directory->team, err ? err : chain(directory));
}

/* Ids on their way along the chains. */
struct cursors {
    size_t count;
    uint32_t indices[IDS_IN_BLOCK], numbers[IDS_IN_BLOCK]; /* of the id, and of its next entry */
};

static void add_cursor(struct cursors *cursors, size_t *count, size_t index, uint32_t number)
{
    cursors->indices[*count] = index;
    cursors->numbers[*count] = number;
    *count += number != 0;
}

/* Gives the number of matches. The loop has no branch that depends on what it loads. */
static size_t take_step(const struct directory *directory, const int64_t *ids, size_t first,
                        struct cursors *cursors, struct match *matches)
{
    size_t left = 0, found = 0;
    for (size_t i = 0; i < cursors->count; i++)
        __builtin_prefetch(entry_at(directory, cursors->numbers[i]));
    for (size_t i = 0; i < cursors->count; i++) {
        struct id_entry *entry = entry_at(directory, cursors->numbers[i]);
        size_t index = cursors->indices[i];
        matches[found] = (struct match){first + index, entry};
        found += entry->id == ids[index];
        add_cursor(cursors, &left, index, entry->next);
    }
    cursors->count = left;
    return found;
}

int directory_look_up(const struct directory *directory, const int64_t *ids, size_t first,
                      size_t end, struct buffer *matches)
{
    struct cursors cursors;
    struct match found[IDS_IN_BLOCK];
    size_t count = 0;
    matches->size = 0;
    for (size_t i = first; i < end; i++)
        __builtin_prefetch(head_of(directory, ids[i]));
    for (size_t i = first; i < end; i++)
        add_cursor(&cursors, &count, i - first, *head_of(directory, ids[i]));
    for (cursors.count = count; cursors.count;)
        put(matches, found,
            take_step(directory, ids + first, first, &cursors, found) * sizeof *found);
    return buffer_status(matches);
}

void directory_free(struct directory *directory)
{
    buffer_free(&directory->entries);
    buffer_free(&directory->clerks);
    buckets_free(&directory->buckets);
    free(directory->heads);
}
