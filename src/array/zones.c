/* The borders of the zones come from a random sample of the boxes, which all members get. */
#include "array/zones.h"

#include "format/crc.h"

/* A zone is worth its messages from about 256 * 16 boxes on. They are variables so that tests can
 * lower them. */
int64_t zone_boxes_per_sample = 256, zone_least_samples = 16;

/* How one array is cut. Zone z reaches from border z - 1 to border z, and the members take zones in
 * turn. */
struct cutting {
    struct box_set samples;
    struct buffer borders; /* as int64_t, rising */
    int axis, first_member;
    size_t own; /* the place of this member's zone in its list */
};

struct dealing {
    const struct container *container;
    const struct team *team;
    const struct catalog *catalog;
    struct cutting *cuttings; /* by array */
    struct buffer samples;
    struct messages *messages;
};

static bool has_zones(const struct array *array)
{
    return !array->description.list && !array->flaw.text;
}

static bool may_be_cut(const struct array *array)
{
    return has_zones(array) && array->nboxes >= 2 * zone_least_samples * zone_boxes_per_sample;
}

typedef void box_visitor(struct dealing *it, int64_t array, box_ref box);

static void visit_own_boxes(struct dealing *it, bool applies(const struct array *),
                            box_visitor *visit)
{
    const struct catalog *catalog = it->catalog;
    for (int stream = 0; stream < catalog->nstreams; stream++)
        for (size_t i = 0; i < catalog->batches[stream].count; i++) {
            const struct batch *batch = &catalog->batches[stream].items[i];
            const struct array *array = catalog_array(catalog, batch->name);
            for (size_t k = 0; k < batch->boxes.count && applies(array); k++)
                visit(it, array - catalog->arrays, &batch->boxes.items[k]);
        }
}

static void put_numbered_box(const struct dealing *it, struct buffer *to, int64_t array,
                             box_ref box)
{
    put64(to, array);
    box_put(to, box, it->catalog->arrays[array].description.ndims);
}

static struct box take_numbered_box(const struct dealing *it, struct reader *from, int64_t *array)
{
    *array = take64(from);
    return box_take(from, it->catalog->arrays[*array].description.ndims);
}

static void sample_by_chance(struct dealing *it, int64_t array, box_ref box)
{
    /* A checksum is linear, so its low bits alone could follow a pattern of the boxes. */
    uint64_t chance = crc32c(box->task, &box->at, sizeof box->at) * UINT64_C(0x9E3779B97F4A7C15);
    if ((chance >> 32) % zone_boxes_per_sample == 0)
        put_numbered_box(it, &it->samples, array, box);
}

/* Collective. */
static int pool_samples(struct dealing *it, struct team *team, int err)
{
    if (!err)
        visit_own_boxes(it, may_be_cut, sample_by_chance);
    err = team_pool(team, err, &it->samples);
    for (struct reader rest = reader_of(&it->samples); !err && rest.left;) {
        int64_t array;
        struct box box = take_numbered_box(it, &rest, &array);
        err = box_set_add(&it->cuttings[array].samples, box);
    }
    return err;
}

/* The axis across which the fewest boxes reach into several zones: that along which they are the
 * shortest, for the length of their bounds. */
static int choose_axis(const struct box_set *samples, int ndims)
{
    int best = 0;
    double best_spread = 0;
    for (int d = 0; d < ndims; d++) {
        int64_t from = INT64_MAX, to = 0;
        double lengths = 0;
        for (box_ref box = samples->items; box < samples->items + samples->count; box++) {
            from = min64(from, box->from[d]);
            to = max64(to, box->to[d]);
            lengths += (double)(box->to[d] - box->from[d]);
        }
        double spread = (double)(to - from) / lengths;
        best = spread > best_spread ? d : best;
        best_spread = spread > best_spread ? spread : best_spread;
    }
    return best;
}

static int find_borders(struct cutting *cutting, int ndims, int members)
{
    const struct box_set *samples = &cutting->samples;
    int64_t count = (int64_t)samples->count, zones = min64(members, count / zone_least_samples);
    int64_t *starts, last = 0;
    if (zones < 2)
        return 0;
    if (ALLOCATE(starts, count))
        return -ENOMEM;
    cutting->axis = choose_axis(samples, ndims);
    for (int64_t i = 0; i < count; i++)
        starts[i] = samples->items[i].from[cutting->axis];
    sort(starts, count, sizeof *starts, by_number64);
    for (int64_t zone = 1; zone < zones; zone++)
        if (starts[zone * count / zones] > last) {
            last = starts[zone * count / zones];
            put(&cutting->borders, &last, sizeof last);
        }
    free(starts);
    return buffer_status(&cutting->borders);
}

