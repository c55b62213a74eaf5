/* Along each dimension, the selected coordinates rise with their index in the result. So the part
 * of the result that one box supplies is itself a box, and is filled in runs: the longest stretches
 * that are contiguous both in the file and in the result. */
#include "array/select.h"

struct axis {
    int64_t start, stride, block;
    int64_t extent; /* of the result */
};

struct reading {
    const struct array *array;
    int ndims;
    int64_t size; /* of an element */
    struct axis axes[SION_MAX_DIMS];
    int64_t elements;
    char *data;
    uint64_t *filled; /* a bit for each element; NULL if one box supplies all */
};

/* The indices of the result that lie in a box. */
struct overlap {
    const struct box *box;
    int64_t from[SION_MAX_DIMS], to[SION_MAX_DIMS];
};

static int64_t coordinate(const struct axis *axis, int64_t index)
{
    return axis->start + index / axis->block * axis->stride + index % axis->block;
}

/* How many selected coordinates lie below `edge`. */
static int64_t indices_below(const struct axis *axis, int64_t edge)
{
    int64_t span = max64(0, edge - axis->start);
    return min64(axis->extent,
                 span / axis->stride * axis->block + min64(span % axis->stride, axis->block));
}

static int make_axis(struct reading *reading, struct hyperslab slab, int d)
{
    const char *name = reading->array->name;
    int64_t start = slab.start[d], count = slab.count[d],
            shape = reading->array->description.shape[d];
    int64_t stride = slab.stride ? slab.stride[d] : 1, block = slab.block ? slab.block[d] : 1;
    if (start < 0 || count < 0 || block < 0 || stride < 1 || (count > 1 && stride < block))
        return refuse("array %.200s: in dimension %d a number is negative, the stride is 0, or "
                      "blocks overlap",
                      name, d);
    bool empty = !count || !block;
    if (start > shape ||
        (!empty && (block > shape - start || count - 1 > (shape - start - block) / stride)))
        return refuse("array %.200s: the selection goes past the edge of dimension %d, which has "
                      "%" PRId64 " elements",
                      name, d, shape);

    int64_t extent = empty ? 0 : count * block;
    if (count == 1 || stride == block || empty)
        block = stride = max64(extent, 1);
    reading->axes[d] = (struct axis){start, stride, block, extent};
    reading->elements *= extent;
    return 0;
}

static int64_t find_overlap(const struct reading *reading, const struct box *box,
                            struct overlap *overlap)
{
    const struct description *it = &box->description;
    int64_t elements = 1;
    overlap->box = box;
    for (int d = 0; d < reading->ndims; d++) {
        overlap->from[d] = indices_below(&reading->axes[d], it->start[d]);
        overlap->to[d] = indices_below(&reading->axes[d], it->start[d] + it->count[d]);
        elements *= overlap->to[d] - overlap->from[d];
    }
    return elements;
}

static void mark_filled(uint64_t *bits, int64_t from, int64_t count)
{
    for (int64_t end = from + count, step; bits && from < end; from += step) {
        step = min64(64 - from % 64, end - from);
        bits[from / 64] |= UINT64_MAX >> (64 - step) << from % 64;
    }
}

static int read_run(const struct reading *reading, struct stream *stream, const struct box *box,
                    int64_t in_box, int64_t in_result, int64_t count)
{
    char *to = reading->data + in_result * reading->size;
    int64_t bytes = count * reading->size, done;
    int err = stream_seek_joined(stream, box->at + in_box * reading->size, LATER);
    if (!err)
        err = stream_read(stream, to, bytes, &done);
    int type = box->description.type;
    if (!err && type > 0 && box->description.big_endian != HOST_IS_BIG_ENDIAN) {
        int64_t number = reading->size / (type >= SION_TYPE_COMPLEX64 ? 2 : 1);
        reverse_each(to, number, bytes / number);
    }
    mark_filled(reading->filled, in_result, count);
    return err;
}

/* Whether both the box and the result have no more along this dimension than they have in common.
 */
static bool is_whole(const struct reading *reading, const struct overlap *overlap, int d)
{
    int64_t common = overlap->to[d] - overlap->from[d];
    return common == reading->axes[d].extent && common == overlap->box->description.count[d];
}

