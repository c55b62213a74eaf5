/* The public calls for arrays and lists. */
#include "sion_array.h"

#include "api/call.h"
#include "array/select.h"
#include "stream/keys.h"

static int write_box(struct container *container, const char *name, struct description *description,
                     const void *data)
{
    int64_t bytes;
    description->name = name;
    description->name_length = name ? (int)strnlen(name, MAX_ARRAY_NAME + 1) : 0;
    description->big_endian = HOST_IS_BIG_ENDIAN;
    int err = description_check(description, &bytes);
    if (err)
        return err;
    if (bytes && !data)
        return refuse("the data pointer is NULL");
    /* A task with no elements may well have given 0 as its chunk size. It has nothing to say. */
    if (!bytes && !container->current->limit)
        return 0;

    struct buffer text = {0};
    description_put(&text, description);
    err = buffer_status(&text);
    if (!err)
        err = keys_write(container->current, DESCRIPTION_KEY, text.data, (int64_t)text.size);
    if (!err)
        err = keys_write(container->current, DATA_KEY, data, bytes);
    buffer_free(&text);
    return err;
}

int sion_array_write(int sid, const char *name, int type, int ndims, const sion_int64 *shape,
                     const sion_int64 *start, const sion_int64 *count, const void *data)
{
    struct container *container;
    struct description description = {.type = type, .ndims = ndims};
    int err = call_begin(sid, A_WRITER | KEY_VALUE, &container);
    if (!err && (!shape || !start || !count))
        err = refuse("shape, start or count is NULL");
    for (int d = 0; !err && ndims <= SION_MAX_DIMS && d < ndims; d++) {
        description.shape[d] = shape[d];
        description.start[d] = start[d];
        description.count[d] = count[d];
    }
    return (int)call_end_write(
        container, err ? err : write_box(container, name, &description, data), SION_SUCCESS);
}

int sion_list_write(int sid, const char *name, int type, sion_int64 count, const void *data)
{
    struct container *container;
    struct description description = {.list = true, .type = type, .ndims = 1, .count = {count}};
    int err = call_begin(sid, A_WRITER | KEY_VALUE, &container);
    return (int)call_end_write(
        container, err ? err : write_box(container, name, &description, data), SION_SUCCESS);
}

static int begin_with_catalog(int sid, struct container **found)
{
    int err = call_begin(sid, A_READER, found);
    struct container *container = *found;
    if (err || catalog_of(container))
        return err;
    if (container->kind != SERIAL && container->kind != ANY_RANKS)
        return refuse("arrays are read through sion_open or sion_paropen_any_mpi");
    struct team alone = solo_team();
    return catalog_make(container, &alone, 0);
}

int sion_array_count(int sid)
{
    struct container *container;
    int err = begin_with_catalog(sid, &container);
    return (int)call_end(container, err,
                         err ? 0 : min64((int64_t)catalog_of(container)->narrays, INT_MAX), -1);
}

const char *sion_array_name(int sid, int index)
{
    struct container *container;
    int err = begin_with_catalog(sid, &container);
    if (!err && (index < 0 || (size_t)index >= catalog_of(container)->narrays))
        err = refuse("there is no array number %d", index);
    return call_status(container, err) && !err ? catalog_of(container)->arrays[index].name : NULL;
}

int sion_array_inquire(int sid, const char *name, int *type, int *ndims, sion_int64 *shape)
{
    struct container *container;
    const struct array *array = NULL;
    int err = begin_with_catalog(sid, &container);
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
    const struct array *array = NULL;
    int err = begin_with_catalog(sid, &container);
    if (!err && !(err = catalog_find(catalog_of(container), name, &array)))
        err = array_read(container, array, (struct hyperslab){start, stride, count, block}, data);
    return call_status(container, err);
}

int sion_split(sion_int64 items, int parts, int part, sion_int64 *start, sion_int64 *count)
{
    if (items < 0 || part < 0 || part >= parts || !start || !count)
        return call_status(NULL, refuse("there is no share %d of %lld items in %d parts, or an "
                                        "output is NULL",
                                        part, items, parts));
    *start = items / parts * part + min64(part, items % parts);
    *count = items / parts + (part < items % parts);
    return SION_SUCCESS;
}
