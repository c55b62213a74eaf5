/* Sending rows to other members in rounds of bounded size. */
#ifndef STATE_ROUNDS_H
#define STATE_ROUNDS_H

#include "team/team.h"

/* The bytes that a member sends in one round. */
int64_t round_bytes(const struct team *team);

/* The exchange of one round, which updates *err. Gives whether another round follows: if any member
 * has more to do, and none had failed. A member can fail alone after the last, so the members must
 * then agree. `messages` may be NULL. */
bool exchange_round(struct team *team, int *err, struct messages *messages, bool has_more);

/* The same if the members `must_meet`. Otherwise each goes on alone, until it is done or fails. */
static inline bool end_round(struct team *team, bool must_meet, int *err, struct messages *messages,
                             bool has_more)
{
    return must_meet ? exchange_round(team, err, messages, has_more) : !*err && has_more;
}

/* The indices of some items, in the order of a small number that each has, such as a member. Those
 * with the number N are in `order` from starts[N] up to starts[N + 1]. */
struct buckets {
    uint32_t *starts, *order;
    size_t starts_room, order_room;
};

/* The numbers are below `nbuckets`. The order is stable. It uses the memory of the last call again.
 */
int buckets_fill(struct buckets *buckets, size_t nbuckets, const uint32_t *numbers, size_t count);

static inline void buckets_free(struct buckets *buckets)
{
    free(buckets->starts);
    free(buckets->order);
}

#endif
