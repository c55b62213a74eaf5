/* Summing up ids, to spare the search for two that are equal. */
#include "state/ids.h"

#include "format/crc.h"
#include "state/directory.h"

struct id_summary {
    int64_t count, lowest, highest;
    uint64_t sum;
};

struct checked_set {
    int64_t name_sum;
    uint64_t sum;
};

static struct id_summary summary_of(const int64_t *ids, int64_t count)
{
    struct id_summary it = {count, INT64_MAX, INT64_MIN, 0};
    for (int64_t i = 0; i < count; i++) {
        it.lowest = min64(it.lowest, ids[i]);
        it.highest = max64(it.highest, ids[i]);
        it.sum += hash_of_id(ids[i]);
    }
    return it;
}

/* Collective: replaces each member's summary with that of all. */
static int join_summaries(struct team *team, struct id_summary *summary)
{
    struct id_summary all = summary_of(NULL, 0);
    struct buffer bytes = {0};
    put(&bytes, summary, sizeof *summary);
    int err = team_gather(team, 0, &bytes);
    for_each_item (const struct id_summary, it, bytes)
        all = (struct id_summary){all.count + it->count, min64(all.lowest, it->lowest),
                                  max64(all.highest, it->highest), all.sum + it->sum};
    buffer_free(&bytes);
    err = TEAM_ANNOUNCE(team, err, NULL, &all);
    *summary = all;
    return err;
}

/* Collective. Each member sums up its share of the range. */
static int compare_with_range(struct team *team, const struct id_summary *all, bool *is_range)
{
    struct id_summary range = {0};
    *is_range = false;
    if ((uint64_t)all->highest - (uint64_t)all->lowest != (uint64_t)all->count - 1)
        return 0;
    for (int64_t i = team->rank; i < all->count; i += team->size)
        range.sum += hash_of_id(all->lowest + i);
    int err = join_summaries(team, &range);
    *is_range = range.sum == all->sum;
    return err;
}

struct interval {
    int64_t first, last;
};

/* Collective: whether each member's ids ascend, within an interval that no other's meet. */
static int compare_intervals(struct team *team, const int64_t *ids, int64_t count, bool *are_apart)
{
    struct buffer intervals = {0};
    int64_t is_mixed = false;
    for (int64_t i = 1; !is_mixed && i < count; i++)
        is_mixed = ids[i] <= ids[i - 1];
    if (count)
        put(&intervals, &(struct interval){ids[0], ids[count - 1]}, sizeof(struct interval));
    int err = team_gather(team, 0, &intervals);
    const struct interval *sorted = (void *)intervals.data;
    size_t nintervals = intervals.size / sizeof *sorted;
    sort(intervals.data, nintervals, sizeof *sorted, by_number64);
    for (size_t i = 1; i < nintervals; i++)
        is_mixed |= sorted[i].first <= sorted[i - 1].last;
    buffer_free(&intervals);
    err = team_exchange(team, err, NULL, &is_mixed);
    *are_apart = !is_mixed;
    return err;
}

static struct checked_set *find_checked(struct buffer *checked, const char *set)
{
    struct checked_set first = {number_of_text(set), 0};
    for_each_item (struct checked_set, it, *checked)
        if (it->name_sum == first.name_sum)
            return it;
    checked->failed = false;
    struct checked_set *added = buffer_extend(checked, sizeof first);
    return added ? memcpy(added, &first, sizeof first) : NULL;
}

int ids_check(struct team *team, struct buffer *checked, const char *set, const int64_t *ids,
              int64_t count)
{
    struct checked_set *last = find_checked(checked, set);
    struct id_summary all = summary_of(ids, count);
    bool all_differ;
    int err = team_agree(team, last ? 0 : out_of_memory());
    if (err || !last || (err = join_summaries(team, &all)) || !all.count || all.sum == last->sum)
        return err;
    if (!(err = compare_intervals(team, ids, count, &all_differ)) && !all_differ &&
        !(err = compare_with_range(team, &all, &all_differ)) && !all_differ)
        err = refuse_equal_ids(team, set, ids, count, all.count);
    if (!err)
        last->sum = all.sum;
    return err;
}
