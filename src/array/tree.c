/* A binary tree of bounding boxes. Node 1 has all boxes; the children of node n, 2n and 2n + 1,
 * have its first and its second half, cut along the axis on which they lie furthest apart. */
#include "array/region.h"

enum { LEAF = 8 };

struct node {
    size_t number, first, count;
};

static struct node child(struct node node, bool second)
{
    size_t half = node.count / 2;
    return second ? (struct node){2 * node.number + 1, node.first + half, node.count - half}
                  : (struct node){2 * node.number, node.first, half};
}

static int64_t *bounds_of(const struct box_tree *tree, struct node node)
{
    return tree->bounds + node.number * 2 * tree->ndims;
}

static int64_t *row_of(const struct box_tree *tree, size_t place)
{
    return tree->rows + place * (2 * tree->ndims + 1);
}

static box_ref box_in(const struct box_tree *tree, const int64_t *row)
{
    return &tree->boxes[row[2 * (size_t)tree->ndims]];
}

static bool corners_meet(const struct box_tree *tree, const int64_t *corners,
                         const struct region *region)
{
    return box_meets(&(struct box){.from = corners, .to = corners + tree->ndims}, region);
}

static void swap_rows(const struct box_tree *tree, int64_t *a, int64_t *b)
{
    for (int i = 0; i <= 2 * tree->ndims; i++) {
        int64_t first = a[i];
        a[i] = b[i];
        b[i] = first;
    }
}

