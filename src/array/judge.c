/* The checks of arrays and attributes. */
#include "array/judge.h"

#include <stdio.h>

int array_fill_value(const struct catalog *catalog, const struct array *array,
                     const struct attribute **value)
{
    *value = attribute_named(catalog, array->name, FILL_VALUE);
    if (!*value || ((*value)->type == array->description.type && (*value)->count == 1))
        return 0;
    return refuse("array %.200s: its " FILL_VALUE " is not one element of its type", array->name);
}

struct element_name element_name(const int64_t *coordinates, int ndims)
{
    struct element_name name = {""};
    for (int d = 0, used = 0; d < ndims; d++)
        used +=
            snprintf(name.text + used, sizeof name.text - used, "[%" PRId64 "]", coordinates[d]);
    return name;
}

int refuse_gap(const struct array *array, const struct region *gap)
{
    return refuse_absent("array %.200s: no task wrote element %s", array->name,
                         element_name(gap->from, gap->ndims).text);
}

static int refuse_first_gap(const struct region *gap, void *array)
{
    return refuse_gap(array, gap);
}

static int check_covered(const struct zone *zone)
{
    struct box_list boxes = {0};
    int err = 0;
    for (size_t i = 0; !err && i < zone->boxes.count; i++)
        err = box_list_add(&boxes, &zone->boxes.items[i]);
    if (!err)
        err = find_gaps(&zone->region, &boxes, refuse_first_gap, (void *)zone->array);
    box_list_free(&boxes);
    return err;
}

static int by_offset(const void *left, const void *right)
{
    return compare64(((const struct attribute *)left)->offset,
                     ((const struct attribute *)right)->offset);
}

static int check_members(const struct catalog *catalog, const struct array *array)
{
    const struct listed_attribute *listed;
    struct attribute *members;
    size_t count = attributes_of(catalog, array->name, true, &listed);
    int type = array->description.type, err = ALLOCATE(members, count);
    if (err)
        return err;
    for (size_t i = 0; i < count; i++)
        members[i] = listed[i].it;
    sort(members, count, sizeof *members, by_offset);
    for (const struct attribute *it = members; !err && it < members + count; it++)
        if (type > 0 || it->offset + attribute_bytes(it) > element_size(type))
            err = refuse("array %.200s: its elements are no records with room for member %.200s",
                         array->name, it->name);
        else if (it > members && it[-1].offset + attribute_bytes(it - 1) > it->offset)
            err = refuse("array %.200s: members %.200s and %.200s overlap", array->name,
                         it[-1].name, it->name);
    free(members);
    return err;
}

/* `zone` is NULL if this member has none of the array. */
static int check_array(const struct catalog *catalog, const char *name, const struct zone *zone)
{
    struct array *array = NULL;
    const struct attribute *fill = NULL;
    int err = catalog_find(catalog, name, &array);
    if (!err)
        err = array_fill_value(catalog, array, &fill);
    if (!err && !fill && zone)
        err = check_covered(zone);
    return err ? err : check_members(catalog, array);
}

static int check_attribute(const struct listed_attribute *listed)
{
    const struct attribute *it = &listed->it;
    const struct flaw *flaw = &listed->flaw;
    if (!flaw->text)
        return 0;
    return refuse("%s %.200s of %s%.200s: tasks %d and %d %s",
                  it->is_member ? "member" : "attribute", it->name,
                  *it->array ? "array " : "the container", it->array, flaw->tasks[0],
                  flaw->tasks[1], flaw->text);
}

int catalog_judge(const struct catalog *catalog, const struct zones *zones,
                  int found(int err, void *context), void *context)
{
    size_t next = 0;
    int err = 0;
    for (size_t i = 0; !err && i < catalog->narrays; i++) {
        const struct array *array = &catalog->arrays[i];
        bool has_zone = next < zones->count && zones->items[next].array == array;
        if ((err = check_array(catalog, array->name, has_zone ? &zones->items[next++] : NULL)) ==
            REFUSED)
            err = found(err, context);
    }
    for (size_t i = 0; !err && i < catalog->nattributes; i++)
        if ((err = check_attribute(&catalog->attributes[i])))
            err = found(err, context);
    return err;
}
