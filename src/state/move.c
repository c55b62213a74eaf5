/* Moving the columns of a set along its route. In each round a member reads the next rows of its
 * share from all columns, stores those that it keeps, and sends the others. If all members keep
 * their rows, none waits for another, and each reads one column after the other.
 *
 * A message has the number of its rows, the row that each is to become, and then the elements of
 * each column. Those of a ragged column come after their rows' offsets. Each part is padded to a
 * multiple of 8 bytes. */
#include "state/route.h"

/* So many rows are stored from each column in turn, since columns often share their cache lines. */
enum { BLOCK = 512, ROWS_AHEAD = 16 };

/* One column on its way. */
struct transit {
    const struct array *list;
    const struct wanted_column *wanted; /* NULL if only others want it */
    int64_t width, element;             /* as stored; the second in bytes */
    int64_t *starts; /* if it is ragged: where in the list each row of the share starts, and ends */
    struct buffer room;
    const char *held; /* all rows of the share, if they have been read already; or NULL */

    /* The rows that were read in this round. NULL if they have been read into their place. */
    const char *loaded;

    /* The packed rows that are stored next, and if it is ragged their offsets. */
    const char *next;
    const int64_t *next_starts;
};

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

/* The rows of the program that are stored: those listed, or else those from `first` on. */
struct targets {
    const uint32_t *rows;
    int64_t first, count;
};

static int64_t target_at(struct targets targets, int64_t i)
{
    return targets.rows ? targets.rows[i] : targets.first + i;
}

/* Where a row of the share starts in the list. */
static int64_t start_of(const struct moving *it, const struct transit *transit, int64_t row)
{
    return transit->width == RAGGED ? transit->starts[row]
                                    : (it->route->first + row) * transit->width;
}

/* In a loop the size stays the same, so the branches cost less than a call. */
static inline void copy_row(char *to, const char *from, int64_t size)
{
    if (size > 32 || size < 4) {
        memcpy(to, from, size);
    } else if (size >= 16) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    }
}

/* Storing. */

static void store_elements(struct transit *transit, char *to, int64_t count)
{
    const struct wanted_column *wanted = transit->wanted;
    if (is_conversion(&wanted->conversion))
        convert(&wanted->conversion, to, element_size(wanted->column.type), transit->next,
                transit->element, count);
    else
        copy_row(to, transit->next, count * transit->element);
    transit->next += count * transit->element;
}

static int store_ragged(struct transit *transit, struct targets targets)
{
    const struct column *column = &transit->wanted->column;
    for (int64_t i = 0; i < targets.count; i++, transit->next_starts++) {
        const sion_int64 *offset = column->offsets + target_at(targets, i);
        int64_t length = transit->next_starts[1] - transit->next_starts[0];
        if (offset[1] - offset[0] != length)
            return refuse("a row of column %.200s has %" PRId64 " elements, but its offsets leave "
                          "room for %lld",
                          column->name.text, length, offset[1] - offset[0]);
        if (length)
            store_elements(transit, column->data + *offset * element_size(column->type), length);
    }
    return 0;
}

static void store_fixed(struct transit *transit, struct targets targets)
{
    const struct column *column = &transit->wanted->column;
    char *data = column->data;
    const char *from = transit->next;
    int64_t size = transit->width * transit->element, stride = column->stride;
    if (is_conversion(&transit->wanted->conversion)) {
        for (int64_t i = 0; i < targets.count; i++)
            store_elements(transit, data + target_at(targets, i) * stride, transit->width);
        return;
    }
    transit->next += targets.count * size;
    if (!targets.rows) {
        for (int64_t i = 0; i < targets.count; i++)
            copy_row(data + (targets.first + i) * stride, from + i * size, size);
        return;
    }
    for (int64_t i = 0; i < targets.count; i++) {
        if (i + ROWS_AHEAD < targets.count)
            __builtin_prefetch(data + targets.rows[i + ROWS_AHEAD] * stride, 1);
        copy_row(data + targets.rows[i] * stride, from + i * size, size);
    }
}

