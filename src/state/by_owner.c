/* The route of a set by owner. A member asks the program's function for the owner of each row of
 * its share, and each owner then says where among its rows those go: in the order of storage. */
#include "state/route.h"

/* So many bytes of rows are given to the function at a time, while they are in the cache. */
#define PART (512 * KiB)

struct dealing {
    struct route *route;
    const struct ownership *ownership;
    const struct wanted_column *column;
    uint32_t *next; /* by owner: the row that it gets next */
    int64_t part;   /* in rows */
    int *owners;    /* of one part */
    char *converted;
};

/* How many of the first owners are this one. Mostly all are, and memcmp finds that fastest. */
static int64_t count_leading(const int *owners, int64_t count, int owner)
{
    if (count && *owners == owner && !memcmp(owners, owners + 1, (count - 1) * sizeof *owners))
        return count;
    int64_t done = 0;
    while (done < count && owners[done] == owner)
        done++;
    return done;
}

static int add_moves(struct dealing *it, int64_t row, int64_t count)
{
    struct route *route = it->route;
    const struct team *team = route->container->team;
    int64_t done = route->kept == row ? count_leading(it->owners, count, team->rank) : 0;
    route->kept += done;
    it->next[team->rank] += done;
    if (done < count && !route->moves.room)
        buffer_reserve(&route->moves, (route->count - route->kept) * sizeof(struct move));
    struct move *move = buffer_extend(&route->moves, (count - done) * sizeof *move);
    for (; move && done < count; done++) {
        int owner = it->owners[done];
        if (owner < 0 || owner >= team->size)
            return refuse("the owner function of set %.200s gives the rank %d for a row, but there "
                          "are %d",
                          it->ownership->column.set, owner, team->size);
        *move++ = (struct move){row + done, it->next[owner]++, owner};
    }
    return buffer_status(&route->moves);
}

static int ask_for_owners(struct dealing *it, const char *values, int64_t row, int64_t count)
{
    const struct wanted_column *wanted = it->column;
    if (is_conversion(&wanted->conversion)) {
        convert(&wanted->conversion, it->converted, element_size(wanted->column.type), values,
                element_size(wanted->array->description.type), count * wanted->column.width);
        values = it->converted;
    }
    memset(it->owners, -1, count * sizeof *it->owners);
    it->ownership->owner(count, values, it->owners, it->ownership->context);
    return add_moves(it, row, count);
}

static int64_t stored_row_size(const struct wanted_column *wanted)
{
    return wanted->column.width * element_size(wanted->array->description.type);
}

/* The column's share is kept, so that it need not be read again. */
static int provide_room(struct dealing *it)
{
    struct route *route = it->route;
    const struct wanted_column *column = it->column;
    int64_t stored = stored_row_size(column), wanted = column->column.stride;
    it->part = divide_up(PART, max64(stored, wanted));
    route->held_column = column->array;
    int err = allocate_pages(&route->held, route->count * stored);
    if (err || (err = ALLOCATE(it->next, route->container->team->size)) ||
        (err = ALLOCATE(it->owners, it->part)))
        return err;
    return ALLOCATE(it->converted, is_conversion(&column->conversion) ? it->part * wanted : 0);
}

/* Members that read alone do not wait for each other, and so may give different errors. */
static int find_owners(struct dealing *it)
{
    const struct route *route = it->route;
    struct team *team = route->container->team;
    int64_t width = it->column->column.width, size = stored_row_size(it->column), row = 0;
    bool must_meet = share_is_read_together(route);
    int64_t round = must_meet ? divide_up(round_bytes(team), size) : it->part;
    int err = 0;
    do {
        int64_t end = min64(route->count, row + round);
        err = share_read(route, err, route->held_column, (route->first + row) * width,
                         (end - row) * width, route->held + row * size);
        for (; !err && row < end; row = min64(row + it->part, end))
            err = ask_for_owners(it, route->held + row * size, row, min64(it->part, end - row));
    } while (end_round(team, must_meet, &err, NULL, row < route->count));
    return err;
}

struct arrival {
    int64_t member, count;
};

/* Each member tells each owner how many rows it has for it, and hears at which row those begin. */
static int place_rows(struct dealing *it, int err, int64_t *rows)
{
    struct team *team = it->route->container->team;
    struct messages messages = {0};
    struct buffer arrivals = {0};
    for (int owner = 0; !err && owner < team->size; owner++)
        if (it->next[owner])
            put(message_to(&messages, owner), &(struct arrival){team->rank, it->next[owner]},
                sizeof(struct arrival));
    err = team_exchange(team, err, &messages, NULL);
    messages_take_texts(&messages, &arrivals);
    sort(arrivals.data, arrivals.size / sizeof(struct arrival), sizeof(struct arrival),
         by_number64);
    *rows = 0;
    for_each_item (const struct arrival, arrival, arrivals) {
        put64(message_to(&messages, (int)arrival->member), *rows);
        *rows += arrival->count;
    }
    if (!err && !(err = buffer_status(&arrivals)) && *rows > MOST_ROWS)
        err = refuse("set %.200s would have more than %d rows on rank %d",
                     it->ownership->column.set, MOST_ROWS, team->rank);
    err = team_exchange(team, err, &messages, NULL);
    for_each_message (message, &messages) {
        struct reader body = message_body(message);
        it->next[message->from] = take64(&body);
    }
    messages_free(&messages);
    buffer_free(&arrivals);
    return team_agree(team, err);
}

int route_by_owner(struct route *route, const struct ownership *ownership,
                   const struct wanted_column *column, int64_t *rows)
{
    struct dealing it = {route, ownership, .column = column};
    int err = team_agree(route->container->team, provide_room(&it));
    if (!err && !(err = place_rows(&it, find_owners(&it), rows))) {
        route->kept_to = it.next[route->container->team->rank];
        for_each_item (struct move, move, route->moves)
            move->to += it.next[move->member];
    }
    free(it.next);
    free(it.owners);
    free(it.converted);
    return err;
}
