/* The collective read, in which each stored byte is read by one member and sent to those who want
 * it.
 *
 * The members first tell each other what they want. Each then cuts the stored boxes into the same
 * units of work, and works out the same reader for each unit: where possible a member that wants
 * much of it, so that a read with the cut of the write sends nothing. A reader collects what others
 * want in messages, and joins an exchange whenever those are large enough. That bounds the memory.
 * Where members want long runs of a unit, each reads its own, and nothing is sent either.
 */
#include "array/read.h"

/* Two readers both read the checksum's piece that lies across the border of their units. With units
 * of this size or more, that adds an eighth at most. */
#define LEAST_UNIT (16 * MAX_PIECE)

#define LEAST_ROUND MiB /* bytes that a member sends in one exchange */
#define MOST_ROUND (16 * MiB)
#define MOST_COST (INT64_MAX / 64) /* so that sums do not overflow */

/* If more members than this want a part of a unit, none wants enough to be its natural reader. */
enum { FEW = 16, UNITS_PER_MEMBER = 8 };

struct wish {
    int64_t array; /* its place in the catalog */
    int64_t member;
    int64_t from[SION_MAX_DIMS], to[SION_MAX_DIMS];
};

/* A part of a loaded slice, and the member that wants it. In a message its elements follow. */
struct delivery {
    struct region region;
    int member;
};

struct reading {
    struct container *container;
    struct team *team;
    struct array *array;
    const struct view *view;
    int64_t round, unit; /* in bytes */

    struct buffer wishes;
    struct box *wanted; /* the wishes as boxes, whose task is the member */
    struct box_tree tree;
    int64_t *loads; /* by member: the bytes that it has been given to read */
    int64_t turns;
    bool for_self; /* this member reads only its own part of the present unit */

    struct box_list found, later;
    struct buffer deliveries;
    struct messages messages;
    bool failed_together;
};

static int by_member(const void *left, const void *right)
{
    return compare64(((const struct wish *)left)->member, ((const struct wish *)right)->member);
}

static int index_wishes(struct reading *it)
{
    struct wish *wishes = (void *)it->wishes.data;
    size_t count = it->wishes.size / sizeof *wishes;
    if (ALLOCATE(it->wanted, count) || ALLOCATE(it->loads, it->team->size))
        return -ENOMEM;
    sort(wishes, count, sizeof *wishes, by_member);
    it->array = &catalog_of(it->container)->arrays[wishes->array];
    for (size_t i = 0; i < count; i++) {
        if (wishes[i].array != wishes->array)
            return refuse("tasks %d and %d read different arrays in one collective call",
                          (int)wishes->member, (int)wishes[i].member);
        it->wanted[i] =
            (struct box){wishes[i].from, wishes[i].to, .task = (int32_t)wishes[i].member};
    }
    return tree_build(&it->tree, it->wanted, count, it->array->description.ndims);
}

static int pool_wishes(struct reading *it, int err)
{
    struct region own;
    if (!err && it->array && view_bounds(it->view, NULL, &own)) {
        struct wish wish = {
            it->array - catalog_of(it->container)->arrays, it->team->rank, {0}, {0}};
        memcpy(wish.from, own.from, sizeof own.from);
        memcpy(wish.to, own.to, sizeof own.to);
        put(&it->wishes, &wish, sizeof wish);
    }
    return team_pool(it->team, err, &it->wishes);
}

/* The stored boxes that anybody wants, as written; or all, if that is quicker to list. */
static int list_boxes(struct reading *it, struct box_list *boxes)
{
    struct array *array = it->array;
    int err = 0;
    for (size_t i = 0; !err && i < it->tree.boxes.count && boxes->count <= array->nboxes; i++) {
        struct region wanted = region_of(&it->wanted[i], it->tree.ndims);
        err = array_find_boxes(array, &wanted, boxes);
    }
    if (boxes->count > array->nboxes)
        for (boxes->count = 0; boxes->count < array->nboxes; boxes->count++)
            boxes->items[boxes->count] = &array->boxes[boxes->count];
    box_list_drop_rewritten(boxes, it->tree.ndims);
    return err;
}

static int64_t bytes_of(const struct reading *it, const struct region *region)
{
    return region_elements(region) * element_size(it->array->description.type);
}

/* Sends what has been collected, and stores what arrives. `*busy` becomes whether any member has
 * more to send. */
static int exchange(struct reading *it, int err, int64_t *busy)
{
    bool had_failed = err;
    err = team_exchange(it->team, err, &it->messages, busy);
    /* A member that could not take in its messages tells the others in the next exchange. */
    it->failed_together = had_failed || (err && (err != -ENOMEM || error_pending()->origin >= 0));
    for_each_message(message, &it->messages)
    {
        struct region region;
        struct reader body = message_body(message);
        take(&body, &region, sizeof region);
        struct view sent = view_of(&region, view_element_size(it->view), body.next);
        view_copy(it->view, &sent, &region);
    }
    it->messages.bytes.size = 0; /* the memory serves the next round */
    return err;
}

