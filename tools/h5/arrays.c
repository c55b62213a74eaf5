/* Each array becomes a dataset, copied in slabs. Of an array that may have gaps, only the boxes
 * that were written are copied. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../common/attributes.h"
#include "../common/corners.h"
#include "../common/progress.h"
#include "../common/records.h"
#include "../common/tool.h"
#include "api/tools.h"
#include "export.h"

struct job {
    const struct input *in;
    hid_t file;
    struct buffer *datasets;
    bool has_flaws; /* then any array may have holes */
};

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

static bool read_slab(const struct input *in, const struct array *array, const sion_box *slab,
                      void *data)
{
    if (!array->is_column)
        return sion_array_read(in->sid, array->name, slab->start, NULL, slab->count, NULL, data);
    sion_int64 width = array->shape[1], start = slab->start[0] * width + slab->start[1];
    if (slab->count[1] == width)
        return sion_array_read(in->sid, array->name, &start, NULL, &(sion_int64){elements_in(slab)},
                               NULL, data);
    return sion_array_read(in->sid, array->name, &start, &width, &slab->count[0], &slab->count[1],
                           data);
}

static bool copy_box(const struct input *in, const struct array *array, const sion_box *box,
                     hid_t dataset, hid_t type)
{
    if (!elements_in(box))
        return true;
    struct slabs slabs = slabs_for_grains(box, array->type, &array->grain, 1);
    const sion_box *slab = &slabs.current;
    sion_int64 size = SION_TYPE_SIZE(array->type);
    void *data = malloc((size_t)(elements_in(slab) * size));
    if (!data)
        return tool_fail("%s: %s", in->path, strerror(errno));

    bool ok;
    do {
        progress_advance(elements_in(slab) * size);
        ok = read_slab(in, array, slab, data) &&
             dataset_write(dataset, type, extents(array, slab->start).along,
                           extents(array, slab->count).along, data);
    } while (ok && slabs_advance(&slabs));
    free(data);
    return ok;
}

/* By the start and then the end along each dimension, so that boxes of one row follow each other.
 */
static int by_place(const void *left, const void *right, void *context)
{
    const sion_int64 *a = left, *b = right;
    int ndims = *(const int *)context;
    for (int dim = 0; dim < ndims; dim++)
        for (int at = dim; at < 2 * ndims; at += ndims)
            if (a[at] != b[at])
                return a[at] < b[at] ? -1 : 1;
    return 0;
}

/* Extends the box by the next in that order, if the two together are a box. */
static bool absorb(sion_box *box, const sion_int64 *next)
{
    int last = box->ndims - 1;
    const sion_int64 *end = next + box->ndims;
    for (int dim = 0; dim < last; dim++)
        if (next[dim] != box->start[dim] || end[dim] - next[dim] != box->count[dim])
            return false;
    if (next[last] > box->start[last] + box->count[last])
        return false;
    if (end[last] - box->start[last] > box->count[last])
        box->count[last] = end[last] - box->start[last];
    return true;
}

/* In the order of the array, which keeps HDF5's chunks and their index in its caches. A read
 * settles overlaps, so a place that several tasks have written needs only one copy. */
static bool copy_written(const struct input *in, const struct array *array, hid_t dataset,
                         hid_t type)
{
    int ndims = array->ndims;
    struct corners corners;
    bool ok = corners_load(in, array->name, ndims, &corners);
    if (ok && corners.count)
        qsort_r(corners.numbers, corners.count, 2 * sizeof *corners.numbers * (size_t)ndims,
                by_place, &ndims);
    for (size_t next = 0; ok && next < corners.count;) {
        const sion_int64 *first = corners_at(&corners, next++, ndims);
        sion_box box = {.ndims = ndims};
        for (int dim = 0; dim < ndims; dim++) {
            box.start[dim] = first[dim];
            box.count[dim] = first[ndims + dim] - first[dim];
        }
        while (next < corners.count && absorb(&box, corners_at(&corners, next, ndims)))
            next++;
        ok = copy_box(in, array, &box, dataset, type);
    }
    free(corners.numbers);
    return ok;
}

