/* The public calls that write arrays, lists and attributes. */
#include "api/call.h"

#include "array/matching.h"
#include "array/select.h"
#include "array/write.h"
#include "stream/keys.h"

static int write_box(struct container *container, const char *name, int type, const sion_box *box,
                     const void *data)
{
    struct description description;
    struct view view;
    int err = select_box(name, type, box, data, &description, &view);
    return err ? err : write_or_record_box(container, &description, &view);
}

static int store_list(struct container *container, const struct waiting_list *list)
{
    const struct description *it = &list->description;
    struct view view = view_of(&(struct region){1, .to = {it->count[0]}}, element_size(it->type),
                               list->elements.data);
    int err = write_or_record_box(container, it, &view);
    if (err || it->calls == 1)
        return err;
    int64_t size = (int64_t)list->counts.size;
    return container->recorder ? record_value(container, CALLS_KEY, list->counts.data, size)
                               : keys_write(container->current, CALLS_KEY, list->counts.data, size);
}

int store_waiting_lists(struct container *container)
{
    struct waiting_lists *lists;
    int err = waiting_lists_of(container, &lists);
    for (size_t i = 0; !err && !container->fault.code && i < lists->count; i++)
        err = store_list(container, &lists->items[i]);
    if (lists)
        lists_empty(lists);
    container->has_waiting_lists = false;
    return as_loss(err); /* the program has been told that they are written */
}

static int let_wait(struct container *container, const struct description *addition,
                    const void *data)
{
    struct waiting_lists *lists;
    bool is_added = false;
    int err = stream_choose_framing(container->current, RECORDS);
    if (!err && !(err = waiting_lists_of(container, &lists)))
        err = lists_add(lists, addition, data, &is_added);
    if (!err && !is_added && !(err = store_waiting_lists(container)))
        err = lists_add(lists, addition, data, &is_added);
    container->has_waiting_lists |= is_added;
    return err;
}

static int add_to_list(struct container *container, const char *name, int type, int64_t count,
                       const void *data)
{
    struct description it;
    struct view view;
    int err = select_share(name, type, count, data, &it, &view);
    if (err)
        return err;
    /* The program may look at a file that it has been given at any time. */
    if (count && count * element_size(type) <= SMALL_ADDITION && container->current->limit &&
        !container->channel->exposed)
        return let_wait(container, &it, data);
    err = container->has_waiting_lists ? store_waiting_lists(container) : 0;
    return err ? err : write_or_record_box(container, &it, &view);
}

int sion_box_write(int sid, const char *name, int type, const sion_box *box, const void *data)
{
    struct container *container;
    int err = call_begin(sid, A_WRITER | KEY_VALUE | MAY_RECORD, &container);
    if (!err)
        err = write_box(container, name, type, box, data);
    return (int)call_end_transfer(container, err, SION_SUCCESS);
}

int sion_array_write(int sid, const char *name, int type, int ndims, const sion_int64 *shape,
                     const sion_int64 *start, const sion_int64 *count, const void *data)
{
    struct container *container;
    sion_box box = {.ndims = ndims};
    int err = call_begin(sid, A_WRITER | KEY_VALUE | MAY_RECORD, &container);
    if (!err && (!shape || !start || !count))
        err = refuse("shape, start or count is NULL");
    for (int d = 0; !err && ndims <= SION_MAX_DIMS && d < ndims; d++) {
        box.shape[d] = shape[d];
        box.start[d] = start[d];
        box.count[d] = count[d];
    }
    if (!err)
        err = write_box(container, name, type, &box, data);
    return (int)call_end_transfer(container, err, SION_SUCCESS);
}

int sion_list_write(int sid, const char *name, int type, sion_int64 count, const void *data)
{
    struct container *container;
    int err = call_begin(sid, A_WRITER | KEY_VALUE | MAY_RECORD | ADDS_TO_LIST, &container);
    if (!err)
        err = add_to_list(container, name, type, count, data);
    return (int)call_end_transfer(container, err, SION_SUCCESS);
}

static int write_attribute(int sid, const char *array, struct attribute attribute)
{
    struct container *container;
    attribute.array = array ? array : "";
    attribute.big_endian = HOST_IS_BIG_ENDIAN;
    int err = call_begin(sid, A_WRITER | KEY_VALUE | MAY_RECORD, &container);
    if (!err && array && !*array)
        err = refuse("the name of the array is empty; NULL stands for the container");
    if (!err && !(err = attribute_check(&attribute)))
        err = write_or_record_attribute(container, &attribute);
    return (int)call_end_transfer(container, err, SION_SUCCESS);
}

int sion_attr_write(int sid, const char *array, const char *name, int type, sion_int64 count,
                    const void *values)
{
    return write_attribute(
        sid, array,
        (struct attribute){.name = name, .type = type, .count = count, .values = values});
}

/* A reader says where it wants the member. */
static int want_member(int sid, const struct attribute *member)
{
    struct container *container;
    char name[2 * 200 + 2] = "";
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && !(err = attribute_check(member))) {
        (void)snprintf(name, sizeof name, "%.200s/%.200s", member->array, member->name);
        err = match_member(catalog_of(container), member);
    }
    return (int)call_end_described(container, err, name, SION_SUCCESS, SION_NOT_SUCCESS);
}

int sion_record_member(int sid, const char *array, const char *member, int type, int count,
                       size_t offset)
{
    const struct container *container = handle_find(sid);
    struct attribute it = {
        array ? array : "", member,         .is_member = true,
        .type = type,       .count = count, .offset = offset > INT_MAX ? INT_MAX : (int64_t)offset};
    return container && container->mode.reads ? want_member(sid, &it)
                                              : write_attribute(sid, array, it);
}