static int deliver(struct reading *it, const struct view *loaded, const struct delivery *delivery)
{
    const struct region *region = &delivery->region;
    if (delivery->member == it->team->rank) {
        view_copy(it->view, loaded, region);
        return 0;
    }
    struct buffer *body = message_to(&it->messages, delivery->member);
    put(body, region, sizeof *region);
    struct view packed =
        view_of(region, view_element_size(loaded), buffer_extend(body, bytes_of(it, region)));
    if (!packed.data)
        return out_of_memory();
    view_copy(&packed, loaded, region);
    return (int64_t)body->size < it->round ? 0 : exchange(it, 0, &(int64_t){true});
}

static int list_deliveries(const struct region *visible, void *context)
{
    struct reading *it = context;
    it->found.count = 0;
    if (it->for_self) {
        put(&it->deliveries, &(struct delivery){*visible, it->team->rank}, sizeof(struct delivery));
        return buffer_status(&it->deliveries);
    }
    int err = tree_find(&it->tree, visible, SIZE_MAX, &it->found);
    /* Each reader starts elsewhere, or all would send to the same members at once. */
    size_t count = it->found.count, first = count * it->team->rank / it->team->size;
    for (size_t i = 0; i < count; i++) {
        box_ref wanted = it->found.items[(first + i) % count];
        struct delivery delivery = {region_within(visible, wanted), wanted->task};
        put(&it->deliveries, &delivery, sizeof delivery);
    }
    return first_error(err, buffer_status(&it->deliveries));
}

/* Parts arrive in any order, so none is sent that a later box has overwritten. */
static int plan_deliveries(struct reading *it, box_ref box, const struct region *region)
{
    size_t kept = 0;
    it->later.count = it->deliveries.size = 0;
    int err = array_find_boxes(it->array, region, &it->later);
    for (size_t i = 0; i < it->later.count; i++)
        if (it->later.items[i] > box)
            it->later.items[kept++] = it->later.items[i];
    it->later.count = kept;
    return err ? err : find_gaps(region, &it->later, list_deliveries, it);
}

static int read_slice(struct reading *it, box_ref box, const struct region *slice)
{
    int err = plan_deliveries(it, box, slice);
    const struct delivery *all = (void *)it->deliveries.data;
    size_t count = it->deliveries.size / sizeof *all;
    if (err || !count)
        return err;
    if (count == 1 && all->member == it->team->rank)
        return box_read(it->container, it->array, box, &all->region, it->view);

    struct region needed = {0};
    struct view loaded;
    for (size_t i = 0; i < count; i++)
        region_widen(&needed, &all[i].region);
    err = box_load(it->container, it->array, box, &needed, &loaded);
    for (size_t i = 0; !err && i < count; i++)
        err = deliver(it, &loaded, &all[i]);
    return err;
}

static int read_region(struct reading *it, box_ref box, const struct region *region)
{
    struct view stored = stored_view(it->array, box);
    struct region slice;
    int err = 0;
    for (struct slices slices = slices_of(&stored, region, &stored, it->round);
         !err && next_slice(&slices, &slice);)
        err = read_slice(it, box, &slice);
    return err;
}

/* Of the members that want at least half as much as any other, the one with the least work. Sets
 * *reader to -1 if nobody wants the unit. */
static int choose_reader(struct reading *it, box_ref box, const struct region *unit, int64_t bytes,
                         int *reader)
{
    *reader = it->team->size > 1 ? stream_keeper(it->container, box->task) : -1;
    if (*reader >= 0)
        return 0;
    int64_t shares[FEW + 1], most = 0;
    it->found.count = 0;
    int err = tree_find(&it->tree, unit, FEW + 1, &it->found);
    for (size_t i = 0; i < it->found.count; i++) {
        struct region share = region_within(unit, it->found.items[i]);
        most = max64(most, shares[i] = region_elements(&share));
    }
    *reader = it->found.count > FEW ? (int)(it->turns++ % it->team->size) : -1;
    for (size_t i = 0; it->found.count <= FEW && i < it->found.count; i++) {
        int member = it->found.items[i]->task;
        if (shares[i] >= most / 2 && (*reader < 0 || it->loads[member] < it->loads[*reader]))
            *reader = member;
    }
    if (*reader >= 0)
        it->loads[*reader] += bytes;
    return err;
}

/* All members must come to the same size, whether they have loaded the stream's pieces or not. */
static int64_t usual_piece(const struct contents *contents, box_ref box)
{
    if (box->compressed)
        return MAX_PIECE;
    if (contents->stored.count)
        return contents->stored.covered / contents->stored.count;
    int64_t second = contents_find_piece(contents, box->at) + 1;
    return second < contents->npieces ? contents->pieces[second].length : MAX_PIECE;
}