static bool copy_elements(const struct input *in, const struct array *array, hid_t dataset,
                          hid_t type)
{
    if (array->may_have_gaps)
        return copy_written(in, array, dataset, type);
    sion_box whole = {.ndims = array->ndims};
    memcpy(whole.count, array->shape, sizeof whole.count);
    return copy_box(in, array, &whole, dataset, type);
}

static bool write_dataset(const struct job *job, const struct array *array, const char *path)
{
    hid_t type = type_of_array(job->in, array), layout = layout_create(job->in, array, type);
    hid_t dataset = layout < 0 ? layout
                               : dataset_create(job->file, path, type, array->ndims,
                                                extents(array, array->shape).along, layout);
    bool ok = dataset >= 0 && copy_elements(job->in, array, dataset, type) &&
              export_attributes(job->in, array, dataset) &&
              datasets_add(job->datasets, job->in, array, path, dataset);
    if (ok && strcmp(array->name, path) != 0) {
        tool_note("the array %s is stored as /%s", array->name, path);
        ok = add_label(dataset, "sion_name", array->name);
    }
    return release(type, release(layout, release(dataset, ok)));
}

/* A list has no gaps, so the rest of the export does not look at its boxes. */
static bool shape_if_column(const struct input *in, struct array *array)
{
    sion_int64 width;
    int is_list = array_is_list(in->sid, array->name);
    if (is_list < 0 || !attributes_find_mark(in, array->name, "width", &width))
        return false;
    array->is_column = is_list && strchr(array->name, '/') && !array->fill && width > 1 &&
                       array->shape[0] % width == 0;
    if (array->is_column) {
        array->ndims = 2;
        array->shape[0] /= width;
        array->shape[1] = width;
        array->grain = (struct grain){{array->grain.sides[0] / (double)width, (double)width}};
        array->may_have_gaps = false;
    }
    return true;
}

static bool export_array(const struct job *job, const char *name, const char *path)
{
    const struct input *in = job->in;
    struct array array = {.name = name};
    if (!sion_array_inquire(in->sid, name, &array.type, &array.ndims, array.shape) ||
        (array.boxes = sion_box_count(in->sid, name)) < 0 ||
        !grain_estimate(in, name, &array.grain) ||
        !attributes_find_fill(in, name, array.type, &array.fill))
        return false;
    array.may_have_gaps = array.fill || job->has_flaws;
    bool ok = shape_if_column(in, &array) && write_dataset(job, &array, path);
    free(array.fill);
    return ok;
}

/* Exports the arrays that are not `done`: all of them, or only those that can keep their names. */
static bool export_some(const struct job *job, bool *done, int count, bool all)
{
    const struct input *in = job->in;
    for (int index = 0; index < count; index++) {
        if (done[index])
            continue;
        const char *name = sion_array_name(in->sid, index);
        char path[MAX_H5_PATH];
        path_of_name(path, name);
        if (!path_make_unique(job->file, path))
            return false;
        done[index] = all || strcmp(name, path) == 0;
        if (done[index] && !export_array(job, name, path))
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

static void warn_of_flaw(const char *flaw, void *unused)
{
    (void)unused;
    tool_note("warning: %s", flaw);
}

bool export_arrays(const struct input *in, hid_t file, struct buffer *datasets)
{
    if (in->is_part)
        return records_arrays_are_whole(in);
    int count = input_count_arrays(in);
    if (count < 0 || !export_attributes(in, NULL, file))
        return false;
    int flaws = in->keyval ? judge_arrays(in->sid, warn_of_flaw, NULL) : 0;
    if (flaws < 0 || count == 0)
        return flaws >= 0;
    struct job job = {in, file, datasets, flaws > 0};
    bool *done = calloc((size_t)count, sizeof *done);
    if (!done)
        return tool_fail("%s: %s", in->path, strerror(errno));
    bool ok = make_groups(in, file, count) && export_some(&job, done, count, false) &&
              export_some(&job, done, count, true);
    free(done);
    return ok;
}
