/* Comparing overlapping boxes without moving their data.
 *
 * Each member lists the overlaps in its zones. An overlap has two sides, which are the same region
 * in two tasks' boxes. The member asks the keeper of each side for its checksum; the keeper reads
 * the region from its own stream, a slice at a time; and the member compares the answers. */
#include "array/compare.h"

#include "array/judge.h"
#include "array/read.h"
#include "format/crc.h"

#define ADVICE "fix the boxes, or say overlaps=any"

struct overlap_side {
    const struct array *array;
    box_ref box;
    size_t region_at; /* in the plan's regions */
    uint64_t sum;
};

typedef struct overlap_side *side_ref;

/* What a member keeps for its zones. */
struct plan {
    struct overlap_side *sides; /* the two of each overlap are adjacent */
    size_t nsides, room;
    struct buffer regions;
    side_ref *by_place;      /* the sides in the order of the streams, with equal ones adjacent */
    const struct zone *zone; /* that is being searched */
};

/* Followed by the box, and by the region to be summed. */
struct question {
    int64_t number; /* in the plan's `by_place` */
    int32_t type, ndims;
};

struct answer {
    int64_t number;
    uint64_t sum;
};

/* The keepers' part. */

/* A reader of one stream of an open container, which may be a writer. It borrows the descriptor and
 * the chunks' fills, and has a buffer and a cursor of its own, so the stream stays as it is. */
struct rereader {
    struct stream *original; /* NULL until it is begun */
    bool was_open;           /* the original's file */
    struct channel channel;
    struct stream stream;
    struct container container;
    struct catalog catalog; /* only for its room to read in */
    struct box box;         /* that is being read */
    struct buffer slice;
};

static int rereader_end(struct rereader *it)
{
    struct stream *original = it->original;
    it->original = NULL;
    if (!original)
        return 0;
    free(it->stream.bases);
    free(it->channel.buffer);
    return it->was_open ? 0 : part_close(&original->channel->part);
}

static int rereader_begin(struct rereader *it, struct stream *original)
{
    struct channel *channel = original->channel;
    it->was_open = channel->part.is_open;
    channel_drop_window(channel);
    int err = part_reopen(&channel->part);
    if (err || (err = channel_flush(channel)))
        return err;
    it->original = original;
    it->channel = (struct channel){.part = channel->part, .big_endian = channel->big_endian};
    it->channel.part.writable = false;
    /* Without the checksums: a writer's are not final, and they would make a read take in more. */
    it->stream = (struct stream){
        .channel = &it->channel,
        .start = original->start,
        .stride = original->stride,
        .capacity = original->capacity,
        .contents = {.fills = original->contents.fills, .chunks = original->contents.chunks},
        .task = original->task};
    it->container = (struct container){
        .channel = &it->channel, .streams = &it->stream, .nstreams = 1, .attachment = &it->catalog};
    it->catalog.frames.stream = NULL;
    return 0;
}

/* The checksum of the region's elements in row-major order, whatever the shape of the box. */
static int sum_region(struct rereader *it, const struct array *array, const struct region *region,
                      uint64_t *sum)
{
    int64_t element = element_size(array->description.type);
    struct view whole = view_of(region, element, NULL);
    struct region slice;
    int err = 0;
    for (struct slices slices = slices_of(&whole, region, &whole, SLICE);
         !err && next_slice(&slices, &slice);) {
        int64_t size = region_elements(&slice) * element;
        it->slice.size = 0;
        struct view packed = view_of(&slice, element, buffer_extend(&it->slice, size));
        err = packed.data ? box_read(&it->container, array, &it->box, &slice, &packed)
                          : out_of_memory();
        if (!err)
            *sum = crc64(*sum, packed.data, size);
    }
    return err;
}

static int answer_one(const struct container *container, struct rereader *it,
                      struct reader *questions, struct buffer *answers)
{
    struct question question;
    take(questions, &question, sizeof question);
    it->box = box_take(questions, question.ndims);
    struct region region = region_take(questions, question.ndims);
    struct array array = {.description = {.type = question.type, .ndims = question.ndims}};
    struct answer answer = {question.number, 0};

    struct stream *stream = container_find(container, it->box.task);
    it->box.task = 0; /* the rereader's only one */
    int err = 0;
    if (stream != it->original && !(err = rereader_end(it)))
        err = rereader_begin(it, stream);
    if (!err)
        err = sum_region(it, &array, &region, &answer.sum);
    put(answers, &answer, sizeof answer);
    return err;
}

static int answer_all(const struct container *container, const struct messages *questions,
                      struct messages *answers)
{
    struct rereader *rereader;
    int err = ALLOCATE(rereader, 1);
    if (err)
        return err;
    for_each_message (message, questions) {
        struct buffer *body = message_to(answers, message->from);
        for (struct reader rest = message_body(message); !err && rest.left;)
            err = answer_one(container, rereader, &rest, body);
    }
    err = first_error(err, rereader_end(rereader));
    catalog_clear(&rereader->catalog);
    buffer_free(&rereader->slice);
    free(rereader);
    return err;
}

/* The part of a member that has zones. */

static int add_overlap(box_ref one, box_ref other, const struct region *region, void *context)
{
    struct plan *plan = context;
    const struct zone *zone = plan->zone;
    /* Beyond the zone, the boxes that may have overwritten these are not known. */
    struct region inside =
        region_within(region, &(struct box){.from = zone->region.from, .to = zone->region.to});
    if (!region_elements(&inside))
        return 0;
    int err = grow(&plan->sides, &plan->room, plan->nsides + 2, sizeof *plan->sides);
    if (err)
        return err;
    plan->sides[plan->nsides++] = (struct overlap_side){zone->array, one, plan->regions.size, 0};
    plan->sides[plan->nsides++] = (struct overlap_side){zone->array, other, plan->regions.size, 0};
    region_put(&plan->regions, &inside);
    return buffer_status(&plan->regions);
}