static int count_borders(const struct cutting *cutting)
{
    return (int)(cutting->borders.size / sizeof(int64_t));
}

static int add_own_zone(const struct dealing *it, const struct array *array,
                        struct cutting *cutting, struct zones *zones)
{
    const int64_t *borders = (void *)cutting->borders.data;
    int own = (it->team->rank - cutting->first_member + it->team->size) % it->team->size;
    struct zone zone = {
        array, {.ndims = array->description.ndims}, .boxes.ndims = array->description.ndims};
    if (own > count_borders(cutting))
        return 0;
    memcpy(zone.region.to, array->description.shape, sizeof zone.region.to);
    if (borders && own)
        zone.region.from[cutting->axis] = borders[own - 1];
    if (borders && own < count_borders(cutting))
        zone.region.to[cutting->axis] = borders[own];
    int err = grow(&zones->items, &zones->room, zones->count + 1, sizeof zone);
    if (!err)
        zones->items[cutting->own = zones->count++] = zone;
    return err;
}

static int cut_arrays(struct dealing *it, struct zones *zones)
{
    int err = 0, next_member = 0;
    for (size_t i = 0; !err && i < it->catalog->narrays; i++) {
        const struct array *array = &it->catalog->arrays[i];
        struct cutting *cutting = &it->cuttings[i];
        if (!has_zones(array) ||
            (err = find_borders(cutting, array->description.ndims, it->team->size)))
            continue;
        cutting->first_member = next_member;
        next_member = (next_member + count_borders(cutting) + 1) % it->team->size;
        err = add_own_zone(it, array, cutting, zones);
    }
    return err;
}

/* The zone that has this coordinate. */
static int zone_at(const struct cutting *cutting, int64_t coordinate)
{
    const int64_t *borders = (void *)cutting->borders.data;
    int64_t zone;
    bisect(zone, count_borders(cutting), borders[zone] <= coordinate);
    return (int)zone;
}

static void send_to_zones(struct dealing *it, int64_t array, box_ref box)
{
    const struct cutting *cutting = &it->cuttings[array];
    int last = zone_at(cutting, box->to[cutting->axis] - 1);
    for (int zone = zone_at(cutting, box->from[cutting->axis]); zone <= last; zone++)
        put_numbered_box(
            it, message_more_to(it->messages, (cutting->first_member + zone) % it->team->size),
            array, box);
}

static int by_task_and_place(const void *left, const void *right)
{
    box_ref a = left, b = right;
    return a->task != b->task ? compare64(a->task, b->task) : compare64(a->at, b->at);
}

static int take_boxes(const struct dealing *it, struct zones *zones)
{
    int err = ALLOCATE(zones->members, zones->count ? it->container->overview.tasks : 0);
    for_each_message (message, &zones->received) {
        for (struct reader rest = message_body(message); !err && rest.left;) {
            int64_t array;
            struct box box = take_numbered_box(it, &rest, &array);
            zones->members[box.task] = message->from;
            err = box_set_add(&zones->items[it->cuttings[array].own].boxes, box);
        }
    }
    for (size_t i = 0; i < zones->count; i++)
        sort(zones->items[i].boxes.items, zones->items[i].boxes.count, sizeof(struct box),
             by_task_and_place);
    return err;
}

int zones_deal(const struct container *container, struct team *team, int err,
               const struct catalog *catalog, struct zones *zones)
{
    struct dealing it = {container, team, catalog, .messages = &zones->received};
    int64_t cuts_any = false;
    *zones = (struct zones){0};
    if (!err)
        err = ALLOCATE(it.cuttings, catalog->narrays);
    for (size_t i = 0; !err && team->size > 1 && i < catalog->narrays; i++)
        cuts_any |= may_be_cut(&catalog->arrays[i]);
    err = team_exchange(team, err, NULL, &cuts_any);
    if (cuts_any)
        err = pool_samples(&it, team, err);
    if (!err && it.cuttings && !(err = cut_arrays(&it, zones)))
        visit_own_boxes(&it, has_zones, send_to_zones);
    messages_join(&zones->received);
    if (!(err = team_exchange(team, err, &zones->received, NULL)) && it.cuttings)
        err = take_boxes(&it, zones);
    for (size_t i = 0; it.cuttings && i < catalog->narrays; i++) {
        box_set_free(&it.cuttings[i].samples);
        buffer_free(&it.cuttings[i].borders);
    }
    free(it.cuttings);
    buffer_free(&it.samples);
    return err;
}

void zones_free(struct zones *zones)
{
    for (size_t i = 0; i < zones->count; i++)
        box_set_free(&zones->items[i].boxes);
    free(zones->items);
    free(zones->members);
    messages_free(&zones->received);
}
