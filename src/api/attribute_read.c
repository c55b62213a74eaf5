/* The public calls that read attributes. */
#include "api/call.h"

#include "array/catalog.h"

static int copy_values(const struct attribute *it, int type, int64_t room, char *values)
{
    if (it->type != type)
        return refuse("attribute %.200s is of another type", it->name);
    if (room < 0 || (room && !values))
        return refuse("attribute %.200s: the room is negative, or the values are NULL", it->name);
    attribute_copy(it, min64(room, it->count), values);
    if (type == SION_TYPE_TEXT && room > it->count)
        values[it->count] = 0;
    return 0;
}

sion_int64 sion_attr_read(int sid, const char *array, const char *name, int type, sion_int64 room,
                          void *values)
{
    struct container *container;
    const struct attribute *found = NULL;
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && !name)
        err = refuse("the name of the attribute is NULL");
    /* A program may well ask for one that earlier checkpoints lack, so that rejects nothing. */
    if (!err && !(found = attribute_named(catalog_of(container), array ? array : "", name)))
        return call_end(container,
                        refuse_absent("%s%.200s has no attribute %.200s",
                                      array ? "array " : "the container", array ? array : "", name),
                        0, -1);
    if (found)
        err = copy_values(found, type, room, values);
    return call_end(container, call_reject_after(container, err), found ? found->count : 0, -1);
}

int sion_attr_count(int sid, const char *array)
{
    struct container *container;
    const struct listed_attribute *first;
    int err = call_begin(sid, A_CATALOG, &container);
    size_t count =
        err ? 0 : attributes_of(catalog_of(container), array ? array : "", false, &first);
    return (int)call_end(container, err, min64((int64_t)count, INT_MAX), -1);
}

const char *sion_attr_name(int sid, const char *array, int index, int *type)
{
    struct container *container;
    const struct listed_attribute *first = NULL;
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && (index < 0 || (size_t)index >= attributes_of(catalog_of(container),
                                                             array ? array : "", false, &first)))
        err = refuse_absent("there is no attribute number %d", index);
    if (!call_status(container, err) || err)
        return NULL;
    if (type)
        *type = first[index].it.type;
    return first[index].it.name;
}
