/* Each array becomes a dataset, copied in slabs: runs of consecutive elements that form a box. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <sion_array.h>

#include "../common/progress.h"
#include "../common/records.h"
#include "../common/tool.h"
#include "export.h"

enum { SLAB_BYTES = 4 << 20 };

struct array {
    const char *name;
    int type, ndims;
    sion_int64 shape[SION_MAX_DIMS];
};

static hid_t record_type(size_t size)
{
    hid_t type = H5Tcreate(H5T_OPAQUE, size);
    if (type < 0 || H5Tset_tag(type, "sion record") >= 0)
        return type;
    release(type, false);
    return H5I_INVALID_HID;
}

static hid_t create_type(int type)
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
    if (type == SION_TYPE_COMPLEX64)
        return compound_create(H5T_NATIVE_FLOAT, halves);
    if (type == SION_TYPE_COMPLEX128)
        return compound_create(H5T_NATIVE_DOUBLE, halves);
    return record_type((size_t)SION_TYPE_SIZE(type));
}

struct extents {
    hsize_t along[SION_MAX_DIMS];
};

static struct extents extents(const struct array *array, const sion_int64 *numbers)
{
    struct extents result = {0};
    for (int dim = 0; dim < array->ndims; dim++)
        result.along[dim] = (hsize_t)numbers[dim];
    return result;
}

/* The largest slab that begins at `start`. Returns its bytes, which are 0 for an empty array. */
static sion_int64 fit_slab(const struct array *array, const sion_int64 *start, sion_int64 *count)
{
    sion_int64 bytes = SION_TYPE_SIZE(array->type);
    bool whole = true; /* along the later dimensions */
    for (int dim = array->ndims - 1; dim >= 0 && bytes > 0; dim--) {
        sion_int64 left = array->shape[dim] - start[dim];
        sion_int64 most = whole && bytes < SLAB_BYTES ? SLAB_BYTES / bytes : 1;
        count[dim] = left < most ? left : most;
        whole &= count[dim] == array->shape[dim];
        bytes *= count[dim];
    }
    return bytes;
}

static bool next_slab(const struct array *array, sion_int64 *start, const sion_int64 *count)
{
    for (int dim = array->ndims - 1; dim >= 0; dim--) {
        start[dim] += count[dim];
        if (start[dim] < array->shape[dim])
            return true;
        start[dim] = 0;
    }
    return false;
}

static bool copy_slabs(const struct input *in, const struct array *array, hid_t dataset, hid_t type)
{
    sion_int64 start[SION_MAX_DIMS] = {0}, count[SION_MAX_DIMS] = {0};
    sion_int64 largest = fit_slab(array, start, count);
    if (largest == 0)
        return true;
    void *slab = malloc((size_t)largest);
    if (!slab)
        return tool_fail("%s: %s", in->path, strerror(errno));

    bool ok;
    do {
        progress_advance(fit_slab(array, start, count));
        ok = sion_array_read(in->sid, array->name, start, NULL, count, NULL, slab) &&
             dataset_write(dataset, type, extents(array, start).along, extents(array, count).along,
                           slab);
    } while (ok && next_slab(array, start, count));
    free(slab);
    return ok;
}

static bool export_array(const struct input *in, hid_t file, const char *name, const char *path)
{
    struct array array = {.name = name};
    if (!sion_array_inquire(in->sid, name, &array.type, &array.ndims, array.shape))
        return false;
    hid_t type = create_type(array.type);
    hid_t dataset =
        dataset_create(file, path, type, array.ndims, extents(&array, array.shape).along);
    bool ok = dataset >= 0 && copy_slabs(in, &array, dataset, type);
    if (ok && strcmp(name, path) != 0) {
        tool_note("the array %s is stored as /%s", name, path);
        ok = dataset_label(dataset, "sion_name", name);
    }
    return release(type, release(dataset, ok));
}

/* Exports the arrays that are not `done`: all of them, or only those that can keep their names. */
static bool export_some(const struct input *in, hid_t file, bool *done, int count, bool all)
{
    for (int index = 0; index < count; index++) {
        if (done[index])
            continue;
        const char *name = sion_array_name(in->sid, index);
        char path[MAX_H5_PATH];
        path_of_name(path, name);
        if (!path_make_unique(file, path))
            return false;
        done[index] = all || strcmp(name, path) == 0;
        if (done[index] && !export_array(in, file, name, path))
            return tool_fail("cannot export the array %s of %s", name, in->path);
    }
    return true;
}

/* A group gets its name before an array does: more names depend on it. */
static bool make_groups(const struct input *in, hid_t file, int count)
{
    for (int index = 0; index < count; index++) {
        char path[MAX_H5_PATH];
        path_of_name(path, sion_array_name(in->sid, index));
        if (!path_make_groups(file, path))
            return false;
    }
    return true;
}

bool export_arrays(const struct input *in, hid_t file)
{
    if (in->is_part)
        return records_arrays_are_whole(in);
    int count = input_count_arrays(in);
    if (count <= 0)
        return count == 0;
    bool *done = calloc((size_t)count, sizeof *done);
    if (!done)
        return tool_fail("%s: %s", in->path, strerror(errno));
    bool ok = make_groups(in, file, count) && export_some(in, file, done, count, false) &&
              export_some(in, file, done, count, true);
    free(done);
    return ok;
}