/* Quickselect: afterwards no box before the middle one starts later than any from there on. */
static void split_at_median(const struct box_tree *tree, struct node node, int axis)
{
    uint64_t random = node.count;
    int64_t low = (int64_t)node.first, middle = (int64_t)child(node, true).first;
    for (int64_t high = low + (int64_t)node.count - 1; low < high;) {
        random = random * 6364136223846793005U + 1;
        int64_t pivot = row_of(tree, low + (random >> 33) % (high - low + 1))[axis];
        int64_t left = low, right = high;
        while (left <= right) {
            while (row_of(tree, left)[axis] < pivot)
                left++;
            while (row_of(tree, right)[axis] > pivot)
                right--;
            if (left <= right)
                swap_rows(tree, row_of(tree, left++), row_of(tree, right--));
        }
        low = middle > right ? left : low;
        high = middle < left ? right : high;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the boxes */
static void build(struct box_tree *tree, struct node node)
{
    int ndims = tree->ndims;
    int64_t from[SION_MAX_DIMS] = {0}, to[SION_MAX_DIMS] = {0};
    double lengths[SION_MAX_DIMS] = {0}, best = 0;
    box_ref first = NULL;
    for (size_t i = 0; i < node.count; i++) {
        const int64_t *row = row_of(tree, node.first + i);
        first = i && first < box_in(tree, row) ? first : box_in(tree, row);
        for (int d = 0; d < ndims; d++) {
            from[d] = i ? min64(from[d], row[d]) : row[d];
            to[d] = max64(to[d], row[ndims + d]);
            lengths[d] += (double)(row[ndims + d] - row[d]);
        }
    }
    tree->firsts[node.number] = first;
    memcpy(bounds_of(tree, node), from, ndims * sizeof *from);
    memcpy(bounds_of(tree, node) + ndims, to, ndims * sizeof *to);
    if (node.count <= LEAF)
        return;
    int axis = 0;
    for (int d = 0; d < ndims; d++) {
        double spread = (double)(to[d] - from[d]) / lengths[d];
        axis = spread > best ? d : axis;
        best = spread > best ? spread : best;
    }
    split_at_median(tree, node, axis);
    build(tree, child(node, false));
    build(tree, child(node, true));
}

int tree_build(struct box_tree *tree, const struct box *boxes, size_t count, int ndims)
{
    *tree = (struct box_tree){boxes, count, .ndims = ndims};
    size_t nodes = 4 * count / LEAF + 4;
    if (ALLOCATE(tree->rows, count * (2 * ndims + 1)) ||
        allocate((void *)&tree->firsts, nodes, sizeof(box_ref)) ||
        ALLOCATE(tree->bounds, nodes * 2 * ndims)) {
        tree_free(tree);
        return -ENOMEM;
    }
    for (size_t i = 0; i < count; i++) {
        int64_t *row = row_of(tree, i);
        memcpy(row, boxes[i].from, ndims * sizeof *row);
        memcpy(row + ndims, boxes[i].to, ndims * sizeof *row);
        row[2 * (size_t)ndims] = (int64_t)i;
    }
    build(tree, (struct node){1, 0, count});
    return 0;
}

void tree_free(struct box_tree *tree)
{
    free(tree->rows);
    free(tree->bounds);
    free((void *)tree->firsts);
    *tree = (struct box_tree){0};
}

static bool node_meets(const struct box_tree *tree, struct node node, const struct region *region)
{
    return corners_meet(tree, bounds_of(tree, node), region);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call halves the boxes */
static int find(const struct box_tree *tree, struct node node, const struct region *region,
                size_t most, struct box_list *found)
{
    if (found->count >= most || !node_meets(tree, node, region))
        return 0;
    int err = 0;
    if (node.count > LEAF) {
        err = find(tree, child(node, false), region, most, found);
        return err ? err : find(tree, child(node, true), region, most, found);
    }
    for (size_t i = node.first; !err && i < node.first + node.count && found->count < most; i++)
        if (corners_meet(tree, row_of(tree, i), region))
            err = box_list_add(found, box_in(tree, row_of(tree, i)));
    return err;
}

int tree_find(const struct box_tree *tree, const struct region *region, size_t most,
              struct box_list *found)
{
    return find(tree, (struct node){1, 0, tree->count}, region, most, found);
}

/* Gives `best`, which may be NULL, unless an earlier box below the node meets the region.
 * NOLINTNEXTLINE(misc-no-recursion): each call halves the boxes */
static box_ref find_first(const struct box_tree *tree, struct node node,
                          const struct region *region, box_ref best)
{
    if ((best && best <= tree->firsts[node.number]) || !node_meets(tree, node, region))
        return best;
    if (node.count > LEAF) {
        /* The half with the earlier box goes first, as its result may rule out the other half. */
        bool second = tree->firsts[child(node, true).number] == tree->firsts[node.number];
        best = find_first(tree, child(node, second), region, best);
        return find_first(tree, child(node, !second), region, best);
    }
    for (size_t i = node.first; i < node.first + node.count; i++) {
        box_ref box = box_in(tree, row_of(tree, i));
        if ((!best || box < best) && corners_meet(tree, row_of(tree, i), region))
            best = box;
    }
    return best;
}

box_ref tree_find_first(const struct box_tree *tree, const struct region *region)
{
    return find_first(tree, (struct node){1, 0, tree->count}, region, NULL);
}

static int by_address(const void *left, const void *right)
{
    box_ref a = *(const box_ref *)left, b = *(const box_ref *)right;
    return (a > b) - (a < b);
}

void box_list_order(struct box_list *list)
{
    size_t kept = 0;
    sort((void *)list->items, list->count, sizeof(box_ref), by_address);
    for (size_t i = 0; i < list->count; i++)
        if (!kept || list->items[i] != list->items[kept - 1])
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static int compare_corners(box_ref a, box_ref b, int ndims)
{
    int order = 0;
    for (int d = 0; !order && d < ndims; d++)
        order = a->from[d] != b->from[d] ? compare64(a->from[d], b->from[d])
                                         : compare64(a->to[d], b->to[d]);
    return order;
}

static int by_corners_and_address(const void *left, const void *right, void *ndims)
{
    int order = compare_corners(*(const box_ref *)left, *(const box_ref *)right, *(int *)ndims);
    return order ? order : by_address(left, right);
}

void box_list_drop_rewritten(struct box_list *list, int ndims)
{
    size_t kept = 0;
    if (list->count > 1)
        qsort_r((void *)list->items, list->count, sizeof(box_ref), by_corners_and_address, &ndims);
    for (size_t i = 0; i < list->count; i++)
        if (i + 1 == list->count || compare_corners(list->items[i], list->items[i + 1], ndims))
            list->items[kept++] = list->items[i];
    list->count = kept;
    box_list_order(list);
}
