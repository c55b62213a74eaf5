/* Listing the calls of a list. */
#include "array/calls.h"

struct list_call {
    int64_t end; /* in the list; it starts where the one before ends */
    int task;
};

static int refuse_counts(const struct stream *stream, box_ref box)
{
    return damaged(stream->channel->part.path,
                   "damaged list at byte %" PRId64 " of task %d: the counts of its calls are wrong",
                   box->at, stream->task);
}

/* Leaves `counts` empty for a box of one call. */
static int load_counts(struct stream *stream, int type, box_ref box, struct buffer *counts)
{
    int64_t elements = *box->to - *box->from, size = elements * element_size(type), end;
    int64_t at = box->at + (box->compressed ? frame_table_size(type, size) : size);
    struct keyval_record record = {0};
    counts->size = 0;
    int err = stream_length(stream, &end);
    if (!err && at < end)
        err = keys_read_head(stream, at, end, &record);
    if (err || record.key != CALLS_KEY)
        return err;
    if (record.length % 4 || record.length / 4 > elements)
        return refuse_counts(stream, box);
    return buffer_extend(counts, record.length)
               ? stream_read(stream, counts->data, record.length, &(int64_t){0})
               : out_of_memory();
}

static int add_calls(struct container *container, struct array *array, box_ref box,
                     struct buffer *counts)
{
    struct stream *stream = &container->streams[box->task];
    struct cursor cursor = stream_cursor(stream);
    int err = container_select(container, stream);
    if (!err)
        err = load_counts(stream, array->description.type, box, counts);
    stream_return(stream, cursor);
    struct list_call call = {counts->size ? *box->from : *box->to, box->task};
    struct reader rest = reader_of(counts);
    do {
        uint32_t count = rest.left ? take32(&rest) : 0;
        if (!err && counts->size && (!count || count > *box->to - call.end))
            err = refuse_counts(stream, box);
        call.end += err ? 0 : count;
        put(&array->list_calls, &call, sizeof call);
    } while (!err && rest.left);
    return err || call.end == *box->to ? err : refuse_counts(stream, box);
}

static int list_calls(struct container *container, struct array *array)
{
    struct stream *current = container->current;
    struct buffer counts = {0};
    int err = 0;
    for (int64_t number = 0; !err && number < array->nboxes; number++) {
        box_ref box;
        if (!(err = array_box(container, array, number, &box)))
            err = add_calls(container, array, box, &counts);
    }
    buffer_free(&counts);
    err = first_error(err, container_select(container, current));
    if (!err && !(err = buffer_status(&array->list_calls)) &&
        (int64_t)(array->list_calls.size / sizeof(struct list_call)) != array->description.calls)
        err =
            damaged(NULL, "damaged list %.200s: the counts of some calls are missing", array->name);
    if (err)
        buffer_free(&array->list_calls);
    return err;
}

int array_call(struct container *container, struct array *array, int64_t number,
               struct region *region, int *task)
{
    if (array_calls(array) == array->nboxes) {
        box_ref box;
        int err = array_box(container, array, number, &box);
        if (box) {
            *region = region_of(box, array->description.ndims);
            *task = box->task;
        }
        return err;
    }
    int err = array->list_calls.size ? 0 : list_calls(container, array);
    if (err)
        return err;
    const struct list_call *call = (const struct list_call *)array->list_calls.data + number;
    *region = (struct region){1, {number ? call[-1].end : 0}, {call->end}};
    *task = call->task;
    return 0;
}
