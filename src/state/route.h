/* How the rows of a set get from the checkpoint to the members that want them.
 *
 * Each member reads a *share* of the stored rows: those that it has saved, or on another number of
 * ranks an even part. Its *route* says where each of those goes. On the partition that has saved,
 * all stay where they are, and the route is a single number.
 *
 *   share.c     the share, and reading from it
 *   by_id.c     the route of a set by id
 *   by_owner.c  the route of a set by owner
 *   move.c      moving columns along a route
 *   transit.c   storing and packing the rows that it has read
 *
 * The calls are collective and have one outcome, unless they say otherwise. */
#ifndef STATE_ROUTE_H
#define STATE_ROUTE_H

#include "state/rounds.h"
#include "state/state.h"

/* A row of the share becomes a row of a member. */
struct move {
    uint32_t from, to, member;
};

struct route {
    struct container *container;
    int64_t stored;       /* rows of the set */
    int64_t first, count; /* of the share */
    bool is_as_saved;     /* on all members */

    int64_t kept, kept_to; /* so many rows at the start of the share stay here, from that row on */
    struct buffer moves;   /* the others, and further copies of those; in the order of `from` */

    /* The share of a column that has been read already, or NULL. */
    const struct array *held_column;
    char *held;
};

/* A column that this member is to fill. */
struct wanted_column {
    struct column column;
    const struct array *array;
    struct conversion conversion;
};

/* share.c. Only share_read is collective. */

/* A list from which the rows of a set can be counted, or NULL. */
const struct array *set_find(const struct catalog *catalog, const char *set);

/* The width that a list is marked with, or `otherwise`. */
int64_t column_width(const struct catalog *catalog, const struct array *list, int64_t otherwise);

/* The elements that a rank has added to a list. */
void list_share(const struct container *container, const struct array *list, int rank,
                int64_t *first, int64_t *count);

/* Starts a route from any column of this width. With `evenly`, the shares differ by a row at most.
 */
int route_begin(struct route *route, struct container *container, const struct array *column,
                int64_t width, bool evenly);
void route_free(struct route *route);

static inline bool share_is_read_together(const struct route *route)
{
    return route->container->is_scattered && !route->is_as_saved;
}

/* Reads elements of a list as they are stored. If the share is read together, all members must call
 * it equally often. Otherwise it does not communicate, and its errors are not shared. */
int share_read(const struct route *route, int err, const struct array *list, int64_t first,
               int64_t count, void *data);

/* by_id.c. `stored` is the set's column of ids. */
int route_by_id(struct route *route, const char *set, const struct array *stored, int64_t rows,
                const int64_t *ids);

/* by_owner.c */
int route_by_owner(struct route *route, const struct ownership *ownership,
                   const struct wanted_column *column, int64_t *rows);

/* move.c. `lists` are all that any member wants, and `wanted` this member's, both in the order of
 * the catalog. */
int move_columns(const struct route *route, int err, const struct buffer *lists,
                 const struct buffer *wanted);

#endif
