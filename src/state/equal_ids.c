/* The search for two equal ids. Each goes to its clerk, who looks for equal ones among those it
 * gets. A table or a sort of them all would miss the cache for each. So the clerk first narrows
 * them down:
 *
 * 1. An id is a suspect if a Bloom filter of the ids before it may have it. About 1 in 500 is.
 * 2. The ids that a Bloom filter of the suspects may have are sorted.
 *
 * Who has an id is asked only once it has been found twice. */
#include "state/directory.h"
#include "state/ids.h"

/* An id sets four bits of one word. */
struct filter {
    uint64_t *words;
    uint64_t nwords;
};

static int filter_make(struct filter *filter, size_t nwords)
{
    filter->nwords = min64((int64_t)nwords + 1, UINT32_MAX);
    int err = allocate_pages(&filter->words, filter->nwords * sizeof *filter->words);
    if (!err)
        memset(filter->words, 0, filter->nwords * sizeof *filter->words);
    return err;
}

static uint64_t *word_of(struct filter filter, uint64_t hash)
{
    return &filter.words[(uint32_t)hash * filter.nwords >> 32];
}

/* The hash's highest bits have chosen the clerk, so they tell little. */
static uint64_t bits_of(uint64_t hash)
{
    uint64_t one = 1;
    return one << (hash & 63) | one << (hash >> 6 & 63) | one << (hash >> 32 & 63) |
           one << (hash >> 38 & 63);
}

static bool may_have(struct filter filter, uint64_t hash)
{
    return (*word_of(filter, hash) & bits_of(hash)) == bits_of(hash);
}

static void find_suspects(const int64_t *ids, size_t count, struct filter earlier,
                          struct filter suspects)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hash_of_id(ids[i]);
        if (i + IDS_AHEAD < count)
            __builtin_prefetch(word_of(earlier, hash_of_id(ids[i + IDS_AHEAD])), 1);
        if (may_have(earlier, hash))
            *word_of(suspects, hash) |= bits_of(hash);
        *word_of(earlier, hash) |= bits_of(hash);
    }
}

/* Leaves only some of the ids, among them all that are there twice. */
static int narrow_down(struct buffer *list)
{
    size_t count = list->size / sizeof(int64_t), kept = 0;
    int64_t *ids = (void *)list->data;
    struct filter earlier = {0}, suspects = {0};
    int err = filter_make(&earlier, count / 4);
    if (!err && !(err = filter_make(&suspects, count / 128))) {
        find_suspects(ids, count, earlier, suspects);
        for (size_t i = 0; i < count; i++)
            if (may_have(suspects, hash_of_id(ids[i])))
                ids[kept++] = ids[i];
        list->size = kept * sizeof *ids;
    }
    free(earlier.words);
    free(suspects.words);
    return err;
}

/* Leaves one id that is there twice, or none. */
static int keep_repeated(struct buffer *ids)
{
    int err = narrow_down(ids);
    int64_t *sorted = (void *)ids->data;
    size_t count = err ? 0 : ids->size / sizeof *sorted;
    sort(sorted, count, sizeof *sorted, by_number64);
    ids->size = 0;
    for (size_t i = 1; i < count && !ids->size; i++)
        if (sorted[i] == sorted[i - 1]) {
            sorted[0] = sorted[i];
            ids->size = sizeof *sorted;
        }
    return err;
}

static int take_ids(void *ids, const struct message *message)
{
    struct sent_ids sent = sent_ids_of(message);
    put(ids, sent.ids, sent.count * sizeof *sent.ids);
    return buffer_status(ids);
}

/* Collective: the error for an id that is in more than one row. */
static int refuse_twice(struct team *team, const char *set, int64_t id, const int64_t *ids,
                        int64_t count)
{
    struct buffer owners = {0};
    for (int64_t i = 0, found = 0; i < count && found < 2; i++)
        if (ids[i] == id) {
            put(&owners, &(int64_t){team->rank}, sizeof(int64_t));
            found++;
        }
    int err = team_pool(team, 0, &owners);
    const int64_t *ranks = (void *)owners.data;
    size_t nranks = owners.size / sizeof *ranks;
    sort(owners.data, nranks, sizeof *ranks, by_number64);
    if (!err && nranks < 2)
        err = refuse("the ids of set %.200s have changed while they were saved", set);
    else if (!err && ranks[0] == ranks[1])
        err = refuse("id %" PRId64 " of set %.200s is in two rows of rank %d", id, set,
                     (int)ranks[0]);
    else if (!err)
        err =
            refuse("id %" PRId64 " of set %.200s has two owners, ranks %d and %d; a ghost must not "
                   "be saved",
                   id, set, (int)ranks[0], (int)ranks[1]);
    buffer_free(&owners);
    return err;
}

int refuse_equal_ids(struct team *team, const char *set, const int64_t *ids, int64_t count,
                     int64_t all)
{
    struct directory directory = {.team = team};
    struct buffer received = {0};
    int64_t share = all / team->size;
    buffer_reserve(&received, (share + share / 16) * sizeof *ids);
    int err = directory_send_all(&directory, ids, 0, count, take_ids, &received);
    directory_free(&directory);
    if (!(err = team_pool(team, err ? err : keep_repeated(&received), &received)) && received.size)
        err = refuse_twice(team, set, *(const int64_t *)(void *)received.data, ids, count);
    buffer_free(&received);
    return team_agree(team, err);
}
