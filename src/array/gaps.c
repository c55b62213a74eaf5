/* What boxes, which may overlap, leave uncovered.
 *
 * The region is cut in two at an edge of one of the boxes, and so on, until each part lies in a box
 * or meets none. For the ways in which programs cut arrays that takes n log n steps. */
#include "array/region.h"

/* Contrived boxes in many dimensions could take far longer than these steps for each. */
enum { STEPS_PER_BOX = 4096, SPARE_STEPS = 1 << 26 };

struct search {
    int (*visit)(const struct region *gap, void *context);
    void *context;
    int64_t steps_left;
    uint64_t random;
};

struct cut {
    int axis;
    int64_t at;
    size_t below, above; /* the boxes that reach into either side */
};

/* An edge within the region, of a box picked at random; -1 if there is none along this axis. */
static int64_t some_edge(struct search *search, const struct region *region, const box_ref *boxes,
                         size_t count, int axis)
{
    search->random = search->random * 6364136223846793005U + 1;
    for (size_t tried = 0, i = (search->random >> 33) % count; tried < count; tried++) {
        if (boxes[i]->from[axis] > region->from[axis])
            return boxes[i]->from[axis];
        if (boxes[i]->to[axis] < region->to[axis])
            return boxes[i]->to[axis];
        i = i + 1 < count ? i + 1 : 0;
    }
    return -1;
}

static double cost_of(struct cut cut)
{
    return (double)cut.below * (double)cut.below + (double)cut.above * (double)cut.above;
}

/* No box covers the region, so each has an edge within it. */
static struct cut choose_cut(struct search *search, const struct region *region,
                             const box_ref *boxes, size_t count)
{
    struct cut best = {.axis = -1};
    for (int axis = 0; axis < region->ndims; axis++) {
        int64_t a = some_edge(search, region, boxes, count, axis);
        if (a < 0)
            continue;
        int64_t b = some_edge(search, region, boxes, count, axis);
        int64_t c = some_edge(search, region, boxes, count, axis);
        struct cut cut = {axis, max64(min64(a, b), min64(max64(a, b), c)), 0, 0}; /* the median */
        for (size_t i = 0; i < count; i++) {
            cut.below += boxes[i]->from[axis] < cut.at;
            cut.above += boxes[i]->to[axis] > cut.at;
        }
        if (best.axis < 0 || cost_of(cut) < cost_of(best))
            best = cut;
    }
    return best;
}

static bool is_slab(box_ref box, struct region region, int axis)
{
    region.from[axis] = box->from[axis];
    region.to[axis] = box->to[axis];
    return box_covers(box, &region);
}

static int by_start(const void *left, const void *right, void *axis)
{
    return compare64((*(const box_ref *)left)->from[*(int *)axis],
                     (*(const box_ref *)right)->from[*(int *)axis]);
}

/* Whether the region is covered by the boxes that span it along all axes but this one. Without this
 * test, n rows that cross n columns would be cut into n * n parts. */
static bool slabs_cover(const struct region *region, box_ref *boxes, size_t count, int axis)
{
    size_t slabs = 0;
    for (size_t i = 0; i < count; i++)
        if (is_slab(boxes[i], *region, axis))
            swap_boxes(&boxes[slabs++], &boxes[i]);
    qsort_r((void *)boxes, slabs, sizeof(box_ref), by_start, &axis);
    int64_t reached = region->from[axis];
    for (size_t i = 0; i < slabs && boxes[i]->from[axis] <= reached; i++)
        reached = max64(reached, boxes[i]->to[axis]);
    return reached >= region->to[axis];
}

/* Moves the boxes that meet the region to the front, and counts them. */
static size_t keep_meeting(const struct region *region, box_ref *boxes, size_t count, bool *covered)
{
    size_t kept = 0;
    for (size_t i = 0; i < count && !*covered; i++)
        if (box_meets(boxes[i], region)) {
            *covered = box_covers(boxes[i], region);
            swap_boxes(&boxes[kept++], &boxes[i]);
        }
    return kept;
}

/* NOLINTNEXTLINE(misc-no-recursion): each cut is at a median of random edges */
static int search_in(struct search *search, struct region region, box_ref *boxes, size_t count)
{
    for (;;) {
        bool covered = false;
        if ((search->steps_left -= (int64_t)count) < 0)
            return refuse("the boxes of an array overlap in too many ways to be checked");
        count = keep_meeting(&region, boxes, count, &covered);
        if (covered || !count)
            return covered ? 0 : search->visit(&region, search->context);

        struct cut cut = choose_cut(search, &region, boxes, count);
        bool cuts_many = cut.below + cut.above > count + count / 4;
        for (int axis = 0; cuts_many && axis < region.ndims; axis++)
            if (slabs_cover(&region, boxes, count, axis))
                return 0;

        struct region below = region;
        below.to[cut.axis] = region.from[cut.axis] = cut.at;
        int err = search_in(search, below, boxes, count);
        if (err)
            return err;
    }
}

/* A number that looks random, for each edge on each axis. */
static uint64_t scramble(int64_t edge, int axis)
{
    uint64_t bits = ((uint64_t)edge + 1) * 0x9E3779B97F4A7C15U + axis * 0xD1B54A32D192ED03U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

/* The volume of the box's part in the region, if the edges lay at their scrambled places. */
static uint64_t scrambled_volume(box_ref box, const struct region *region)
{
    uint64_t volume = 1;
    for (int d = 0; d < region->ndims; d++) {
        int64_t from = max64(box->from[d], region->from[d]);
        volume *= scramble(max64(from, min64(box->to[d], region->to[d])), d) - scramble(from, d);
    }
    return volume;
}

/* Whether each element lies in exactly one box, as is usual. Then the volumes add up wherever the
 * edges lie. Else they do so less often than damage passes a checksum. */
static bool is_tiled(const struct region *region, const struct box_list *boxes)
{
    uint64_t left = scrambled_volume(&(struct box){.from = region->from, .to = region->to}, region);
    for (size_t i = 0; i < boxes->count; i++)
        left -= scrambled_volume(boxes->items[i], region);
    return !left;
}

int find_gaps(const struct region *region, struct box_list *boxes,
              int visit(const struct region *gap, void *context), void *context)
{
    struct search search = {visit, context, (int64_t)boxes->count * STEPS_PER_BOX + SPARE_STEPS, 1};
    return region_elements(region) && !is_tiled(region, boxes)
               ? search_in(&search, *region, boxes->items, boxes->count)
               : 0;
}