static int list_overlaps(struct plan *plan, const struct zones *zones,
                         int found(int err, void *context), void *context)
{
    int err = 0;
    for (size_t i = 0; !err && i < zones->count; i++) {
        const struct zone *zone = plan->zone = &zones->items[i];
        const struct array *array = zone->array;
        size_t before = plan->nsides;
        err = find_overlaps(zone->boxes.items, zone->boxes.count, zone->boxes.ndims, add_overlap,
                            plan);
        if (err == REFUSED) {
            struct error why = error_take();
            plan->nsides = before;
            err = found(refuse("array %.200s: %.200s; " ADVICE, array->name, why.text), context);
        }
    }
    return err;
}

static struct region region_of_side(const struct plan *plan, const struct overlap_side *side)
{
    struct reader rest = {.next = plan->regions.data + side->region_at,
                          .left = plan->regions.size - side->region_at};
    return region_take(&rest, side->array->description.ndims);
}

static int compare_places(const void *left, const void *right, void *plan)
{
    const struct overlap_side *a = *(const side_ref *)left, *b = *(const side_ref *)right;
    if (a->box != b->box)
        return a->box->task != b->box->task ? compare64(a->box->task, b->box->task)
                                            : compare64(a->box->at, b->box->at);
    const int64_t *corners = (const void *)((const struct plan *)plan)->regions.data;
    const int64_t *of_a = corners + a->region_at / sizeof *corners;
    const int64_t *of_b = corners + b->region_at / sizeof *corners;
    int order = 0;
    for (int i = 0; !order && i < 2 * a->array->description.ndims; i++)
        order = compare64(of_a[i], of_b[i]);
    return order;
}

/* Where many tasks are compared with one, that one is asked only once. */
static bool repeats_previous(struct plan *plan, size_t number)
{
    return number && !compare_places((const void *)&plan->by_place[number - 1],
                                     (const void *)&plan->by_place[number], plan);
}

static int ask(struct plan *plan, const int *members, struct messages *questions)
{
    int err = allocate((void *)&plan->by_place, plan->nsides, sizeof(side_ref));
    if (err)
        return err;
    for (size_t i = 0; i < plan->nsides; i++)
        plan->by_place[i] = &plan->sides[i];
    qsort_r((void *)plan->by_place, plan->nsides, sizeof(side_ref), compare_places, plan);

    for (size_t i = 0; i < plan->nsides; i++) {
        if (repeats_previous(plan, i))
            continue;
        const struct overlap_side *side = plan->by_place[i];
        const struct description *whole = &side->array->description;
        struct buffer *body = message_more_to(questions, members[side->box->task]);
        struct region region = region_of_side(plan, side);
        put(body, &(struct question){(int64_t)i, whole->type, whole->ndims},
            sizeof(struct question));
        box_put(body, side->box, whole->ndims);
        region_put(body, &region);
    }
    return 0;
}

static void take_answers(struct plan *plan, const struct messages *answers)
{
    for_each_message (message, answers) {
        for (struct reader rest = message_body(message); rest.left;) {
            struct answer answer;
            take(&rest, &answer, sizeof answer);
            plan->by_place[answer.number]->sum = answer.sum;
        }
    }
    for (size_t i = 0; i < plan->nsides; i++)
        if (repeats_previous(plan, i))
            plan->by_place[i]->sum = plan->by_place[i - 1]->sum;
}

static int refuse_difference(const struct plan *plan, const struct overlap_side *sides)
{
    struct region region = region_of_side(plan, sides);
    int64_t last[SION_MAX_DIMS] = {0};
    for (int d = 0; d < region.ndims; d++)
        last[d] = region.to[d] - 1;
    bool is_one = region_elements(&region) == 1;
    int one = sides[0].box->task, other = sides[1].box->task;
    return refuse("array %.200s: tasks %d and %d overlap with different values %s %s%s%s; " ADVICE,
                  sides->array->name, one < other ? one : other, one < other ? other : one,
                  is_one ? "at element" : "somewhere from element",
                  element_name(region.from, region.ndims).text, is_one ? "" : " to ",
                  is_one ? "" : element_name(last, region.ndims).text);
}

static int judge(const struct plan *plan, int found(int err, void *context), void *context)
{
    const struct array *told = NULL;
    int err = 0;
    for (size_t i = 0; !err && i < plan->nsides; i += 2) {
        const struct overlap_side *sides = &plan->sides[i];
        if (sides->array != told && sides[0].sum != sides[1].sum) {
            told = sides->array;
            err = found(refuse_difference(plan, sides), context);
        }
    }
    return err;
}

int compare_overlaps(struct container *container, struct team *team, int err,
                     const struct zones *zones, int found(int err, void *context), void *context)
{
    struct plan plan = {0};
    struct messages questions = {0}, answers = {0};
    if (!err && !(err = list_overlaps(&plan, zones, found, context)) && plan.nsides)
        err = ask(&plan, zones->members, &questions);
    int64_t any = !err && plan.nsides;
    err = team_exchange(team, err, &questions, &any);

    if (!err && questions.bytes.size)
        err = answer_all(container, &questions, &answers);
    messages_free(&questions);
    if (any)
        err = team_exchange(team, err, &answers, NULL);
    if (!err && plan.by_place) {
        take_answers(&plan, &answers);
        err = judge(&plan, found, context);
    }
    messages_free(&answers);
    free(plan.sides);
    free((void *)plan.by_place);
    buffer_free(&plan.regions);
    return err;
}
