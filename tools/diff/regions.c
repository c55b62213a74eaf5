/* A region is cut in two at the edge of a box, until it is empty or can be read without much waste.
 * The box is picked at random, which like the pivot of a quicksort keeps the cuts shallow. */
#include "regions.h"

#include <stdlib.h>

#include "../common/corners.h"

/* Reading so many fill values costs less than another cut: for each stored element, and in all. */
enum { WASTE_FACTOR = 4, SPARE_ELEMENTS = 1024 };

struct boxes {
    struct corners near;
    bool cover; /* the region, so they need no further look */
};

struct search {
    const struct promise *promises;
    region_visitor *visit;
    void *context;
    uint64_t random;
};

static sion_int64 overlap(const sion_box *region, const sion_int64 *box, int dim)
{
    sion_int64 start = region->start[dim], end = start + region->count[dim];
    sion_int64 from = box[dim], to = box[region->ndims + dim];
    sion_int64 length = (to < end ? to : end) - (from > start ? from : start);
    return length > 0 ? length : 0;
}

/* Keeps the boxes that meet the region, by moving them to the front. Counts their elements in it.
 */
static double narrow(struct boxes *boxes, const sion_box *region)
{
    int ndims = region->ndims;
    sion_int64 all = elements_in(region);
    size_t kept = 0;
    double stored = 0;
    for (size_t i = 0; i < boxes->near.count && !boxes->cover; i++) {
        sion_int64 *box = corners_at(&boxes->near, i, ndims), elements = 1;
        for (int dim = 0; dim < ndims; dim++)
            elements *= overlap(region, box, dim);
        if (!elements)
            continue;
        sion_int64 *front = corners_at(&boxes->near, kept++, ndims);
        for (int n = 0; n < 2 * ndims; n++) {
            sion_int64 number = front[n];
            front[n] = box[n];
            box[n] = number;
        }
        boxes->cover = elements == all;
        stored += (double)elements;
    }
    boxes->near.count = kept;
    return boxes->cover ? (double)all : stored;
}

/* Takes a lower part off the region, along the axis of which a box fills the smallest share. */
static sion_box cut(struct search *search, sion_box *region, const struct boxes *boxes)
{
    search->random = search->random * 6364136223846793005U + 1;
    const sion_int64 *box =
        corners_at(&boxes->near, (search->random >> 24) % boxes->near.count, region->ndims);
    int axis = 0;
    double smallest = 2;
    for (int dim = 0; dim < region->ndims; dim++) {
        sion_int64 length = overlap(region, box, dim);
        double share = (double)length / (double)region->count[dim];
        if (length < region->count[dim] && share < smallest) {
            smallest = share;
            axis = dim;
        }
    }
    sion_int64 edge = box[axis] > region->start[axis] ? box[axis] : box[region->ndims + axis];
    sion_box lower = *region;
    lower.count[axis] = edge - region->start[axis];
    region->start[axis] = edge;
    region->count[axis] -= lower.count[axis];
    return lower;
}

/* The side whose boxes must cut the region, or SIDES. */
static enum side side_to_cut(const struct search *search, const sion_box *region,
                             const struct boxes boxes[SIDES], double stored)
{
    for (enum side side = A; side < SIDES; side++)
        if (!boxes[side].cover && boxes[side].near.count && !search->promises[side].is_sparse)
            return side;
    if ((double)elements_in(region) <= WASTE_FACTOR * stored + SPARE_ELEMENTS)
        return SIDES;
    enum side busier = boxes[A].near.count > boxes[B].near.count ? A : B;
    return boxes[busier].near.count ? busier : SIDES;
}

/* NOLINTNEXTLINE(misc-no-recursion): the cuts are at random edges */
static bool search_in(struct search *search, sion_box region, struct boxes a, struct boxes b)
{
    struct boxes boxes[] = {a, b};
    for (;;) {
        double stored = narrow(&boxes[A], &region) + narrow(&boxes[B], &region);
        enum side cutter = side_to_cut(search, &region, boxes, stored);
        if (cutter == SIDES) {
            enum content contents[SIDES];
            for (enum side side = A; side < SIDES; side++)
                contents[side] = boxes[side].cover || boxes[side].near.count ? DATA
                                 : search->promises[side].is_sparse          ? FILL
                                                                             : UNWRITTEN;
            return search->visit(&region, contents, stored, search->context);
        }
        if (!search_in(search, cut(search, &region, &boxes[cutter]), boxes[A], boxes[B]))
            return false;
    }
}

static bool load_boxes(const struct input *in, const char *array, int ndims, struct boxes *boxes)
{
    return boxes->cover || corners_load(in, array, ndims, &boxes->near);
}

bool regions_visit(const struct diff *diff, const char *array, const sion_box *whole,
                   const struct promise promises[SIDES], region_visitor *visit, void *context)
{
    struct search search = {promises, visit, context, 1};
    struct boxes a = {.cover = promises[A].is_complete}, b = {.cover = promises[B].is_complete};
    bool ok = !elements_in(whole) || (load_boxes(&diff->in[A], array, whole->ndims, &a) &&
                                      load_boxes(&diff->in[B], array, whole->ndims, &b) &&
                                      search_in(&search, *whole, a, b));
    free(a.near.numbers);
    free(b.near.numbers);
    return ok;
}
