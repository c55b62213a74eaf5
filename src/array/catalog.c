/* Looking up arrays and their boxes. */
#include "array/catalog.h"

void batches_clear(struct batches *batches)
{
    for (size_t i = 0; i < batches->count; i++) {
        free(batches->items[i].name);
        box_set_free(&batches->items[i].boxes);
    }
    free(batches->items);
    *batches = (struct batches){0};
}

void catalog_clear(struct catalog *catalog)
{
    for (int i = 0; i < catalog->nstreams; i++)
        if (catalog->batches[i].items) /* so that pages that were never used stay untouched */
            batches_clear(&catalog->batches[i]);
    for (size_t i = 0; i < catalog->nmaps; i++)
        box_set_free(&catalog->maps[i]);
    for (size_t i = 0; i < catalog->narrays; i++)
        buffer_free(&catalog->arrays[i].list_calls);
    free(catalog->batches);
    free(catalog->maps);
    free(catalog->arrays);
    free(catalog->attributes);
    buffer_free(&catalog->entries);
    buffer_free(&catalog->outlines);
    buffer_free(&catalog->slice);
    frame_cache_free(&catalog->frames);
}

size_t catalog_position(const struct catalog *catalog, const char *name)
{
    int64_t at;
    bisect(at, catalog->narrays, strcmp(catalog->arrays[at].name, name) < 0);
    return at;
}

struct array *catalog_array(const struct catalog *catalog, const char *name)
{
    size_t at = catalog_position(catalog, name);
    return at < catalog->narrays && !strcmp(catalog->arrays[at].name, name) ? &catalog->arrays[at]
                                                                            : NULL;
}

int catalog_find(const struct catalog *catalog, const char *name, struct array **array)
{
    if (!name)
        return refuse("the name of the array is NULL");
    if (!(*array = catalog_array(catalog, name)))
        return refuse_absent("there is no array named %.200s", name);
    const struct flaw *flaw = &(*array)->flaw;
    return flaw->text
               ? with_cause(SION_CAUSE_DAMAGED, refuse("array %.200s: tasks %d and %d %s", name,
                                                       flaw->tasks[0], flaw->tasks[1], flaw->text))
               : 0;
}

static int64_t boxes_within(const struct array *array, box_ref outline)
{
    bool is_last = outline + 1 == array->map->items + array->map->count;
    return (is_last ? array->nboxes : outline[1].at) - outline->at;
}

/* The last outline that is not after the batch of this rank, nor after the box of this number. */
static box_ref last_outline_up_to(const struct container *container, const struct array *array,
                                  int64_t rank, int64_t number)
{
    box_ref low = array->map->items;
    for (size_t count = array->map->count; count > 1; count -= count / 2) {
        box_ref middle = low + count / 2;
        if (middle->at <= number &&
            rank_of_task(container, catalog_of(container), middle->task) <= rank)
            low = middle;
    }
    return low;
}

box_ref array_outline(const struct container *container, const struct array *array, int task)
{
    return last_outline_up_to(container, array,
                              rank_of_task(container, catalog_of(container), task), NEVER);
}

static int is_batch_of(const void *name, const void *batch)
{
    return strcmp(name, ((const struct batch *)batch)->name);
}

/* A keeper counts a list from the start of its own stream, as only the map tells what is before. */
static void place_in_list(struct box_set *boxes, box_ref outline)
{
    int64_t shift = *outline->from - *boxes->corners;
    for (size_t i = 0; shift && i < 2 * boxes->count; i++)
        boxes->corners[i] += shift;
}

int array_batch(struct container *container, const struct array *array, box_ref outline,
                struct box_set **boxes)
{
    const struct batches *batches = &catalog_of(container)->batches[outline->task];
    struct fetch_needs *needs = container->fileset.hints.needs;
    const struct stream *stream = &container->streams[outline->task];
    if (!batches->are_known && stream->out_of_reach && needs) {
        needs->all_boxes = true;
        return refuse_out_of_reach(stream);
    }
    int err = batches->are_known ? 0 : catalog_scan(container, outline->task);
    if (err)
        return err;
    struct batch *found = batches->count ? bsearch(array->name, batches->items, batches->count,
                                                   sizeof *found, is_batch_of)
                                         : NULL;
    if (!found || found->boxes.ndims != array->description.ndims ||
        (int64_t)found->boxes.count != boxes_within(array, outline))
        return fail_in(stream->channel->part.path, ESTALE,
                       "the boxes of task %d have changed since the open", outline->task);
    *boxes = &found->boxes;
    if (array->description.list)
        place_in_list(*boxes, outline);
    return 0;
}

int array_box(struct container *container, const struct array *array, int64_t number, box_ref *box)
{
    struct box_set *boxes = NULL;
    box_ref outline = last_outline_up_to(container, array, NEVER, number);
    int err = array_batch(container, array, outline, &boxes);
    *box = boxes ? &boxes->items[number - outline->at] : NULL;
    return err;
}

/* A box that supplies all of the region hides what is before it. With `array` the list has
 * outlines, and one around a single box is that box. */
static void drop_hidden(struct box_list *list, const struct region *region,
                        const struct array *array)
{
    size_t first = list->count ? list->count - 1 : 0;
    while (first && !(box_covers(list->items[first], region) &&
                      (!array || boxes_within(array, list->items[first]) == 1)))
        first--;
    if (first)
        memmove((void *)list->items, (void *)(list->items + first),
                (list->count -= first) * sizeof(box_ref));
}

int array_find_outlines(const struct array *array, const struct region *region,
                        struct box_list *found)
{
    size_t kept = 0;
    int err = box_set_find_in_order(array->map, region, found);
    for (size_t i = 0; i < found->count; i++)
        if (!found->items[i]->is_repeated)
            found->items[kept++] = found->items[i];
    found->count = kept;
    drop_hidden(found, region, array);
    return err;
}

int array_find_boxes(struct container *container, const struct array *array,
                     const struct region *region, struct box_list *found)
{
    struct box_list outlines = {0};
    int err = array_find_outlines(array, region, &outlines);
    for (size_t i = 0; !err && i < outlines.count; i++) {
        struct box_set *boxes = NULL;
        if (!(err = array_batch(container, array, outlines.items[i], &boxes)))
            err = box_set_find_in_order(boxes, region, found);
    }
    box_list_free(&outlines);
    drop_hidden(found, region, NULL);
    return err;
}
