/* A keeper cuts the wanted boxes of a batch into units, and chooses a reader for each: where
 * possible a member that wants much of it, so that a read with the cut of the write sends nothing.
 * Where members want long runs of a unit, each reads its own, and nothing is sent either. */
#include "array/assign.h"

#include "array/read.h"

/* Two readers both read the checksum's piece that lies across the border of their units. With units
 * of this size, that adds an eighth at most. */
#define UNIT (16 * MAX_PIECE)

#define MOST_COST (INT64_MAX / 64) /* so that sums do not overflow */

/* If more members than this want a part of a unit, none wants enough to be its natural reader. */
enum { FEW = 16 };

/* In place of a reader: all who want a part of the unit read their own. */
enum { EACH = -1 };

/* A wish travels as a box with its stream's task, whose `at` says whether the member can read that
 * stream. */
struct wish {
    struct box box;
    int member;
};

struct keeper {
    struct container *container;
    const struct team *team;
    const struct array *array;
    int64_t *loads; /* by member: the bytes that this keeper has given it to read */
    box_ref *told;  /* by member: the last box that it has heard of */
    int64_t turns;
    struct messages answers;

    struct box_set wishes; /* for the present batch; here `task` is the member */
    struct box_list boxes, found;
};

void wish_put(struct buffer *message, const struct stream *stream, const struct region *region)
{
    box_put(message,
            &(struct box){region->from, region->to, !stream->out_of_reach, .task = stream->task},
            region->ndims);
}

static bool is_in_reach_of(box_ref wish)
{
    return wish->at;
}

static struct region corners_of(const struct keeper *it, box_ref box)
{
    return region_of(box, it->array->description.ndims);
}

static int64_t bytes_of(const struct keeper *it, const struct region *region)
{
    return region_elements(region) * element_size(it->array->description.type);
}

static int find_wishes(struct keeper *it, const struct region *region, size_t most)
{
    it->found.count = 0;
    return box_set_find(&it->wishes, region, most, &it->found);
}

/* Of those found that want at least half as much as any other, the one with the least work. Each
 * keeper starts with itself, or all would choose the same. */
static int natural_reader(const struct keeper *it, const struct region *unit)
{
    int64_t shares[FEW], most = 0, best_distance = 0;
    int best = -1;
    for (size_t i = 0; i < it->found.count; i++) {
        struct region share = region_within(unit, it->found.items[i]);
        shares[i] = is_in_reach_of(it->found.items[i]) ? region_elements(&share) : -1;
        most = max64(most, shares[i]);
    }
    for (size_t i = 0; i < it->found.count; i++) {
        int member = it->found.items[i]->task;
        int distance = (member - it->team->rank + it->team->size) % it->team->size;
        if (shares[i] >= most / 2 &&
            (best < 0 || it->loads[member] < it->loads[best] ||
             (it->loads[member] == it->loads[best] && distance < best_distance))) {
            best = member;
            best_distance = distance;
        }
    }
    return best < 0 ? it->team->rank : best;
}

/* Leaves the wishes for the unit found, if they are few. */
static int choose_reader(struct keeper *it, const struct region *unit, int64_t bytes, int *reader)
{
    int err = find_wishes(it, unit, FEW + 1);
    if (it->found.count <= FEW)
        *reader = natural_reader(it, unit);
    else
        *reader = (int)((it->team->rank + (it->container->is_scattered ? 0 : it->turns++)) %
                        it->team->size);
    it->loads[*reader] += it->found.count ? bytes : 0;
    return err;
}

/* The stream's pieces need not be loaded. */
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
static int64_t cost_alone(const struct keeper *it, box_ref box, const struct region *region)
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
static bool is_read_in_parts(const struct keeper *it, box_ref box, const struct region *unit)
{
    int64_t cost = 0, bytes = bytes_of(it, unit);
    if (it->found.count > FEW)
        return false;
    for (size_t i = 0; i < it->found.count; i++) {
        struct region share = region_within(unit, it->found.items[i]);
        if (!is_in_reach_of(it->found.items[i]))
            return false;
        cost += cost_alone(it, box, &share);
    }
    return cost - bytes <= bytes / 6;
}

static struct buffer *begin_item(struct keeper *it, int member, enum item_kind kind, box_ref box)
{
    struct buffer *message = message_more_to(&it->answers, member);
    put64(message, kind);
    box_put(message, box, it->array->description.ndims);
    return message;
}

static void assign(struct keeper *it, int reader, box_ref box, const struct region *region,
                   const box_ref *wishes, size_t count)
{
    struct buffer *message = begin_item(it, reader, ASSIGNMENT, box);
    region_put(message, region);
    put64(message, count);
    for (size_t i = 0; i < count; i++)
        box_put(message, wishes[i], region->ndims);
}

/* Has one member read a region of a box for all who want a part of it, or EACH its own. */
static int assign_region(struct keeper *it, int reader, box_ref box, const struct region *region)
{
    int err = find_wishes(it, region, SIZE_MAX);
    for (size_t i = 0; !err && reader == EACH && i < it->found.count; i++)
        assign(it, it->found.items[i]->task, box, region, &it->found.items[i], 1);
    if (!err && reader != EACH && it->found.count)
        assign(it, reader, box, region, it->found.items, it->found.count);
    return err;
}

/* Tells those who want a part of a box that it exists. If that is only `reader`, it needs no
 * assignment, and *is_done is set. */
