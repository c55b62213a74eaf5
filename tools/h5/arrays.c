/* Each array becomes a dataset, copied in slabs: runs of consecutive elements that form a box.
 * Of an array that may have gaps, only the boxes that were written are copied. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../common/attributes.h"
#include "../common/progress.h"
#include "../common/records.h"
#include "../common/tool.h"
#include "api/tools.h"
#include "export.h"

enum { SLAB_BYTES = 4 << 20 };

struct job {
    const struct input *in;
    hid_t file;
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

/* The box's largest slab that begins at `start`. Returns its bytes, which are 0 for an empty box.
 */
static sion_int64 fit_slab(const struct array *array, const sion_box *box, const sion_int64 *start,
                           sion_int64 *count)
{
    sion_int64 bytes = SION_TYPE_SIZE(array->type);
    bool whole = true; /* along the later dimensions */
    for (int dim = array->ndims - 1; dim >= 0 && bytes > 0; dim--) {
        sion_int64 left = box->start[dim] + box->count[dim] - start[dim];
        sion_int64 most = whole && bytes < SLAB_BYTES ? SLAB_BYTES / bytes : 1;
        count[dim] = left < most ? left : most;
        whole &= count[dim] == box->count[dim];
        bytes *= count[dim];
    }
    return bytes;
}

static bool next_slab(const sion_box *box, sion_int64 *start, const sion_int64 *count)
{
    for (int dim = box->ndims - 1; dim >= 0; dim--) {
        start[dim] += count[dim];
        if (start[dim] < box->start[dim] + box->count[dim])
            return true;
        start[dim] = box->start[dim];
    }
    return false;
}

static bool copy_box(const struct input *in, const struct array *array, const sion_box *box,
                     hid_t dataset, hid_t type)
{
    sion_int64 start[SION_MAX_DIMS], count[SION_MAX_DIMS] = {0};
    memcpy(start, box->start, sizeof start);
    sion_int64 largest = fit_slab(array, box, start, count);
    if (largest == 0)
        return true;
    void *slab = malloc((size_t)largest);
    if (!slab)
        return tool_fail("%s: %s", in->path, strerror(errno));

    bool ok;
    do {
        progress_advance(fit_slab(array, box, start, count));
        ok = sion_array_read(in->sid, array->name, start, NULL, count, NULL, slab) &&
             dataset_write(dataset, type, extents(array, start).along, extents(array, count).along,
                           slab);
    } while (ok && next_slab(box, start, count));
    free(slab);
    return ok;
}

static bool same_place(const sion_box *a, const sion_box *b)
{
    return !memcmp(a->start, b->start, sizeof a->start) &&
           !memcmp(a->count, b->count, sizeof a->count);
}

static bool copy_elements(const struct input *in, const struct array *array, hid_t dataset,
                          hid_t type)
{
    sion_box box = {.ndims = array->ndims};
    if (!array->may_have_gaps) {
        memcpy(box.count, array->shape, sizeof box.count);
        return copy_box(in, array, &box, dataset, type);
    }
    /* A read settles overlaps, so a box that every task has written needs only one copy. */
    for (sion_int64 index = 0; index < array->boxes; index++) {
        sion_box previous = box;
        if (!sion_box_inquire(in->sid, array->name, index, &box, NULL) ||
            (!same_place(&box, &previous) && !copy_box(in, array, &box, dataset, type)))
            return false;
    }
    return true;
}

static bool write_dataset(const struct job *job, const struct array *array, const char *path)
{
    hid_t type = type_of_array(job->in, array), layout = layout_create(job->in, array, type);
    hid_t dataset = layout < 0 ? layout
                               : dataset_create(job->file, path, type, array->ndims,
                                                extents(array, array->shape).along, layout);
    bool ok = dataset >= 0 && copy_elements(job->in, array, dataset, type) &&
              export_attributes(job->in, array, dataset);
    if (ok && strcmp(array->name, path) != 0) {
        tool_note("the array %s is stored as /%s", array->name, path);
        ok = add_label(dataset, "sion_name", array->name);
    }
    return release(type, release(layout, release(dataset, ok)));
}

static bool export_array(const struct job *job, const char *name, const char *path)
{
    const struct input *in = job->in;
    struct array array = {.name = name};
    if (!sion_array_inquire(in->sid, name, &array.type, &array.ndims, array.shape) ||
        (array.boxes = sion_box_count(in->sid, name)) < 0 ||
        !attributes_find_fill(in, name, array.type, &array.fill))
        return false;
    array.may_have_gaps = array.fill || job->has_flaws;
    bool ok = write_dataset(job, &array, path);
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

bool export_arrays(const struct input *in, hid_t file)
{
    if (in->is_part)
        return records_arrays_are_whole(in);
    int count = input_count_arrays(in);
    if (count < 0 || !export_attributes(in, NULL, file))
        return false;
    int flaws = in->keyval ? judge_arrays(in->sid, warn_of_flaw, NULL) : 0;
    if (flaws < 0 || count == 0)
        return flaws >= 0;
    struct job job = {in, file, flaws > 0};
    bool *done = calloc((size_t)count, sizeof *done);
    if (!done)
        return tool_fail("%s: %s", in->path, strerror(errno));
    bool ok = make_groups(in, file, count) && export_some(&job, done, count, false) &&
              export_some(&job, done, count, true);
    free(done);
    return ok;
}