/* What it takes to read a region of a box alone: its runs, and a checksum's piece more for each. */
static int64_t cost_alone(const struct reading *it, box_ref box, const struct region *region)
{
    int64_t piece =
        max64(SHORT_PIECE, usual_piece(&it->container->streams[box->task].contents, box));
    int64_t runs = 1;
    int cut = region->ndims - 1;
    while (cut && box->from[cut] == region->from[cut] && box->to[cut] == region->to[cut])
        cut--;
    for (int d = 0; d < cut; d++)
        runs *= region->to[d] - region->from[d];
    return min64(bytes_of(it, region), MOST_COST) + min64(runs, MOST_COST / MAX_PIECE) * piece;
}

/* Whether those who want a unit can each read their own part, since that adds little. It goes by
 * what choose_reader has found. */
static bool is_read_in_parts(const struct reading *it, box_ref box, const struct region *unit)
{
    int64_t cost = 0, bytes = bytes_of(it, unit);
    if (it->found.count > FEW || it->container->fetched_own_only)
        return false;
    for (size_t i = 0; i < it->found.count; i++) {
        struct region share = region_within(unit, it->found.items[i]);
        cost += cost_alone(it, box, &share);
    }
    return cost - bytes <= bytes / 6;
}

static int read_unit(struct reading *it, box_ref box, const struct region *unit)
{
    int reader, err = choose_reader(it, box, unit, bytes_of(it, unit), &reader);
    it->for_self = !err && is_read_in_parts(it, box, unit);
    struct region own = {0};
    if (it->for_self && it->view->ndims && view_bounds(it->view, unit, &own))
        err = read_region(it, box, &own);
    else if (!err && !it->for_self && reader == it->team->rank)
        err = read_region(it, box, unit);
    it->for_self = false;
    return err;
}

static int read_large_box(struct reading *it, box_ref box, const struct region *whole)
{
    struct view stored = stored_view(it->array, box);
    struct region unit;
    int err = 0;
    for (struct slices units = slices_of(&stored, whole, &stored, it->unit);
         !err && next_slice(&units, &unit);)
        err = read_unit(it, box, &unit);
    return err;
}

/* Reads the first box, or as one unit all that lie close behind it, and says how many that were. */
static int read_next_boxes(struct reading *it, const box_ref *boxes, size_t count, size_t *done)
{
    struct region bounds = region_of(*boxes, it->tree.ndims);
    int64_t bytes = bytes_of(it, &bounds);
    *done = 1;
    if (bytes > it->unit)
        return read_large_box(it, *boxes, &bounds);
    for (; *done < count && boxes[*done]->task == (*boxes)->task; ++*done) {
        struct region next = region_of(boxes[*done], it->tree.ndims);
        if (bytes_of(it, &next) > it->unit - (boxes[*done]->at - (*boxes)->at))
            break;
        bytes += bytes_of(it, &next);
        region_widen(&bounds, &next);
    }
    int reader, err = choose_reader(it, *boxes, &bounds, bytes, &reader);
    for (size_t i = 0; !err && reader == it->team->rank && i < *done; i++) {
        struct region region = region_of(boxes[i], it->tree.ndims);
        err = read_region(it, boxes[i], &region);
    }
    return err;
}

static int read_own_units(struct reading *it)
{
    struct box_list boxes = {0};
    int err = index_wishes(it);
    if (!err)
        err = list_boxes(it, &boxes);

    /* Every member goes through all units, so there must not be many more than members. */
    int64_t share = 0, members = it->team->size;
    for (size_t i = 0; !err && i < boxes.count; i++) {
        struct region region = region_of(boxes.items[i], it->tree.ndims);
        share += bytes_of(it, &region) / members;
    }
    it->unit = max64(LEAST_UNIT, members > FEW ? share / UNITS_PER_MEMBER : 0);
    it->round = max64(LEAST_ROUND, min64(members * 64 * KiB, MOST_ROUND));
    for (size_t i = 0, done; !err && i < boxes.count; i += done)
        err = read_next_boxes(it, boxes.items + i, boxes.count - i, &done);
    box_list_free(&boxes);
    return err;
}

int array_read_together(struct container *container, struct team *team, int err,
                        struct array *array, const struct view *view)
{
    struct reading it = {container, team, array, view, .round = 0};
    struct stream *current = container->current;
    if (!err && array)
        err = array_fill_gaps(catalog_of(container), array, view, &it.found);
    err = pool_wishes(&it, err);
    if (!err && it.wishes.size) {
        err = read_own_units(&it);
        err = first_error(err, container_select(container, current));
        /* The last exchange is one in which nobody sends, so that nobody can fail alone in it. */
        for (int64_t busy = true; !it.failed_together && (busy || err);) {
            busy = it.messages.bytes.size > 0;
            err = exchange(&it, err, &busy);
        }
    }
    buffer_free(&it.wishes);
    buffer_free(&it.deliveries);
    messages_free(&it.messages);
    box_list_free(&it.found);
    box_list_free(&it.later);
    tree_free(&it.tree);
    free(it.wanted);
    free(it.loads);
    return err;
}
