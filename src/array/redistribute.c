/* The collective read, in which each stored byte is read by one member and sent to those who want
 * it. A member deals only with the boxes that it keeps, wants or reads.
 *
 * 1. By the array's map, each member sends its wishes to the keepers of the batches that they meet.
 * 2. The keepers answer with the boxes that meet each wish, and assign the reading (assign.c).
 * 3. A reader collects what others want in messages, and joins an exchange whenever those are large
 *    enough. That bounds the memory. Elements arrive in any order, so where boxes overlap, a member
 *    stores only those that no later box has. */
#include "array/read.h"

#include "array/assign.h"

#define LEAST_ROUND MiB /* bytes that a member sends in one exchange */
#define MOST_ROUND (16 * MiB)

struct reading {
    struct container *container;
    struct team *team;
    const struct array *array;
    const struct view *views;
    struct buffer corners;
    struct box_set wishes; /* the bounds of the views with elements; `at` is a view's index */
    struct region bounds;  /* of all those */
    struct box_list found;
    int64_t round; /* in bytes */

    struct messages answers;
    struct box_set boxes; /* those that meet a wish, with their corners in the answers */
    bool has_overlaps;
    struct box_list later;

    struct messages messages;
    bool failed_together;
};

/* In a message it is followed by a region of that box, and then by the elements. */
struct origin {
    int64_t task, at;
};

/* Elements of a box on their way into the member's views. Without `loaded`, they are yet to be
 * read.
 */
struct arrival {
    struct reading *reading;
    box_ref box;
    const struct view *loaded;
};

static int store_visible(const struct region *region, void *context)
{
    const struct arrival *arrival = context;
    struct reading *it = arrival->reading;
    it->found.count = 0;
    int err = box_set_find(&it->wishes, region, SIZE_MAX, &it->found);
    for (size_t i = 0; !err && i < it->found.count; i++) {
        const struct view *view = &it->views[it->found.items[i]->at];
        if (arrival->loaded)
            view_copy(view, arrival->loaded, region);
        else
            err = box_read(it->container, it->array, arrival->box, region, view);
    }
    return err;
}

static bool is_later(const struct container *container, box_ref box, box_ref other)
{
    const struct catalog *catalog = catalog_of(container);
    return box->task == other->task ? box->at > other->at
                                    : rank_of_task(container, catalog, box->task) >
                                          rank_of_task(container, catalog, other->task);
}

/* The region lies within the box. */
static int store(struct reading *it, box_ref box, const struct region *region,
                 const struct view *loaded)
{
    struct arrival arrival = {it, box, loaded};
    size_t kept = 0;
    if (!it->has_overlaps)
        return store_visible(region, &arrival);
    it->later.count = 0;
    int err = box_set_find(&it->boxes, region, SIZE_MAX, &it->later);
    for (size_t i = 0; i < it->later.count; i++)
        if (is_later(it->container, it->later.items[i], box))
            it->later.items[kept++] = it->later.items[i];
    it->later.count = kept;
    return err ? err : find_gaps(region, &it->later, store_visible, &arrival);
}

static int64_t bytes_of(const struct reading *it, const struct region *region)
{
    return region_elements(region) * element_size(it->array->description.type);
}

static int store_sent(struct reading *it, struct reader *body)
{
    struct origin origin;
    take(body, &origin, sizeof origin);
    struct region region = region_take(body, it->array->description.ndims);
    struct view sent = view_of(&region, element_size(it->array->description.type),
                               view(body, bytes_of(it, &region)));
    return store(it, &(struct box){.at = origin.at, .task = (int32_t)origin.task}, &region, &sent);
}

/* Sends what has been collected, and stores what arrives. `*busy` becomes whether any member has
 * more to send. */
static int exchange(struct reading *it, int err, int64_t *busy)
{
    bool had_failed = err;
    err = team_exchange(it->team, err, &it->messages, busy);
    /* A member that could not take in its messages tells the others in the next exchange. */
    it->failed_together = had_failed || (err && (err != -ENOMEM || error_pending()->origin >= 0));
    for_each_message (message, &it->messages) {
        for (struct reader body = message_body(message); !err && body.left;)
            err = store_sent(it, &body);
    }
    it->messages.bytes.size = 0; /* the memory serves the next round */
    return err;
}

