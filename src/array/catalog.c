/* From the entries of all streams to a sorted list of arrays. */
#include "array/catalog.h"

/* The entry of a box, ready to be sorted. */
struct written {
    struct entry entry;
    const char *name;
    int name_length;
    int64_t rank;
};

static int compare_names(const struct written *a, const struct written *b)
{
    int order = memcmp(a->name, b->name, min64(a->name_length, b->name_length));
    return order ? order : compare64(a->name_length, b->name_length);
}

static int as_written(const void *left, const void *right)
{
    const struct written *a = left, *b = right;
    int order = compare_names(a, b);
    return order                ? order
           : a->rank != b->rank ? compare64(a->rank, b->rank)
                                : compare64(a->entry.at, b->entry.at);
}

/* Entries were checked when they were made. Gives the size of the data. */
static int64_t describe(struct entry entry, struct description *description)
{
    int64_t bytes = 0;
    (void)description_take(&entry.body, description, &bytes);
    return bytes;
}

static int list_written(const struct container *container, const struct catalog *catalog,
                        struct written **all, size_t *count)
{
    size_t room = 0;
    for (struct reader rest = reader_of(&catalog->entries); rest.left;) {
        struct entry entry = entry_take(&rest);
        struct description it;
        if (entry.is_attribute)
            continue;
        if (grow(all, &room, *count + 1, sizeof **all))
            return -ENOMEM;
        describe(entry, &it);
        (*all)[(*count)++] = (struct written){entry, it.name, it.name_length,
                                              rank_of_task(container, catalog, entry.task)};
    }
    sort(*all, *count, sizeof **all, as_written);
    return 0;
}

static const char *disagreement(const struct description *whole, const struct description *it)
{
    if (whole->list != it->list)
        return "disagree on whether it is a list";
    if (whole->type != it->type)
        return "disagree on its type";
    if (whole->list)
        return it->count[0] > INT64_MAX / element_size(it->type) - whole->shape[0]
                   ? "make it too long"
                   : NULL;
    if (whole->ndims != it->ndims || memcmp(whole->shape, it->shape, sizeof it->shape) != 0)
        return "disagree on its shape";
    return NULL;
}

static void add_box(struct array *array, const struct entry *entry, struct description *it)
{
    struct description *whole = &array->description;
    int64_t *from = array->coordinates + array->nboxes * 2 * it->ndims, *to = from + it->ndims;
    if (whole->list) {
        it->start[0] = whole->shape[0];
        whole->shape[0] += it->count[0];
    }
    for (int d = 0; d < it->ndims; d++) {
        from[d] = it->start[d];
        to[d] = it->start[d] + it->count[d];
    }
    array->boxes[array->nboxes++] =
        (struct box){from, to, entry->at, entry->task, it->big_endian, it->compressed};
}

/* A box without elements has no say, unless there are no others. */
static int join_boxes(struct array *array, const struct written *written, size_t count)
{
    struct description *whole = &array->description, it;
    size_t first = 0;
    while (first < count && !describe(written[first].entry, whole))
        first++;
    if (first == count)
        describe(written->entry, whole);
    if (whole->list)
        whole->shape[0] = 0;
    if (print_new(&array->name, "%.*s", written->name_length, written->name) ||
        ALLOCATE(array->boxes, count) || ALLOCATE(array->coordinates, count * 2 * whole->ndims))
        return -ENOMEM;
    for (const struct written *next = written + first; next < written + count && !array->flaw.text;
         next++) {
        if (!describe(next->entry, &it))
            continue;
        array->flaw =
            (struct flaw){disagreement(whole, &it), {written[first].entry.task, next->entry.task}};
        if (!array->flaw.text)
            add_box(array, &next->entry, &it);
    }
    return 0;
}

int catalog_build(const struct container *container, struct catalog *catalog)
{
    struct written *all = NULL;
    size_t count = 0, room = 0;
    int err = list_written(container, catalog, &all, &count);
    for (size_t first = 0, next; !err && first < count; first = next) {
        for (next = first + 1; next < count && !compare_names(&all[first], &all[next]);)
            next++;
        if ((err = grow(&catalog->arrays, &room, catalog->narrays + 1, sizeof *catalog->arrays)))
            break;
        catalog->arrays[catalog->narrays] = (struct array){0};
        err = join_boxes(&catalog->arrays[catalog->narrays++], all + first, next - first);
    }
    free(all);
    return err ? err : attributes_list(container, catalog);
}

void catalog_clear(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->narrays; i++) {
        free(catalog->arrays[i].name);
        free(catalog->arrays[i].boxes);
        free(catalog->arrays[i].coordinates);
        tree_free(&catalog->arrays[i].tree);
    }
    free(catalog->arrays);
    free(catalog->attributes);
    buffer_free(&catalog->entries);
    buffer_free(&catalog->slice);
    frame_cache_free(&catalog->frames);
}

static void catalog_free(void *catalog)
{
    catalog_clear(catalog);
    free(catalog);
}

static bool is_own_share(const struct container *container, const struct team *team, int64_t task)
{
    int keeper = team->size > 1 ? stream_keeper(container, (int)task) : -1;
    return team->rank == (keeper < 0 ? task * team->size / container->nstreams : keeper);
}

static int scan_share(struct container *container, const struct team *team, struct buffer *entries)
{
    struct stream *current = container->current;
    int err = 0;
    for (int task = 0; !err && container->overview.keyval && task < container->nstreams; task++)
        if (is_own_share(container, team, task) &&
            !(err = container_select(container, &container->streams[task])))
            err = entries_scan(container->current, entries);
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

int catalog_make(struct container *container, struct team *team, int err)
{
    struct catalog catalog = {0}, *kept = NULL;
    if (!err && !(err = labels_are_ranks(container, &catalog.labels_are_ranks)))
        err = scan_share(container, team, &catalog.entries);
    err = team_gather(team, err, &catalog.entries);
    /* Every task may have written the same long attribute, and not every member needs all those. */
    if (!err && team->rank == ROOT && team->size > 1)
        err = attributes_drop_repeated(container, &catalog);
    err = team_spread(team, err, &catalog.entries);
    if (!err && !(err = catalog_build(container, &catalog)))
        err = ALLOCATE(kept, 1);
    if (err) {
        catalog_clear(&catalog);
        return err;
    }
    *kept = catalog;
    container->attachment = kept;
    container->free_attachment = catalog_free;
    return 0;
}

static int has_name(const void *name, const void *array)
{
    return strcmp(name, ((const struct array *)array)->name);
}

struct array *catalog_array(const struct catalog *catalog, const char *name)
{
    return catalog->narrays
               ? bsearch(name, catalog->arrays, catalog->narrays, sizeof *catalog->arrays, has_name)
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

int array_find_boxes(struct array *array, const struct region *region, struct box_list *found)
{
    int err = array->tree.bounds
                  ? 0
                  : tree_build(&array->tree, array->boxes, array->nboxes, array->description.ndims);
    return err ? err : tree_find(&array->tree, region, SIZE_MAX, found);
}
