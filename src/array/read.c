/* One member's read: straight from each box that has something for it, in the order of writing. */
#include "array/read.h"

#include "array/judge.h"

struct view stored_view(const struct array *array, const struct box *box)
{
    struct region region = region_of(box, array->description.ndims);
    return view_of(&region, element_size(array->description.type), NULL);
}

static struct framed_box framed(const struct container *container, const struct array *array,
                                const struct box *box)
{
    struct region region = region_of(box, array->description.ndims);
    int type = array->description.type;
    return (struct framed_box){&container->streams[box->task], box, type,
                               region_elements(&region) * element_size(type)};
}

/* Leaves the box's stream current, with its cursor as it was. */
static int load_bytes(struct container *container, const struct array *array, const struct box *box,
                      int64_t offset, int64_t size, void *to)
{
    struct stream *stream = &container->streams[box->task];
    struct cursor cursor = stream_cursor(stream);
    int err = container_select(container, stream);
    if (!err && box->compressed)
        err = frames_read(&catalog_of(container)->frames, framed(container, array, box), offset,
                          size, to);
    else if (!err && !(err = stream_seek_joined(stream, box->at + offset, LATER)))
        err = stream_read(stream, to, size, &(int64_t){0});
    stream_return(stream, cursor);
    if (!err)
        order_for_host(to, array->description.type, size, box->big_endian);
    return err;
}

static int measure_box(struct container *container, const struct array *array, box_ref box,
                       int64_t *written, int64_t *stored)
{
    struct framed_box it = framed(container, array, box);
    struct cursor cursor = stream_cursor(it.stream);
    int64_t size = it.bytes;
    int err = box->compressed ? container_select(container, it.stream) : 0;
    if (!err && box->compressed)
        err = frames_measure(it, &size);
    stream_return(it.stream, cursor);
    *written += min64(it.bytes, INT64_MAX - *written);
    *stored += min64(size, INT64_MAX - *stored);
    return err;
}

int array_measure(struct container *container, const struct array *array, int64_t *written,
                  int64_t *stored)
{
    struct stream *current = container->current;
    int err = 0;
    *written = *stored = 0;
    for (int64_t number = 0; !err && number < array->nboxes; number++) {
        box_ref box;
        if (!(err = array_box(container, array, number, &box)))
            err = measure_box(container, array, box, written, stored);
    }
    return first_error(err, container_select(container, current));
}

int box_load(struct container *container, const struct array *array, const struct box *box,
             const struct region *region, struct view *loaded)
{
    struct buffer *room = &catalog_of(container)->slice;
    *loaded = stored_view(array, box);
    int64_t offset = view_offset(loaded, region->from), size = view_span(loaded, region);
    for (int d = 0; d < region->ndims; d++)
        loaded->axes[d].start = region->from[d];
    room->size = 0;
    room->failed = false;
    loaded->data = buffer_extend(room, size);
    return loaded->data ? load_bytes(container, array, box, offset, size, loaded->data)
                        : out_of_memory();
}

/* Whether the elements lie in one run, both in the stream and in the view. */
static bool needs_no_copy(const struct view *view, const struct view *stored,
                          const struct region *bounds, int64_t elements)
{
    int64_t bytes = elements * view_element_size(view);
    return !is_conversion(view->conversion) && view_span(stored, bounds) == bytes &&
           view_span(view, bounds) == bytes;
}

static int read_slice(struct container *container, const struct array *array, const struct box *box,
                      const struct region *slice, const struct view *view)
{
    struct view stored = stored_view(array, box);
    if (needs_no_copy(view, &stored, slice, view_bounds(view, slice, &(struct region){0})))
        return load_bytes(container, array, box, view_offset(&stored, slice->from),
                          view_span(&stored, slice), view->data + view_offset(view, slice->from));
    int err = box_load(container, array, box, slice, &stored);
    if (!err)
        view_copy(view, &stored, slice);
    return err;
}

int box_read(struct container *container, const struct array *array, const struct box *box,
             const struct region *region, const struct view *view)
{
    struct view stored = stored_view(array, box);
    struct region bounds, slice;
    int64_t elements = view_bounds(view, region, &bounds);
    if (!elements || needs_no_copy(view, &stored, &bounds, elements))
        return elements ? read_slice(container, array, box, &bounds, view) : 0;
    int err = 0;
    for (struct slices slices = slices_of(view, region, &stored, SLICE);
         !err && next_slice(&slices, &slice);)
        err = read_slice(container, array, box, &slice, view);
    return err;
}

struct filling {
    const struct catalog *catalog;
    const struct array *array;
    const struct view *view;
    char *value; /* in the host's byte order, once a gap has needed it */
    int64_t filled;
};

static int fill_gap(const struct region *gap, void *context)
{
    struct filling *it = context;
    struct region wanted;
    if (!view_bounds(it->view, gap, &wanted))
        return 0;
    if (!it->value) {
        const struct attribute *fill;
        int err = array_fill_value(it->catalog, it->array, &fill);
        if (!err)
            err =
                fill ? ALLOCATE(it->value, attribute_bytes(fill)) : refuse_gap(it->array, &wanted);
        if (err || !fill)
            return err;
        attribute_copy(fill, fill->count, it->value);
    }
    view_fill(it->view, it->value, &wanted);
    it->filled += region_elements(&wanted);
    return 0;
}

int array_fill_gaps(const struct catalog *catalog, const struct array *array,
                    const struct view *view, const struct box_list *boxes, int64_t *filled)
{
    struct filling filling = {catalog, array, view, NULL, 0};
    struct box_list shuffled = {0};
    struct region bounds;
    int err = 0;
    view_bounds(view, NULL, &bounds);
    for (size_t i = 0; !err && i < boxes->count; i++)
        err = box_list_add(&shuffled, boxes->items[i]);
    if (!err)
        err = find_gaps(&bounds, &shuffled, fill_gap, &filling);
    box_list_free(&shuffled);
    free(filling.value);
    *filled = filling.filled;
    return err;
}

/* Asks for all streams and not only for the first, so that a series can fetch them at once. */
static int check_in_reach(const struct container *container, const struct box_list *boxes,
                          const struct view *view)
{
    int err = 0;
    for (size_t i = 0; i < boxes->count; i++) {
        struct stream *stream = &container->streams[boxes->items[i]->task];
        struct region region = region_of(boxes->items[i], view->ndims);
        if (stream->out_of_reach && view_bounds(view, &region, &(struct region){0}))
            err = stream_check_in_reach(stream);
    }
    return err;
}

int array_read(struct container *container, const struct array *array, const struct view *view)
{
    struct stream *current = container->current;
    struct box_list boxes = {0};
    struct region bounds;
    if (!view_bounds(view, NULL, &bounds))
        return 0;
    int err = array_find_boxes(container, array, &bounds, &boxes);
    if (!err && !(err = check_in_reach(container, &boxes, view)))
        err = array_fill_gaps(catalog_of(container), array, view, &boxes, &(int64_t){0});
    for (size_t i = 0; !err && i < boxes.count; i++) {
        struct region region = region_within(&bounds, boxes.items[i]);
        err = box_read(container, array, boxes.items[i], &region, view);
    }
    box_list_free(&boxes);
    return first_error(err, container_select(container, current));
}
