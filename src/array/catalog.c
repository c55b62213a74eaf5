/* From the records of all streams to a sorted list of arrays. */
#include "array/catalog.h"

#include "stream/keys.h"

static int scan_box(struct stream *stream, const struct record *head, const struct record *data,
                    struct buffer *entries)
{
    char bytes[MAX_DESCRIPTION];
    struct description description;
    int64_t done = 0, size = 0;
    int err = stream_seek_joined(stream, head->at, LATER);
    if (!err)
        err = stream_read(stream, bytes, min64(head->length, sizeof bytes), &done);
    if (err)
        return err;
    err = description_take(&(struct reader){.next = bytes, .left = done}, &description, &size);
    if (!err && (done != head->length || !data || data->key != DATA_KEY || data->length != size))
        err = refuse("its data is missing, or of another size");
    if (err) {
        struct error cause = error_take();
        return damaged(stream->channel->part.path,
                       "damaged array at byte %" PRId64 " of task %d: %.400s", head->at,
                       stream->task, cause.text);
    }
    put32(entries, stream->task);
    put64(entries, data->at);
    put32(entries, done);
    put(entries, bytes, done);
    return 0;
}

static int scan_stream(struct stream *stream, struct buffer *entries)
{
    struct cursor cursor = stream_cursor(stream);
    int64_t end;
    int err = stream_length(stream, &end);
    for (int64_t at = 0; !err && at < end;) {
        struct record record = {0}, next = {0};
        err = keys_read_head(stream, at, end, &record);
        at = record.at + record.length;
        if (err || record.key != DESCRIPTION_KEY)
            continue;
        if (at < end)
            err = keys_read_head(stream, at, end, &next);
        if (!err)
            err = scan_box(stream, &record, at < end ? &next : NULL, entries);
    }
    stream_return(stream, cursor);
    return err;
}

static int scan_share(struct container *container, const struct team *team, struct buffer *entries)
{
    struct stream *current = container->current;
    int64_t tasks = container->overview.keyval ? container->nstreams : 0;
    int err = 0;
    for (int64_t task = tasks * team->rank / team->size;
         !err && task < tasks * (team->rank + 1) / team->size; task++)
        if (!(err = container_select(container, &container->streams[task])))
            err = scan_stream(container->current, entries);
    return first_error(err, container_select(container, current));
}

/* The writers' ranks give the order, if the labels are ranks. */
static int labels_are_ranks(const struct container *container, bool *are)
{
    bool *seen;
    int err = ALLOCATE(seen, container->nstreams);
    *are = !err;
    for (int i = 0; *are && i < container->nstreams; i++) {
        int64_t label = container->streams[i].label;
        *are = label >= 0 && label < container->nstreams && !seen[label];
        if (*are)
            seen[label] = true;
    }
    free(seen);
    return err;
}

static int read_entries(const struct container *container, struct catalog *catalog)
{
    struct reader entries = {.next = catalog->entries.data, .left = catalog->entries.size};
    size_t room = 0;
    bool by_label;
    int err = labels_are_ranks(container, &by_label);
    while (!err && entries.left &&
           !(err = grow(&catalog->boxes, &room, catalog->nboxes + 1, sizeof *catalog->boxes))) {
        struct box *box = &catalog->boxes[catalog->nboxes++];
        box->task = take32(&entries);
        box->at = take64(&entries);
        box->rank = by_label ? container->streams[box->task].label : box->task;
        int64_t size = take32(&entries);
        err = description_take(&(struct reader){.next = view(&entries, size), .left = size},
                               &box->description, &size);
    }
    return err;
}

static int compare_names(const struct description *a, const struct description *b)
{
    int order = memcmp(a->name, b->name, min64(a->name_length, b->name_length));
    return order ? order : compare64(a->name_length, b->name_length);
}

static int as_written(const void *left, const void *right)
{
    const struct box *a = left, *b = right;
    int order = compare_names(&a->description, &b->description);
    return order                ? order
           : a->rank != b->rank ? compare64(a->rank, b->rank)
                                : compare64(a->at, b->at);
}