static int read_runs(const struct reading *reading, struct stream *stream,
                     const struct overlap *overlap)
{
    const struct description *it = &overlap->box->description;
    int along = reading->ndims - 1, err = 0;
    int64_t unit = 1, index[SION_MAX_DIMS];
    while (along > 0 && is_whole(reading, overlap, along))
        unit *= it->count[along--];
    memcpy(index, overlap->from, sizeof index);

    while (!err && index[0] < overlap->to[0]) {
        int64_t in_box = 0, in_result = 0;
        for (int d = 0; d <= along; d++) {
            in_box = in_box * it->count[d] + coordinate(&reading->axes[d], index[d]) - it->start[d];
            in_result = in_result * reading->axes[d].extent + index[d];
        }
        int64_t block = reading->axes[along].block;
        int64_t run = min64(block - index[along] % block, overlap->to[along] - index[along]);
        err = read_run(reading, stream, overlap->box, in_box * unit, in_result * unit, run * unit);

        index[along] += run;
        for (int d = along; d > 0 && index[d] == overlap->to[d]; d--) {
            index[d] = overlap->from[d];
            index[d - 1]++;
        }
    }
    return err;
}

static int read_box(struct container *container, const struct reading *reading,
                    const struct overlap *overlap)
{
    struct stream *stream = &container->streams[overlap->box->task];
    struct cursor cursor = stream_cursor(stream);
    int err = container_select(container, stream);
    if (!err)
        err = read_runs(reading, stream, overlap);
    stream_return(stream, cursor);
    return err;
}

static int by_rank(const void *left, const void *right)
{
    return compare64(((const struct overlap *)left)->box->rank,
                     ((const struct overlap *)right)->box->rank);
}

/* The boxes that supply something, in the order in which they overwrite each other. */
static int find_overlaps(const struct reading *reading, struct overlap **overlaps, size_t *count)
{
    const struct array *array = reading->array;
    const struct axis *axis = reading->axes;
    size_t low = 0, high = array->nboxes, room = 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (array->boxes[middle].reach > axis->start)
            high = middle;
        else
            low = middle + 1;
    }
    int64_t last = coordinate(axis, axis->extent - 1);
    for (size_t i = low; i < array->nboxes && array->boxes[i].description.start[0] <= last; i++) {
        struct overlap overlap = {0};
        if (!find_overlap(reading, &array->boxes[i], &overlap))
            continue;
        int err = grow(overlaps, &room, *count + 1, sizeof overlap);
        if (err)
            return err;
        (*overlaps)[(*count)++] = overlap;
    }
    sort(*overlaps, *count, sizeof **overlaps, by_rank);
    return 0;
}

static int check_filled(const struct reading *reading)
{
    int64_t first = 0;
    while (first < reading->elements && reading->filled[first / 64] == UINT64_MAX)
        first += 64;
    if (first < reading->elements)
        first += __builtin_ctzll(~reading->filled[first / 64]);
    if (first >= reading->elements)
        return 0;

    char place[SION_MAX_DIMS * 22 + 1] = "";
    int64_t below = reading->elements;
    for (int d = 0, used = 0; d < reading->ndims; d++) {
        below /= reading->axes[d].extent;
        used += snprintf(place + used, sizeof place - used, "[%" PRId64 "]",
                         coordinate(&reading->axes[d], first / below));
        first %= below;
    }
    return refuse("array %.200s: no task wrote element %s", reading->array->name, place);
}

static int read_overlaps(struct container *container, struct reading *reading,
                         struct overlap *overlaps, size_t count)
{
    /* A box that supplies everything hides those below it. */
    size_t first = count;
    while (first &&
           find_overlap(reading, overlaps[first - 1].box, &overlaps[first - 1]) < reading->elements)
        first--;
    int err = first ? 0 : ALLOCATE(reading->filled, divide_up(reading->elements, 64));

    struct stream *current = container->current;
    for (size_t i = first ? first - 1 : 0; !err && i < count; i++)
        err = read_box(container, reading, &overlaps[i]);
    err = first_error(err, container_select(container, current));
    if (!err && reading->filled)
        err = check_filled(reading);
    free(reading->filled);
    return err;
}

int array_read(struct container *container, const struct array *array, struct hyperslab slab,
               void *data)
{
    struct reading reading = {.array = array,
                              .ndims = array->description.ndims,
                              .size = element_size(array->description.type),
                              .elements = 1,
                              .data = data};
    int err =
        slab.start && slab.count ? 0 : refuse("array %.200s: start or count is NULL", array->name);
    if (!err)
        err = make_axis(&reading, slab, 0);
    for (int d = 1; !err && d < reading.ndims; d++)
        err = make_axis(&reading, slab, d);
    if (err || !reading.elements)
        return err;
    if (!data)
        return refuse("the data pointer is NULL");

    struct overlap *overlaps = NULL;
    size_t count = 0;
    err = find_overlaps(&reading, &overlaps, &count);
    if (!err)
        err = read_overlaps(container, &reading, overlaps, count);
    free(overlaps);
    return err;
}
