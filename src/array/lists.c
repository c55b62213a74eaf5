/* Keeping the additions to lists. */
#include "array/lists.h"

/* A program adds to one list again, or to a few in turn, so the search starts at the latest. */
static struct waiting_list *find_list(const struct waiting_lists *lists,
                                      const struct description *addition)
{
    for (size_t tried = 0, i = lists->latest; tried < lists->count; tried++) {
        const struct description *it = &lists->items[i].description;
        if (it->name_length == addition->name_length &&
            !memcmp(it->name, addition->name, it->name_length))
            return &lists->items[i];
        i = i + 1 < lists->count ? i + 1 : 0;
    }
    return NULL;
}

static int begin_list(struct waiting_lists *lists, const struct description *addition,
                      struct waiting_list **list)
{
    if (grow(&lists->items, &lists->room, lists->count + 1, sizeof **list))
        return -ENOMEM;
    struct waiting_list *it = *list = &lists->items[lists->count];
    if (lists->count == lists->used)
        lists->items[lists->used++] = (struct waiting_list){0};
    put(&it->name, addition->name, addition->name_length);
    it->description = *addition;
    it->description.name = it->name.data;
    it->description.count[0] = 0;
    lists->count += !it->name.failed;
    return buffer_status(&it->name);
}

int lists_add(struct waiting_lists *lists, const struct description *addition, const void *elements,
              bool *is_added)
{
    struct waiting_list *list = find_list(lists, addition);
    int64_t size = addition->count[0] * element_size(addition->type);
    *is_added =
        lists->bytes + size <= MOST_WAITING_BYTES &&
        (list ? list->description.type == addition->type : lists->count < MOST_WAITING_LISTS);
    int err = *is_added && !list ? begin_list(lists, addition, &list) : 0;
    if (err || !*is_added)
        return err;
    put(&list->elements, elements, size);
    put32(&list->counts, (uint32_t)addition->count[0]);
    if (list->elements.failed || list->counts.failed)
        return out_of_memory();
    list->description.count[0] += addition->count[0];
    list->description.calls++;
    lists->latest = list - lists->items;
    lists->bytes += size;
    return 0;
}

static void free_list(struct waiting_list *list)
{
    buffer_free(&list->name);
    buffer_free(&list->elements);
    buffer_free(&list->counts);
}

void lists_empty(struct waiting_lists *lists)
{
    for (size_t i = 0; i < lists->used; i++) {
        struct waiting_list *it = &lists->items[i];
        /* Only room that was just needed is kept, which bounds the memory. */
        if (it->elements.room > 4 * it->elements.size + 4 * KiB)
            free_list(it);
        it->name.size = it->elements.size = it->counts.size = 0;
    }
    lists->count = lists->latest = 0;
    lists->bytes = 0;
}

void lists_free(struct waiting_lists *lists)
{
    for (size_t i = 0; i < lists->used; i++)
        free_list(&lists->items[i]);
    free(lists->items);
}