static int announce_box(struct keeper *it, box_ref box, int reader, bool *is_done)
{
    struct region whole = corners_of(it, box);
    int err = find_wishes(it, &whole, SIZE_MAX);
    *is_done = it->found.count == 1 && (*it->found.items)->task == reader;
    for (size_t i = 0; !err && i < it->found.count; i++) {
        int member = it->found.items[i]->task;
        if (it->told[member] != box)
            begin_item(it, member, *is_done ? OWN_BOX : WANTED_BOX, box);
        it->told[member] = box;
    }
    return err;
}

static int assign_large_box(struct keeper *it, box_ref box)
{
    struct view stored = stored_view(it->array, box);
    struct region whole = corners_of(it, box), unit;
    int reader, err = announce_box(it, box, EACH, &(bool){false});
    for (struct slices units = slices_of(&stored, &whole, &stored, UNIT);
         !err && next_slice(&units, &unit);)
        if (!(err = choose_reader(it, &unit, bytes_of(it, &unit), &reader)))
            err = assign_region(it, is_read_in_parts(it, box, &unit) ? EACH : reader, box, &unit);
    return err;
}

/* Assigns the first box, or as one unit all that lie close behind it, and says how many that were.
 */
static int assign_next_boxes(struct keeper *it, const box_ref *boxes, size_t count, size_t *done)
{
    struct region bounds = corners_of(it, *boxes);
    int64_t bytes = bytes_of(it, &bounds);
    *done = 1;
    if (bytes > UNIT)
        return assign_large_box(it, *boxes);
    for (; *done < count; ++*done) {
        struct region next = corners_of(it, boxes[*done]);
        if (bytes_of(it, &next) > UNIT - (boxes[*done]->at - (*boxes)->at))
            break;
        bytes += bytes_of(it, &next);
        region_widen(&bounds, &next);
    }
    /* If the wishes are as small as the boxes, any one box shows who wants them. */
    int reader, err = find_wishes(it, &bounds, FEW + 1);
    if (it->found.count > FEW && it->wishes.count > (size_t)it->team->size)
        bounds = corners_of(it, boxes[(it->team->rank + it->turns++) % *done]);
    err = first_error(err, choose_reader(it, &bounds, bytes, &reader));
    for (size_t i = 0; !err && i < *done; i++) {
        struct region whole = corners_of(it, boxes[i]);
        bool is_done;
        if (!(err = announce_box(it, boxes[i], reader, &is_done)) && !is_done)
            err = assign_region(it, reader, boxes[i], &whole);
    }
    return err;
}

/* The boxes that anybody wants, as written; or all, if that is quicker to list. */
static int list_wanted(struct keeper *it, struct box_set *batch)
{
    struct box_list *boxes = &it->boxes;
    int err = 0;
    boxes->count = 0;
    for (size_t i = 0; !err && i < it->wishes.count && boxes->count <= batch->count; i++) {
        struct region wanted = corners_of(it, &it->wishes.items[i]);
        err = box_set_find(batch, &wanted, SIZE_MAX, boxes);
    }
    if (boxes->count > batch->count)
        for (boxes->count = 0; boxes->count < batch->count; boxes->count++)
            boxes->items[boxes->count] = &batch->items[boxes->count];
    box_list_drop_rewritten(boxes, batch->ndims);
    return err;
}

static int assign_batch(struct keeper *it, const struct wish *wishes, size_t count)
{
    struct box_set *batch = NULL;
    int err = array_batch(it->container, it->array,
                          array_outline(it->container, it->array, wishes->box.task), &batch);
    it->wishes.ndims = it->array->description.ndims;
    for (const struct wish *wish = wishes; !err && wish < wishes + count; wish++)
        err = box_set_add(&it->wishes, (struct box){wish->box.from, wish->box.to, wish->box.at,
                                                    .task = wish->member});
    if (!err)
        err = list_wanted(it, batch);
    for (size_t i = 0, done; !err && i < it->boxes.count; i += done)
        err = assign_next_boxes(it, it->boxes.items + i, it->boxes.count - i, &done);
    box_set_free(&it->wishes);
    return err;
}

static int by_task_and_member(const void *left, const void *right)
{
    const struct wish *a = left, *b = right;
    return a->box.task != b->box.task ? compare64(a->box.task, b->box.task)
                                      : compare64(a->member, b->member);
}

int assign_reads(struct container *container, const struct team *team, const struct array *array,
                 struct messages *messages)
{
    struct keeper it = {container, team, .array = array};
    struct buffer list = {0};
    for_each_message (message, messages) {
        for (struct reader rest = message_body(message); rest.left;)
            put(&list, &(struct wish){box_take(&rest, array->description.ndims), message->from},
                sizeof(struct wish));
    }
    struct wish *all = (void *)list.data;
    size_t count = list.size / sizeof *all;
    int err = first_error(buffer_status(&list), ALLOCATE(it.loads, count ? team->size : 0));
    if (!err)
        err = allocate((void *)&it.told, count ? team->size : 0, sizeof(box_ref));
    sort(all, count, sizeof *all, by_task_and_member);
    for (size_t first = 0, next; !err && first < count; first = next) {
        for (next = first + 1; next < count && all[next].box.task == all[first].box.task;)
            next++;
        err = assign_batch(&it, all + first, next - first);
    }
    buffer_free(&list);
    box_list_free(&it.boxes);
    box_list_free(&it.found);
    free(it.loads);
    free((void *)it.told);
    messages_free(messages);
    *messages = it.answers;
    messages_join(messages);
    return err;
}
