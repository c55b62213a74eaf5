/* The public calls that write arrays, lists and attributes. */
#include "api/call.h"

#include "array/select.h"
#include "array/write.h"

static int write_box(struct container *container, const char *name, int type, bool list,
                     const sion_box *box, const void *data)
{
    struct description description = {.name = name,
                                      .name_length =
                                          name ? (int)strnlen(name, MAX_ARRAY_NAME + 1) : 0,
                                      .list = list,
                                      .big_endian = HOST_IS_BIG_ENDIAN,
                                      .type = type};
    struct view view;
    int err = select_box(box, data, &description, &view);
    return err ? err
               : (container->recorder ? record_box : array_write)(container, &description, &view);
}

int sion_box_write(int sid, const char *name, int type, const sion_box *box, const void *data)
{
    struct container *container;
    int err = call_begin(sid, A_WRITER | KEY_VALUE | MAY_RECORD, &container);
    if (!err)
        err = write_box(container, name, type, false, box, data);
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
        err = write_box(container, name, type, false, &box, data);
    return (int)call_end_transfer(container, err, SION_SUCCESS);
}

int sion_list_write(int sid, const char *name, int type, sion_int64 count, const void *data)
{
    struct container *container;
    int err = call_begin(sid, A_WRITER | KEY_VALUE | MAY_RECORD, &container);
    if (!err)
        err =
            write_box(container, name, type, true, &(sion_box){.ndims = 1, .count = {count}}, data);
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
        err = (container->recorder ? record_attribute : attribute_write)(container, &attribute);
    return (int)call_end_transfer(container, err, SION_SUCCESS);
}

int sion_attr_write(int sid, const char *array, const char *name, int type, sion_int64 count,
                    const void *values)
{
    return write_attribute(
        sid, array,
        (struct attribute){.name = name, .type = type, .count = count, .values = values});
}

int sion_record_member(int sid, const char *array, const char *member, int type, int count,
                       size_t offset)
{
    return write_attribute(
        sid, array,
        (struct attribute){.name = member,
                           .is_member = true,
                           .type = type,
                           .count = count,
                           .offset = offset > INT_MAX ? INT_MAX : (int64_t)offset});
}