static int store(struct moving *it, struct targets targets)
{
    int err = 0;
    for (int64_t done = 0; done < targets.count; done += BLOCK) {
        struct targets block = {targets.rows ? targets.rows + done : NULL, targets.first + done,
                                min64(targets.count - done, BLOCK)};
        for_each_item (struct transit, transit, it->transits) {
            if (err || !transit->wanted || !transit->next)
                continue;
            if (transit->width == RAGGED)
                err = store_ragged(transit, block);
            else
                store_fixed(transit, block);
        }
    }
    return err;
}

static int store_kept(struct moving *it, int64_t row, int64_t end)
{
    for_each_item (struct transit, transit, it->transits) {
        transit->next = transit->loaded;
        transit->next_starts = transit->starts ? transit->starts + row : NULL;
    }
    return store(
        it, (struct targets){NULL, it->route->kept_to + row, min64(end, it->route->kept) - row});
}

static const void *take_padded(struct reader *body, int64_t size)
{
    return view(body, round_up(size, 8));
}

static int store_message(struct moving *it, const struct message *message)
{
    struct reader body = message_body(message);
    struct targets targets = {.count = take64(&body)};
    targets.rows = take_padded(&body, targets.count * (int64_t)sizeof *targets.rows);
    for_each_item (struct transit, transit, it->transits) {
        int64_t elements = targets.count * transit->width;
        if (transit->width == RAGGED) {
            transit->next_starts = view(&body, (targets.count + 1) * sizeof(int64_t));
            elements = transit->next_starts[targets.count];
        }
        transit->next = take_padded(&body, elements * transit->element);
    }
    return store(it, targets);
}

/* Sending. */

/* Some of the round's moves, which go to one member. */
struct picks {
    const struct move *moves;
    const uint32_t *order;
    int64_t count;
    int64_t row; /* the first of the round */
};

static void *put_padded(struct buffer *body, int64_t size)
{
    char *room = buffer_extend(body, round_up(size, 8));
    if (room)
        memset(room + size, 0, round_up(size, 8) - size);
    return room;
}

static void pack_ragged(struct buffer *body, const struct transit *transit, struct picks picks)
{
    const int64_t *starts = transit->starts;
    int64_t *sent = buffer_extend(body, (picks.count + 1) * sizeof *sent), elements = 0;
    for (int64_t i = 0; sent && i <= picks.count; i++) {
        sent[i] = elements;
        const int64_t *start = i < picks.count ? starts + picks.moves[picks.order[i]].from : NULL;
        elements += start ? start[1] - start[0] : 0;
    }
    char *to = put_padded(body, elements * transit->element);
    for (int64_t i = 0; to && i < picks.count; i++) {
        const int64_t *start = starts + picks.moves[picks.order[i]].from;
        int64_t size = (start[1] - start[0]) * transit->element;
        copy_row(to, transit->loaded + (*start - starts[picks.row]) * transit->element, size);
        to += size;
    }
}

static void pack_fixed(struct buffer *body, const struct transit *transit, struct picks picks)
{
    const char *from = transit->loaded;
    int64_t size = transit->width * transit->element;
    char *to = put_padded(body, picks.count * size);
    for (int64_t i = 0; to && i < picks.count; i++)
        copy_row(to + i * size, from + (picks.moves[picks.order[i]].from - picks.row) * size, size);
}

static void pack(struct moving *it, int member, struct picks picks)
{
    struct buffer *body = message_to(&it->messages, member);
    put64(body, picks.count);
    uint32_t *rows = put_padded(body, picks.count * (int64_t)sizeof *rows);
    for (int64_t i = 0; rows && i < picks.count; i++)
        rows[i] = picks.moves[picks.order[i]].to;
    for_each_item (const struct transit, transit, it->transits)
        (transit->width == RAGGED ? pack_ragged : pack_fixed)(body, transit, picks);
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
            pack(it, member, (struct picks){it->moves, buckets->order + start, end - start, row});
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
        for_each_message(message, &it->messages) err = err ? err : store_message(it, message);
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

/* That is the order of the file, so it can be read ahead. Each pass reads one column, and also
 * stores the held ones before it. The last pass stores all that are left. */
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
