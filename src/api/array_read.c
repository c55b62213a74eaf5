/* The public calls that read arrays and lists, and that ask about them. */
#include "api/call.h"

#include "array/calls.h"
#include "array/matching.h"
#include "array/read.h"
#include "array/select.h"

int sion_array_count(int sid)
{
    struct container *container;
    int err = call_begin(sid, A_CATALOG, &container);
    return (int)call_end(container, err,
                         err ? 0 : min64((int64_t)catalog_of(container)->narrays, INT_MAX), -1);
}

const char *sion_array_name(int sid, int index)
{
    struct container *container;
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && (index < 0 || (size_t)index >= catalog_of(container)->narrays))
        err = refuse_absent("there is no array number %d", index);
    return call_status(container, err) && !err ? catalog_of(container)->arrays[index].name : NULL;
}

int sion_array_inquire(int sid, const char *name, int *type, int *ndims, sion_int64 *shape)
{
    struct container *container;
    struct array *array = NULL;
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && !(err = catalog_find(catalog_of(container), name, &array))) {
        give_int(type, array->description.type);
        give_int(ndims, array->description.ndims);
        for (int d = 0; shape && d < array->description.ndims; d++)
            shape[d] = array->description.shape[d];
    }
    return call_status(container, err);
}

int sion_array_read(int sid, const char *name, const sion_int64 *start, const sion_int64 *stride,
                    const sion_int64 *count, const sion_int64 *block, void *data)
{
    struct container *container;
    struct array *array = NULL;
    struct view view;
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && !(err = catalog_find(catalog_of(container), name, &array)) &&
        !(err = match_as_stored(catalog_of(container), array)))
        err = select_hyperslab(&array->description, (struct hyperslab){start, stride, count, block},
                               data, &view);
    return (int)call_end_transfer(container, err ? err : array_read(container, array, &view),
                                  SION_SUCCESS);
}

/* A box that is about to be read. */
struct wanted_box {
    struct array *array;
    struct view view;
    struct conversion conversion;
};

static int find_box(const struct container *container, const char *name, int type,
                    const sion_box *box, void *data, struct wanted_box *it)
{
    struct catalog *catalog = catalog_of(container);
    struct description wanted;
    int err = catalog_find(catalog, name, &it->array);
    if (err || (err = select_box(name, type, box, data, &wanted, &it->view)) ||
        (err = match_array(catalog, "array", it->array, &wanted)) ||
        !array_has_type(catalog, it->array))
        return err;
    it->view.conversion = &it->conversion;
    return match_elements(catalog, "array", name, it->array->description.type, type,
                          &it->conversion);
}

int sion_box_read(int sid, const char *name, int type, const sion_box *box, void *data)
{
    struct container *container;
    struct wanted_box it = {0};
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && !(err = find_box(container, name, type, box, data, &it)))
        err = array_read(container, it.array, &it.view);
    conversion_free(&it.conversion);
    return (int)call_end_transfer(container, err, SION_SUCCESS);
}

int sion_coll_box_read(int sid, const char *name, int type, const sion_box *box, void *data)
{
    struct container *container;
    struct wanted_box it = {0};
    struct team alone = solo_team();
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && box)
        err = find_box(container, name, type, box, data, &it);
    bool together = container && container->kind == ANY_RANKS && !container->duplicate &&
                    !is_inherited(container);
    if (together)
        container->team->call = IN_COLL_BOX_READ;
    /* A rank that is in sion_series_due instead would take no message, but joins this step. */
    if (together && container->series_fault)
        err = team_agree(container->team, err);
    if (together || !err)
        err = array_read_together(container, together ? container->team : &alone, err, it.array,
                                  &it.view, box != NULL);
    conversion_free(&it.conversion);
    return (int)call_end_transfer(container, err, SION_SUCCESS);
}

sion_int64 sion_box_count(int sid, const char *name)
{
    struct container *container;
    struct array *array = NULL;
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && (!name || catalog_array(catalog_of(container), name)))
        err = catalog_find(catalog_of(container), name, &array);
    return call_end(container, err, array ? array_calls(array) : 0, -1);
}

int sion_box_inquire(int sid, const char *name, sion_int64 index, sion_box *box, int *task)
{
    struct container *container;
    struct array *array = NULL;
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && !(err = catalog_find(catalog_of(container), name, &array)) &&
        (index < 0 || index >= array_calls(array)))
        err = refuse_absent("array %.200s has %" PRId64 " boxes, so no box %lld", name,
                            array_calls(array), index);
    if (err)
        return call_status(container, err);
    /* A box that cannot be had is given as an empty one, which a program may go on to read. */
    struct region region = {0};
    int writer = 0;
    err = array_call(container, array, index, &region, &writer);
    if (task && !err)
        *task = (int)rank_of_task(container, catalog_of(container), writer);
    if (box)
        *box = (sion_box){.ndims = array->description.ndims};
    for (int d = 0; box && d < box->ndims; d++) {
        box->shape[d] = array->description.shape[d];
        box->start[d] = region.from[d];
        box->count[d] = region.to[d] - region.from[d];
    }
    return call_status(container, err);
}

int sion_split(sion_int64 items, int parts, int part, sion_int64 *start, sion_int64 *count)
{
    if (items < 0 || part < 0 || part >= parts || !start || !count)
        return call_status(NULL, refuse("there is no share %d of %lld items in %d parts, or an "
                                        "output is NULL",
                                        part, items, parts));
    int64_t first, size;
    split_evenly(items, parts, part, &first, &size);
    *start = first;
    *count = size;
    return SION_SUCCESS;
}
