/* Keeping, searching and sending boxes. */
#include "array/box_set.h"

/* So many boxes are searched without a tree. */
enum { FEW_BOXES = 8 };

int box_set_add(struct box_set *set, struct box box)
{
    int err = grow(&set->items, &set->room, set->count + 1, sizeof box);
    if (!err)
        set->items[set->count++] = box;
    return err;
}

void box_set_free(struct box_set *set)
{
    free(set->items);
    free(set->corners);
    tree_free(&set->tree);
    *set = (struct box_set){0};
}

int box_set_find(struct box_set *set, const struct region *region, size_t most,
                 struct box_list *found)
{
    int err = 0;
    if (set->count > FEW_BOXES) {
        err = set->tree.bounds ? 0 : tree_build(&set->tree, set->items, set->count, set->ndims);
        return err ? err : tree_find(&set->tree, region, most, found);
    }
    for (size_t i = 0; !err && i < set->count && found->count < most; i++)
        err = box_meets(&set->items[i], region) ? box_list_add(found, &set->items[i]) : 0;
    return err;
}

int box_set_find_in_order(struct box_set *set, const struct region *region, struct box_list *found)
{
    size_t first = found->count;
    int err = box_set_find(set, region, SIZE_MAX, found);
    if (!err && found->count > first)
        box_list_order(&(struct box_list){found->items + first, found->count - first, 0});
    return err;
}

/* Followed by the two corners. */
struct sent_box {
    int64_t at;
    int32_t task;
    uint8_t big_endian, compressed;
    int16_t is_repeated;
};

void box_put(struct buffer *buffer, const struct box *box, int ndims)
{
    struct sent_box it = {box->at, box->task, box->big_endian, box->compressed, box->is_repeated};
    put(buffer, &it, sizeof it);
    put(buffer, box->from, ndims * sizeof *box->from);
    put(buffer, box->to, ndims * sizeof *box->to);
}

struct box box_take(struct reader *reader, int ndims)
{
    struct sent_box it;
    take(reader, &it, sizeof it);
    const int64_t *corners = view(reader, sizeof *corners * 2 * ndims);
    return (struct box){corners,       corners + ndims, it.at,         it.task,
                        it.big_endian, it.compressed,   it.is_repeated};
}
