/* Moving the columns of a set along its route. In each round a member reads the next rows of its
 * share from all columns, stores those that it keeps, and sends the others. If all members keep
 * their rows, none waits for another, and each reads one column after the other. */
#include "state/transit.h"

struct moving {
    const struct route *route;
    struct team *team;
    struct buffer transits;
    bool must_meet;                       /* after each round */
    const struct move *moves, *moves_end; /* that are left */
    struct messages messages;
    struct buffer members;
    struct buckets buckets;
};

/* Where a row of the share starts in the list. */
static int64_t start_of(const struct moving *it, const struct transit *transit, int64_t row)
{
    return transit->width == RAGGED ? transit->starts[row]
                                    : (it->route->first + row) * transit->width;
}

static int store_kept(struct moving *it, int64_t row, int64_t end)
{
    for_each_item (struct transit, transit, it->transits) {
        transit->next = transit->loaded;
        transit->next_starts = transit->starts ? transit->starts + row : NULL;
    }
    return transits_store(&it->transits, (struct targets){NULL, it->route->kept_to + row,
                                                          min64(end, it->route->kept) - row});
}

static int send_moved(struct moving *it, int64_t row, size_t count)
{
    const struct buckets *buckets = &it->buckets;
    it->members.size = 0;
    uint32_t *members = buffer_extend(&it->members, count * sizeof *members);
    if (!members)
        return out_of_memory();
    for (size_t i = 0; i < count; i++)
        members[i] = it->moves[i].member;
    int err = buckets_fill(&it->buckets, it->team->size, members, count);
    for (int member = 0; !err && member < it->team->size; member++) {
        uint32_t start = buckets->starts[member], end = buckets->starts[member + 1];
        if (start < end)
            transits_pack(&it->transits,
                          (struct picks){it->moves, buckets->order + start, end - start, row},
                          message_to(&it->messages, member));
    }
    it->moves += count;
    return err;
}

/* Reading. */

static int64_t bytes_of_rows(const struct moving *it, int64_t row, int64_t end)
{
    int64_t bytes = 0;
    for_each_item (const struct transit, transit, it->transits)
        bytes += (start_of(it, transit, end) - start_of(it, transit, row)) * transit->element;
    return bytes + (end - row) * (int64_t)sizeof(uint32_t);
}

static int64_t end_of_round(const struct moving *it, int64_t row)
{
    /* A round without an exchange is cheap, and a smaller one stays in the cache. */
    int64_t most = round_bytes(it->team) / (it->must_meet ? 1 : 8);
    int64_t end = min64(row + 1, it->route->count);
    for (int64_t step = (int64_t)1 << 30; step; step /= 2)
        if (end + step <= it->route->count && bytes_of_rows(it, row, end + step) <= most)
            end += step;
    return end;
}

/* Where rows that all stay here can be read to, with no copy; or NULL. */
static char *place_of_kept(const struct moving *it, const struct transit *transit, int64_t row)
{
    const struct wanted_column *wanted = transit->wanted;
    return wanted && !is_conversion(&wanted->conversion) && transit->width != RAGGED &&
                   wanted->column.stride == transit->width * transit->element
               ? wanted->column.data + (it->route->kept_to + row) * wanted->column.stride
               : NULL;
}

static int load(struct moving *it, int err, struct transit *transit, int64_t row, int64_t end,
                bool all_stay)
{
    const struct route *route = it->route;
    int64_t first = err ? 0 : start_of(it, transit, row);
    int64_t count = err ? 0 : start_of(it, transit, end) - first;
    if (transit->held) {
        transit->loaded = transit->held + row * transit->width * transit->element;
        return err;
    }
    char *place = all_stay ? place_of_kept(it, transit, row) : NULL;
    transit->room.size = 0;
    transit->loaded = place ? NULL : buffer_extend(&transit->room, count * transit->element);
    return share_read(route, err ? err : buffer_status(&transit->room), transit->list, first, count,
                      place ? place : transit->room.data);
}

static int run_rounds(struct moving *it, int err)
{
    bool goes_on = true;
    for (int64_t row = 0, end; goes_on; row = end) {
        size_t nmoves = 0;
        end = end_of_round(it, row);
        while (it->moves + nmoves < it->moves_end && it->moves[nmoves].from < end)
            nmoves++;
        for_each_item (struct transit, transit, it->transits)
            err = load(it, err, transit, row, end, row < end && !nmoves && end <= it->route->kept);
        if (!err && !(err = store_kept(it, row, end)) && nmoves)
            err = send_moved(it, row, nmoves);
        goes_on = end_round(it->team, it->must_meet, &err, &it->messages, end < it->route->count);
        for_each_message (message, &it->messages)
            err = err ? err : transits_store_message(&it->transits, message);
        it->messages.bytes.size = 0;
    }
    return err;
}

/* Storing a column costs a pass over the records that it lies in, however narrow it is. So a narrow
 * one is read whole, and is stored in the pass of a later one. `*waiting` counts the bytes that
 * each row has so held for that pass, which are at most a quarter of a record. */
