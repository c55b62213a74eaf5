/* Where the boxes of different tasks must be compared.
 *
 * First each task's boxes are cut down to the parts that the task has not overwritten itself. Then
 * the parts of all tasks are ordered, the largest first, and each is paired only with the first
 * part that has its elements. Equality is transitive, so that is enough: n tasks that write the
 * same box make n - 1 pairs, and a large box is not cut up by the small ones within it. */
#include "array/region.h"

/* Rows that cross columns make a pair for each crossing, and each pair takes memory. */
enum { STEPS_PER_BOX = 256, SPARE_STEPS = 1 << 20 };

struct search {
    const struct box *boxes;
    int ndims;
    overlap_visitor *visit;
    void *context;
    int64_t steps_left;
    struct buffer waiting; /* a stack of regions */

    /* In these, and in other copies of boxes, `at` is the index of the original in `boxes`. */
    struct box *parts;
    size_t nparts, room;
    struct buffer corners; /* of the parts */
};

static int any_tasks_meet(const struct box *boxes, size_t count, int ndims, bool *meet)
{
    struct box_tree tree;
    int err = tree_build(&tree, boxes, count, ndims);
    for (size_t i = 0; !err && !*meet && i < count; i++) {
        struct region region = region_of(&boxes[i], ndims);
        *meet = tree_find_first(&tree, &region)->task != boxes[i].task;
    }
    tree_free(&tree);
    return err;
}

/* Pushes regions that together are `outer` without `inner`, which lies within it. */
static void push_rest(struct buffer *stack, struct region outer, const struct region *inner)
{
    for (int d = 0; d < outer.ndims; d++) {
        struct region below = outer, above = outer;
        below.to[d] = outer.from[d] = inner->from[d];
        above.from[d] = outer.to[d] = inner->to[d];
        if (below.from[d] < below.to[d])
            put(stack, &below, sizeof below);
        if (above.from[d] < above.to[d])
            put(stack, &above, sizeof above);
    }
}

static bool pop(struct buffer *stack, struct region *region)
{
    if (!stack->size)
        return false;
    stack->size -= sizeof *region;
    memcpy(region, stack->data + stack->size, sizeof *region);
    return true;
}

/* Cuts each box into regions, and calls `found` with each region and the first of the boxes that
 * has it. That is the box itself where no earlier one overlaps it. */
static int cut_by_earlier(struct search *search, const struct box *boxes, size_t count,
                          int found(struct search *, box_ref box, box_ref first,
                                    const struct region *))
{
    struct box_tree tree;
    int err = tree_build(&tree, boxes, count, search->ndims);
    for (box_ref box = boxes; !err && box < boxes + count; box++) {
        struct region region = region_of(box, search->ndims);
        do {
            box_ref first = tree_find_first(&tree, &region);
            struct region common = region_within(&region, first);
            push_rest(&search->waiting, region, &common);
            if (--search->steps_left < 0)
                err = refuse("its boxes overlap in too many ways to be compared");
            else if (!(err = buffer_status(&search->waiting)))
                err = found(search, box, first, &common);
        } while (!err && pop(&search->waiting, &region));
    }
    tree_free(&tree);
    return err;
}

static int keep_own_part(struct search *search, box_ref box, box_ref first,
                         const struct region *region)
{
    if (first != box)
        return 0;
    int err = grow(&search->parts, &search->room, search->nparts + 1, sizeof *search->parts);
    if (err)
        return err;
    search->parts[search->nparts++] = *box;
    region_put(&search->corners, region);
    return buffer_status(&search->corners);
}

/* Finds the parts of boxes that no later box of the same task covers. */
static int find_parts(struct search *search, size_t count)
{
    struct box *latest_first;
    int err = ALLOCATE(latest_first, count);
    for (size_t i = 0; !err && i < count; i++) {
        latest_first[count - 1 - i] = search->boxes[i];
        latest_first[count - 1 - i].at = (int64_t)i;
    }
    for (size_t first = 0, next; !err && first < count; first = next) {
        for (next = first + 1; next < count && latest_first[next].task == latest_first[first].task;)
            next++;
        err = cut_by_earlier(search, latest_first + first, next - first, keep_own_part);
    }
    free(latest_first);

    /* Only now have the corners stopped moving. */
    const int64_t *corners = (const void *)search->corners.data;
    for (size_t i = 0; !err && i < search->nparts; i++) {
        search->parts[i].from = corners + i * 2 * search->ndims;
        search->parts[i].to = search->parts[i].from + search->ndims;
    }
    return err;
}

static int largest_first(const void *left, const void *right, void *ndims)
{
    box_ref a = left, b = right;
    struct region of_a = region_of(a, *(int *)ndims), of_b = region_of(b, *(int *)ndims);
    int order = compare64(region_elements(&of_b), region_elements(&of_a));
    return order            ? order
           : a->at != b->at ? compare64(a->at, b->at)
                            : compare64(a->from - b->from, 0);
}

/* The parts of one task do not overlap, so two that do are of different tasks. */
static int visit_pair(struct search *search, box_ref part, box_ref first,
                      const struct region *region)
{
    return first == part ? 0
                         : search->visit(&search->boxes[first->at], &search->boxes[part->at],
                                         region, search->context);
}

int find_overlaps(const struct box *boxes, size_t count, int ndims, overlap_visitor *visit,
                  void *context)
{
    bool several_tasks = count && boxes[0].task != boxes[count - 1].task, meet = false;
    int err = several_tasks ? any_tasks_meet(boxes, count, ndims, &meet) : 0;
    if (err || !meet)
        return err;

    struct search search = {boxes, ndims, visit, context,
                            .steps_left = (int64_t)count * STEPS_PER_BOX + SPARE_STEPS};
    if (!(err = find_parts(&search, count)) && search.parts) {
        qsort_r(search.parts, search.nparts, sizeof *search.parts, largest_first, &ndims);
        err = cut_by_earlier(&search, search.parts, search.nparts, visit_pair);
    }
    buffer_free(&search.waiting);
    buffer_free(&search.corners);
    free(search.parts);
    return err;
}