static int deliver(struct reading *it, box_ref box, const struct view *loaded,
                   const struct region *region, int member)
{
    if (member == it->team->rank)
        return store(it, box, region, loaded);
    struct buffer *body = message_more_to(&it->messages, member);
    put(body, &(struct origin){box->task, box->at}, sizeof(struct origin));
    region_put(body, region);
    struct view packed =
        view_of(region, view_element_size(loaded), buffer_extend(body, bytes_of(it, region)));
    if (!packed.data)
        return out_of_memory();
    view_copy(&packed, loaded, region);
    return (int64_t)body->size < it->round ? 0 : exchange(it, 0, &(int64_t){true});
}

static int read_for_self(struct reading *it, box_ref box, const struct region *region)
{
    struct region wanted =
        region_within(region, &(struct box){.from = it->bounds.from, .to = it->bounds.to});
    return store(it, box, &wanted, NULL);
}

static int read_slice(struct reading *it, box_ref box, const struct region *slice,
                      const struct box_set *wishes)
{
    struct region needed = {0};
    struct view loaded;
    size_t count = wishes->count, wanting = 0, wanting_here = 0;
    for (box_ref wish = wishes->items; wish < wishes->items + count; wish++)
        if (box_meets(wish, slice)) {
            struct region share = region_within(slice, wish);
            region_widen(&needed, &share);
            wanting++;
            wanting_here += wish->task == it->team->rank;
        }
    if (wanting == wanting_here)
        return wanting ? read_for_self(it, box, &needed) : 0;
    int err = box_load(it->container, it->array, box, &needed, &loaded);
    /* Each reader starts elsewhere, or all would send to the same members at once. */
    for (size_t i = 0, first = count * it->team->rank / it->team->size; !err && i < count; i++) {
        box_ref wish = &wishes->items[(first + i) % count];
        struct region share = region_within(slice, wish);
        err = region_elements(&share) ? deliver(it, box, &loaded, &share, wish->task) : 0;
    }
    return err;
}

static int carry_out(struct reading *it, box_ref box, struct reader *assignment)
{
    int ndims = it->array->description.ndims, err = 0;
    struct region region = region_take(assignment, ndims), slice;
    struct view stored = stored_view(it->array, box);
    struct box_set wishes = {0};
    for (int64_t left = take64(assignment); !err && left; left--)
        err = box_set_add(&wishes, box_take(assignment, ndims));
    if (!err && wishes.count == 1 && wishes.items->task == it->team->rank) {
        region = region_within(&region, wishes.items);
        err = read_for_self(it, box, &region);
    } else {
        for (struct slices slices = slices_of(&stored, &region, &stored, it->round);
             !err && next_slice(&slices, &slice);)
            err = read_slice(it, box, &slice, &wishes);
    }
    box_set_free(&wishes);
    return err;
}

typedef int item_visitor(struct reading *it, enum item_kind kind, box_ref box, struct reader *rest);

static int visit_answers(struct reading *it, item_visitor *visit)
{
    int err = 0;
    for_each_message (message, &it->answers) {
        for (struct reader rest = message_body(message); !err && rest.left;) {
            enum item_kind kind = take64(&rest);
            struct box box = box_take(&rest, it->array->description.ndims);
            err = visit(it, kind, &box, &rest);
        }
    }
    return err;
}

static int note_box(struct reading *it, enum item_kind kind, box_ref box, struct reader *rest)
{
    if (kind != ASSIGNMENT)
        return box_set_add(&it->boxes, *box);
    region_take(rest, it->boxes.ndims);
    for (int64_t left = take64(rest); left; left--)
        box_take(rest, it->boxes.ndims);
    return 0;
}

static int read_item(struct reading *it, enum item_kind kind, box_ref box, struct reader *rest)
{
    struct region whole = region_of(box, it->boxes.ndims);
    return kind == ASSIGNMENT ? carry_out(it, box, rest)
           : kind == OWN_BOX  ? read_for_self(it, box, &whole)
                              : 0;
}

/* Boxes overlap if they and the gaps have more elements than the wish. */
static int fill_gaps(struct reading *it, box_ref wish)
{
    struct box_list *boxes = &it->found;
    struct region wanted = region_of(wish, it->boxes.ndims);
    int64_t filled = 0, left = region_elements(&wanted);
    boxes->count = 0;
    int err = it->wishes.count > 1 ? box_set_find(&it->boxes, &wanted, SIZE_MAX, boxes) : 0;
    for (size_t i = 0; !err && it->wishes.count == 1 && i < it->boxes.count; i++)
        err = box_list_add(boxes, &it->boxes.items[i]); /* all meet it, which spares the search */
    for (size_t i = 0; i < boxes->count; i++) {
        struct region share = region_within(&wanted, boxes->items[i]);
        left = max64(-1, left - region_elements(&share));
    }
    if (!err)
        err = array_fill_gaps(catalog_of(it->container), it->array, &it->views[wish->at], boxes,
                              &filled);
    it->has_overlaps |= left < filled;
    return err;
}

