/* From entries to the boxes of arrays. The outlines of batches are joined in the same way. */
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

static int by_name(const void *left, const void *right)
{
    const struct written *a = left, *b = right;
    int order = compare_names(a, b);
    return order                ? order
           : a->rank != b->rank ? compare64(a->rank, b->rank)
                                : compare64(a->entry.at, b->entry.at);
}

static int by_task_and_name(const void *left, const void *right)
{
    const struct written *a = left, *b = right;
    return a->entry.task != b->entry.task ? compare64(a->entry.task, b->entry.task) : by_name(a, b);
}

/* Entries were checked when they were made. Gives the size of the data. */
static int64_t describe(struct entry entry, struct description *description)
{
    int64_t bytes = 0;
    (void)description_take(&entry.body, description, &bytes);
    return bytes;
}

static int list_written(const struct container *container, const struct catalog *catalog,
                        const struct buffer *entries, struct buffer *list)
{
    for (struct reader rest = reader_of(entries); rest.left;) {
        struct entry entry = entry_take(&rest);
        struct description it;
        if (entry.is_attribute)
            continue;
        describe(entry, &it);
        struct written written = {entry, it.name, it.name_length,
                                  rank_of_task(container, catalog, entry.task)};
        put(list, &written, sizeof written);
    }
    return buffer_status(list);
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

static void add_box(struct joined *joined, const struct entry *entry, struct description *it)
{
    struct description *whole = &joined->description;
    struct box_set *boxes = &joined->boxes;
    int64_t *from = boxes->corners + boxes->count * 2 * it->ndims, *to = from + it->ndims;
    if (whole->list) {
        it->start[0] = whole->shape[0];
        whole->shape[0] += it->count[0];
        whole->calls += max64(1, it->calls);
    }
    for (int d = 0; d < it->ndims; d++) {
        from[d] = it->start[d];
        to[d] = it->start[d] + it->count[d];
    }
    boxes->items[boxes->count++] = (struct box){
        from, to, entry->at, entry->task, it->big_endian, .compressed = it->compressed};
}

/* A box without elements has no say, unless there are no others. */
static int join(struct joined *joined, const struct written *written, size_t count)
{
    struct description *whole = &joined->description, it;
    struct box_set *boxes = &joined->boxes;
    size_t first = 0;
    while (first < count && !describe(written[first].entry, whole))
        first++;
    joined->first = written[first < count ? first : 0].entry;
    if (first == count)
        describe(joined->first, whole);
    if (whole->list)
        whole->shape[0] = whole->calls = 0;
    *boxes = (struct box_set){.room = count, .ndims = whole->ndims};
    if (ALLOCATE(boxes->items, count) || ALLOCATE(boxes->corners, count * 2 * whole->ndims))
        return -ENOMEM;
    for (const struct written *next = written + first; next < written + count && !joined->flaw.text;
         next++) {
        if (!describe(next->entry, &it))
            continue;
        joined->flaw =
            (struct flaw){disagreement(whole, &it), {joined->first.task, next->entry.task}};
        if (joined->flaw.text)
            joined->flawed = next->entry;
        else
            add_box(joined, &next->entry, &it);
    }
    return 0;
}

static bool are_joined(const struct written *a, const struct written *b, bool by_task)
{
    return (!by_task || a->entry.task == b->entry.task) && !compare_names(a, b);
}

int join_entries(const struct container *container, const struct catalog *catalog,
                 const struct buffer *entries, bool by_task, joined_visitor *visit, void *context)
{
    struct buffer list = {0};
    int err = list_written(container, catalog, entries, &list);
    struct written *all = (void *)list.data;
    size_t count = err ? 0 : list.size / sizeof *all;
    sort(all, count, sizeof *all, by_task ? by_task_and_name : by_name);
    for (size_t first = 0, next; !err && first < count; first = next) {
        struct joined joined = {0};
        for (next = first + 1; next < count && are_joined(&all[first], &all[next], by_task);)
            next++;
        if (!(err = join(&joined, all + first, next - first)))
            err = visit(&joined, context);
        box_set_free(&joined.boxes);
    }
    buffer_free(&list);
    return err;
}