static int by_start(const void *left, const void *right)
{
    return compare64(((const struct box *)left)->description.start[0],
                     ((const struct box *)right)->description.start[0]);
}

static const char *disagreement(const struct description *a, const struct description *b)
{
    if (a->list != b->list)
        return "disagree on whether it is a list";
    if (a->type != b->type)
        return "disagree on its type";
    if (!a->list && (a->ndims != b->ndims || memcmp(a->shape, b->shape, sizeof a->shape) != 0))
        return "disagree on its shape";
    return NULL;
}

/* The boxes come as written. */
static void join_boxes(struct array *array)
{
    struct description *whole = &array->description;
    if (whole->list)
        whole->shape[0] = 0;
    for (size_t i = 0; i < array->nboxes && !array->flaw; i++) {
        struct box *box = &array->boxes[i];
        array->flaw = disagreement(whole, &box->description);
        array->flawed_tasks[0] = array->boxes->task;
        array->flawed_tasks[1] = box->task;
        box->rank = (int64_t)i;
        if (!whole->list || array->flaw)
            continue;
        box->description.start[0] = whole->shape[0];
        if (box->description.count[0] > INT64_MAX / element_size(whole->type) - whole->shape[0])
            array->flaw = "make it too long";
        else
            whole->shape[0] += box->description.count[0];
    }
    sort(array->boxes, array->nboxes, sizeof *array->boxes, by_start);
    for (size_t i = 0; i < array->nboxes && !array->flaw; i++) {
        const struct description *it = &array->boxes[i].description;
        array->boxes[i].reach =
            max64(i ? array->boxes[i - 1].reach : 0, it->start[0] + it->count[0]);
    }
}

static int group_boxes(struct catalog *catalog)
{
    size_t room = 0;
    sort(catalog->boxes, catalog->nboxes, sizeof *catalog->boxes, as_written);
    for (size_t first = 0, next; first < catalog->nboxes; first = next) {
        struct description description = catalog->boxes[first].description;
        for (next = first + 1; next < catalog->nboxes &&
                               !compare_names(&description, &catalog->boxes[next].description);)
            next++;
        int err = grow(&catalog->arrays, &room, catalog->narrays + 1, sizeof *catalog->arrays);
        if (err)
            return err;
        struct array *array = &catalog->arrays[catalog->narrays++];
        *array = (struct array){
            .description = description, .boxes = &catalog->boxes[first], .nboxes = next - first};
        join_boxes(array);
        if ((err = print_new(&array->name, "%.*s", description.name_length, description.name)))
            return err;
    }
    return 0;
}

static void catalog_free(void *attachment)
{
    struct catalog *catalog = attachment;
    for (size_t i = 0; i < catalog->narrays; i++)
        free(catalog->arrays[i].name);
    free(catalog->arrays);
    free(catalog->boxes);
    buffer_free(&catalog->entries);
    free(catalog);
}

int catalog_make(struct container *container, struct team *team, int err)
{
    struct catalog *catalog = NULL;
    struct buffer entries = {0};
    if (!err)
        err = scan_share(container, team, &entries);
    err = team_pool(team, err, &entries);
    if (!err)
        err = ALLOCATE(catalog, 1);
    if (err) {
        buffer_free(&entries);
        return err;
    }
    catalog->entries = entries;
    err = read_entries(container, catalog);
    if (!err)
        err = group_boxes(catalog);
    if (err)
        catalog_free(catalog);
    else
        container->attachment = catalog;
    container->free_attachment = catalog_free;
    return err;
}

static int has_name(const void *name, const void *array)
{
    return strcmp(name, ((const struct array *)array)->name);
}

int catalog_find(const struct catalog *catalog, const char *name, const struct array **array)
{
    if (!name)
        return refuse("the name of the array is NULL");
    *array = catalog->narrays
                 ? bsearch(name, catalog->arrays, catalog->narrays, sizeof **array, has_name)
                 : NULL;
    if (!*array)
        return refuse("there is no array named %.200s", name);
    if ((*array)->flaw)
        return refuse("array %.200s: tasks %d and %d %s", name, (*array)->flawed_tasks[0],
                      (*array)->flawed_tasks[1], (*array)->flaw);
    return 0;
}
