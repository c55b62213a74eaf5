/* The loop of rounds, and a counting sort. */
#include "state/rounds.h"

/* It is a variable so that tests can lower it. */
int64_t least_round_bytes = 4 * MiB;

/* With many members, each message is still to be worth sending. */
int64_t round_bytes(const struct team *team)
{
    return least_round_bytes * max64(1, min64(team->size / 256, 8));
}

bool exchange_round(struct team *team, int *err, struct messages *messages, bool has_more)
{
    enum { HAS_MORE, HAS_FAILED };
    struct maxima all = {{has_more, *err != 0}};
    *err = team_exchange_many(team, *err, messages, &all);
    return all.of[HAS_MORE] && !all.of[HAS_FAILED];
}

int buckets_fill(struct buckets *buckets, size_t nbuckets, const uint32_t *numbers, size_t count)
{
    int err = grow(&buckets->starts, &buckets->starts_room, nbuckets + 2, sizeof(uint32_t));
    if (err || (err = grow(&buckets->order, &buckets->order_room, count, sizeof(uint32_t))))
        return err;
    /* Each bucket's start is kept one place later, and moves on to its end as it is filled. */
    uint32_t *next = buckets->starts + 1, *order = buckets->order;
    memset(buckets->starts, 0, (nbuckets + 2) * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++)
        next[numbers[i] + 1]++;
    for (size_t bucket = 1; bucket < nbuckets; bucket++)
        next[bucket] += next[bucket - 1];
    for (size_t i = 0; i < count; i++)
        order[next[numbers[i]]++] = i;
    return 0;
}
