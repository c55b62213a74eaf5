/* The HDF5 types of elements. Records become compounds if their members are named. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../common/tool.h"
#include "api/tools.h"
#include "export.h"

/* More than HDF5 needs to describe a member, beside its name. */
enum { MEMBER_DESCRIPTION = 128 };

/* Passes the type on if it could be set up. */
static hid_t kept_if(hid_t type, bool ok)
{
    if (ok)
        return type;
    release(type, false);
    return H5I_INVALID_HID;
}

hid_t type_of_text(size_t size, H5T_str_t padding)
{
    hid_t type = H5Tcreate(H5T_STRING, size);
    return kept_if(type, type >= 0 && H5Tset_cset(type, H5T_CSET_UTF8) >= 0 &&
                             H5Tset_strpad(type, padding) >= 0);
}

/* What h5py reads as bool. */
static hid_t type_of_bool(void)
{
    hid_t type = H5Tenum_create(H5T_NATIVE_INT8);
    return kept_if(type, type >= 0 && H5Tenum_insert(type, "FALSE", &(int8_t){0}) >= 0 &&
                             H5Tenum_insert(type, "TRUE", &(int8_t){1}) >= 0);
}

hid_t type_of_element(int type)
{
    static const char *const halves[] = {"r", "i", NULL}; /* what h5py reads as complex */
    const struct {
        int ours;
        hid_t theirs;
    } numbers[] = {
        {SION_TYPE_INT8, H5T_NATIVE_INT8},     {SION_TYPE_UINT8, H5T_NATIVE_UINT8},
        {SION_TYPE_INT16, H5T_NATIVE_INT16},   {SION_TYPE_UINT16, H5T_NATIVE_UINT16},
        {SION_TYPE_INT32, H5T_NATIVE_INT32},   {SION_TYPE_UINT32, H5T_NATIVE_UINT32},
        {SION_TYPE_INT64, H5T_NATIVE_INT64},   {SION_TYPE_UINT64, H5T_NATIVE_UINT64},
        {SION_TYPE_FLOAT32, H5T_NATIVE_FLOAT}, {SION_TYPE_FLOAT64, H5T_NATIVE_DOUBLE},
    };
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (numbers[i].ours == type)
            return H5Tcopy(numbers[i].theirs);
    if (type == SION_TYPE_BOOL)
        return type_of_bool();
    if (type == SION_TYPE_COMPLEX64)
        return compound_create(H5T_NATIVE_FLOAT, halves);
    if (type == SION_TYPE_COMPLEX128)
        return compound_create(H5T_NATIVE_DOUBLE, halves);
    hid_t opaque = H5Tcreate(H5T_OPAQUE, (size_t)SION_TYPE_SIZE(type));
    return kept_if(opaque, opaque >= 0 && H5Tset_tag(opaque, "sion record") >= 0);
}

/* Records are never converted, so a member's type declares the byte order of its writer. */
static hid_t type_of_member(const struct record_member *member)
{
    if (member->type == SION_TYPE_TEXT)
        return type_of_text((size_t)member->count, H5T_STR_NULLPAD);
    hid_t one = type_of_element(member->type);
    if (one >= 0 && member->type > 0 && member->type != SION_TYPE_BOOL)
        one =
            kept_if(one, H5Tset_order(one, member->big_endian ? H5T_ORDER_BE : H5T_ORDER_LE) >= 0);
    if (one < 0 || member->count == 1)
        return one;
    hid_t several = H5Tarray_create2(one, 1, &(hsize_t){(hsize_t)member->count});
    return kept_if(several, release(one, true));
}

static hid_t type_of_record(const struct array *array, const struct record_member *members,
                            int count)
{
    hid_t record = H5Tcreate(H5T_COMPOUND, (size_t)SION_TYPE_SIZE(array->type));
    for (const struct record_member *it = members; record >= 0 && it < members + count; it++) {
        hid_t type = type_of_member(it);
        bool inserted = type >= 0 && H5Tinsert(record, it->name, it->offset, type) >= 0;
        record = kept_if(record, release(type, inserted));
    }
    return record;
}

static int by_offset(const void *left, const void *right)
{
    const struct record_member *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Why the members, which are sorted, make no compound; or NULL. */
static const char *misfit(const struct array *array, const struct record_member *members, int count)
{
    size_t end = 0, description = 0;
    for (const struct record_member *it = members; it < members + count; it++) {
        if (it->offset < end)
            return "overlap";
        end = it->offset + (size_t)it->count * (size_t)SION_TYPE_SIZE(it->type);
        description += strlen(it->name) + MEMBER_DESCRIPTION;
    }
    if (array->type > 0 || end > (size_t)SION_TYPE_SIZE(array->type))
        return "do not fit its elements";
    return description > MAX_H5_MESSAGE ? "are too many for HDF5" : NULL;
}

hid_t type_of_array(const struct input *in, const struct array *array)
{
    int count = record_members(in->sid, array->name, -1, NULL);
    if (count <= 0)
        return count ? H5I_INVALID_HID : type_of_element(array->type);
    struct record_member *members = calloc((size_t)count, sizeof *members);
    bool ok = members || tool_fail("%s: %s", in->path, strerror(errno));
    for (int index = 0; ok && index < count; index++)
        ok = record_members(in->sid, array->name, index, &members[index]) > index;
    hid_t type = H5I_INVALID_HID;
    if (ok) {
        qsort(members, (size_t)count, sizeof *members, by_offset);
        const char *why = misfit(array, members, count);
        if (why)
            tool_note("warning: the members of array %s %s, and are left out", array->name, why);
        type = why ? type_of_element(array->type) : type_of_record(array, members, count);
    }
    free(members);
    return type;
}