static int hold_if_narrow(struct moving *it, int err, struct transit *transit, int64_t *waiting)
{
    int64_t size = transit->width * transit->element;
    if (err || transit->held || !transit->wanted || transit->width == RAGGED ||
        *waiting + size > transit->wanted->column.stride / 4)
        return err;
    buffer_reserve(&transit->room, it->route->count * size);
    if (!transit->room.room)
        return 0; /* without the memory it has a pass of its own */
    err = load(it, 0, transit, 0, it->route->count, false);
    transit->held = transit->loaded;
    *waiting += size;
    return err;
}

static int run_pass(const struct moving *all, int err, struct transit *transits, size_t count)
{
    struct moving some = {all->route, all->team,
                          .transits = {(char *)transits, .size = count * sizeof *transits}};
    err = run_rounds(&some, err);
    for (size_t i = 0; i < count; i++)
        buffer_free(&transits[i].room);
    return err;
}

/* A writer stores a column in one piece, which can be read ahead. Each pass reads one column, and
 * also stores the held ones before it. The last pass stores all that are left. */
static int run_column_by_column(struct moving *it, int err)
{
    struct transit *transits = (void *)it->transits.data;
    size_t count = it->transits.size / sizeof *transits, first = 0;
    size_t to_read = count - (count && transits[count - 1].held);
    int64_t waiting = 0;
    for (size_t i = 0; i + 1 < to_read; i++) {
        err = hold_if_narrow(it, err, &transits[i], &waiting);
        if (transits[i].held)
            continue;
        err = run_pass(it, err, transits + first, i + 1 - first);
        first = i + 1;
        waiting = 0;
    }
    return run_pass(it, err, transits + first, count - first);
}

static int move_rows(struct moving *it)
{
    int64_t must_meet = it->moves < it->moves_end || share_is_read_together(it->route);
    int err = team_exchange(it->team, 0, NULL, &must_meet);
    it->must_meet = must_meet;
    return team_agree(it->team, must_meet ? run_rounds(it, err) : run_column_by_column(it, err));
}

/* Preparing. */

/* Collective. The rows of a ragged share start after those of all shares before it. */
static int find_starts(struct moving *it, struct transit *transit)
{
    struct share {
        int64_t first, elements;
    };
    const struct route *route = it->route;
    const struct array *list = transit->list;
    const struct array *lengths =
        catalog_array(catalog_of(route->container), lengths_name(list->name).text);
    int64_t size = list->description.shape[0], own = 0, before = 0, all = 0;
    struct buffer shares = {0};
    int err = allocate_pages(&transit->starts, (route->count + 1) * sizeof(int64_t));
    int64_t *starts = transit->starts;
    err = share_read(route, err, lengths, route->first, route->count, starts);
    for (int64_t row = 0, length; !err && row < route->count; row++, own += length) {
        if ((length = starts[row]) < 0 || length > size - own)
            err = refuse_lengths(list->name);
        starts[row] = own;
        length = err ? 0 : length;
    }
    put(&shares, &(struct share){route->first, own}, sizeof(struct share));
    if (!(err = team_pool(it->team, err, &shares)))
        for_each_item (const struct share, share, shares) {
            all = all < 0 || share->elements > size - all ? -1 : all + share->elements;
            before += all >= 0 && share->first < route->first ? share->elements : 0;
        }
    buffer_free(&shares);
    if (err || all != size)
        return err ? err : refuse_lengths(list->name);
    starts[route->count] = own;
    for (int64_t row = 0; row <= route->count; row++)
        starts[row] += before;
    return 0;
}

int move_columns(const struct route *route, int err, const struct buffer *lists,
                 const struct buffer *wanted)
{
    const struct catalog *catalog = catalog_of(route->container);
    const struct move *moves = (void *)route->moves.data;
    const struct wanted_column *next = (void *)wanted->data;
    size_t left = wanted->size / sizeof *next;
    struct moving it = {route, route->container->team, .moves = moves,
                        .moves_end = moves ? moves + route->moves.size / sizeof *moves : NULL};
    for_each_item (const struct array *const, list, *lists) {
        const struct description *stored = &(*list)->description;
        struct transit transit = {
            *list, .element = element_size(stored->type),
            .held = *list == route->held_column ? route->held : NULL,
            .width = column_width(catalog, *list, stored->shape[0] / max64(1, route->stored))};
        if (left && next->array == *list) {
            transit.wanted = next++;
            left--;
        }
        put(&it.transits, &transit, sizeof transit);
    }
    err = team_agree(it.team, err ? err : buffer_status(&it.transits));
    for_each_item (struct transit, transit, it.transits)
        if (!err && transit->width == RAGGED)
            err = find_starts(&it, transit);
    if (!err)
        err = move_rows(&it);
    for_each_item (struct transit, transit, it.transits) {
        free(transit->starts);
        buffer_free(&transit->room);
    }
    buffer_free(&it.transits);
    messages_free(&it.messages);
    buffer_free(&it.members);
    buckets_free(&it.buckets);
    return err;
}