static int read_as_assigned(struct reading *it)
{
    struct stream *current = it->container->current;
    it->boxes.ndims = it->array->description.ndims;
    it->round = max64(LEAST_ROUND, min64((int64_t)it->team->size * 64 * KiB, MOST_ROUND));
    int err = visit_answers(it, note_box);
    for (size_t i = 0; !err && i < it->wishes.count; i++)
        err = fill_gaps(it, &it->wishes.items[i]);
    if (!err)
        err = visit_answers(it, read_item);
    return first_error(err, container_select(it->container, current));
}

static int list_wishes(struct reading *it, size_t count)
{
    struct region wanted;
    for (size_t i = 0; i < count; i++)
        if (view_bounds(&it->views[i], NULL, &wanted)) {
            box_put(&it->corners, &(struct box){wanted.from, wanted.to, .at = (int64_t)i},
                    wanted.ndims);
            region_widen(&it->bounds, &wanted);
        }
    int err = buffer_status(&it->corners);
    it->wishes.ndims = it->bounds.ndims;
    for (struct reader rest = reader_of(&it->corners); !err && rest.left;)
        err = box_set_add(&it->wishes, box_take(&rest, it->wishes.ndims));
    return err;
}

static int put_wishes(struct reading *it)
{
    struct box_list *outlines = &it->found;
    int err = 0;
    for (size_t k = 0; !err && k < it->wishes.count; k++) {
        struct region wanted = region_of(&it->wishes.items[k], it->wishes.ndims);
        outlines->count = 0;
        err = array_find_outlines(it->array, &wanted, outlines);
        for (size_t i = 0; !err && i < outlines->count; i++) {
            int task = outlines->items[i]->task;
            wish_put(message_more_to(&it->answers, keeper_of(it->container, it->team, task)),
                     &it->container->streams[task], &wanted);
        }
    }
    messages_join(&it->answers);
    return err;
}

/* Collective. Sets the array on all members, to NULL if none wants anything. */
static int send_wishes(struct reading *it, int err)
{
    /* Both maxima are of the array's number, and then of the member's. */
    enum { HIGHEST, NEGATED_LOWEST };
    const struct catalog *catalog = catalog_of(it->container);
    int64_t size = it->team->size;
    struct maxima all = {{0}};
    if (!err && it->wishes.count) {
        int64_t own = (it->array - catalog->arrays) * size + it->team->rank;
        all = (struct maxima){{[HIGHEST] = own + 1, [NEGATED_LOWEST] = INT64_MAX - own}};
        err = put_wishes(it);
    }
    err = team_exchange_many(it->team, err, &it->answers, &all);
    int64_t highest = all.of[HIGHEST] - 1, lowest = INT64_MAX - all.of[NEGATED_LOWEST];
    it->array = highest < 0 ? NULL : &catalog->arrays[highest / size];
    if (!err && it->array && highest / size != lowest / size)
        err = refuse("tasks %d and %d read different arrays in one collective call",
                     (int)min64(lowest % size, highest % size),
                     (int)max64(lowest % size, highest % size));
    return err;
}

int array_read_together(struct container *container, struct team *team, int err,
                        const struct array *array, const struct view *views, size_t count)
{
    struct reading it = {container, team, array, .views = views};
    err = send_wishes(&it, err ? err : list_wishes(&it, count));
    if (it.array) {
        if (!err)
            err = assign_reads(container, team, it.array, &it.answers);
        if (!(err = team_exchange(team, err, &it.answers, NULL)))
            err = read_as_assigned(&it);
        /* The last exchange is one in which nobody sends, so that nobody can fail alone in it. */
        for (int64_t busy = true; !it.failed_together && (busy || err);) {
            busy = it.messages.bytes.size > 0;
            err = exchange(&it, err, &busy);
        }
    }
    messages_free(&it.answers);
    messages_free(&it.messages);
    buffer_free(&it.corners);
    box_set_free(&it.wishes);
    box_list_free(&it.found);
    box_set_free(&it.boxes);
    box_list_free(&it.later);
    return err;
}
