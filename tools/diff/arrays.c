/* Arrays and lists, by name. Each is read as a restart would read it, a slab at a time. */
#include <stdlib.h>

#include "../common/progress.h"
#include "api/tools.h"
#include "regions.h"

struct job {
    struct diff *diff;
    const char *name;
    struct elements elements;
    struct grain grains[SIDES];
    char *slabs[SIDES];
};

static sion_int64 index_of(const struct elements *elements, const sion_int64 *place)
{
    sion_int64 index = 0;
    for (int dim = 0; dim < elements->ndims; dim++)
        index = index * elements->shape[dim] + place[dim];
    return index;
}

static bool read_slab(const struct job *job, enum side side, const sion_box *slab)
{
    return sion_array_read(job->diff->in[side].sid, job->name, slab->start, NULL, slab->count, NULL,
                           job->slabs[side]);
}

/* Row by row, where a row is as many elements as also follow each other in the whole array. */
static void compare_slab(struct job *job, const sion_box *slab)
{
    sion_box row = *slab;
    bool follows = true;
    for (int dim = row.ndims - 1; dim >= 0; dim--) {
        row.count[dim] = follows ? row.count[dim] : 1;
        follows &= row.count[dim] == job->elements.shape[dim];
    }
    sion_int64 length = elements_in(&row), at = 0;
    struct slabs rows = slabs_of_size(slab, row.count);
    do {
        elements_compare(&job->elements, index_of(&job->elements, rows.current.start), length,
                         job->slabs[A] + at, job->slabs[B] + at);
        at += length * SION_TYPE_SIZE(job->elements.type);
    } while (slabs_advance(&rows));
}

/* For a region in which the first pair of elements is equal only if all are. */
static bool compare_first(struct job *job, const sion_box *region,
                          const enum content contents[SIDES])
{
    sion_box first = *region;
    const char *values[SIDES];
    for (int dim = 0; dim < first.ndims; dim++)
        first.count[dim] = 1;
    for (enum side side = A; side < SIDES; side++) {
        values[side] = contents[side] == UNWRITTEN ? NULL : job->slabs[side];
        if (values[side] && !read_slab(job, side, &first))
            return false;
    }
    elements_compare_alike(&job->elements, index_of(&job->elements, first.start),
                           elements_in(region), values[A], values[B]);
    return true;
}

static bool compare_region(const sion_box *region, const enum content contents[SIDES],
                           double stored, void *context)
{
    struct job *job = context;
    if (contents[A] == UNWRITTEN || contents[B] == UNWRITTEN ||
        (contents[A] == FILL && contents[B] == FILL))
        return compare_first(job, region, contents);

    double bytes_each = stored / (double)elements_in(region) * SION_TYPE_SIZE(job->elements.type);
    struct slabs slabs = slabs_for_grains(region, job->elements.type, job->grains, SIDES);
    const sion_box *slab = &slabs.current;
    do {
        if (!read_slab(job, A, slab) || !read_slab(job, B, slab))
            return false;
        compare_slab(job, slab);
        progress_advance((long long)(bytes_each * (double)elements_in(slab)));
    } while (slabs_advance(&slabs));
    return true;
}

static bool compare_elements(struct job *job, const bool is_flawless[SIDES])
{
    struct elements *elements = &job->elements;
    struct promise promises[SIDES];
    sion_box whole = {.ndims = elements->ndims};
    memcpy(whole.count, elements->shape, sizeof whole.count);
    sion_int64 all = elements_in(&whole), capacity = slab_capacity(elements->type);
    size_t bytes = (size_t)(all < capacity ? all : capacity) * SION_TYPE_SIZE(elements->type);
    for (enum side side = A; side < SIDES; side++) {
        void *fill;
        if (!attributes_find_fill(&job->diff->in[side], job->name, elements->type, &fill))
            return false;
        promises[side] = (struct promise){fill != NULL, !fill && is_flawless[side]};
        free(fill);
        if (all > capacity && !grain_estimate(&job->diff->in[side], job->name, &job->grains[side]))
            return false;
        if (bytes && !(job->slabs[side] = malloc(bytes)))
            return tool_fail("out of memory for the elements of array %s", job->name);
    }
    if (!regions_visit(job->diff, job->name, &whole, promises, compare_region, job))
        return false;
    struct subject subject;
    snprintf(subject.text, sizeof subject.text, "array %s", job->name);
    elements_report(elements, job->diff, subject.text);
    return true;
}

static bool compare_array(struct diff *diff, const char *name, const bool is_flawless[SIDES])
{
    struct job job = {diff, name, .elements.tolerance = diff->tolerance};
    struct elements *a = &job.elements, b = {0};
    if (!sion_array_inquire(diff->in[A].sid, name, &a->type, &a->ndims, a->shape) ||
        !sion_array_inquire(diff->in[B].sid, name, &b.type, &b.ndims, b.shape))
        return false;
    bool alike =
        a->type == b.type && a->ndims == b.ndims && !memcmp(a->shape, b.shape, sizeof b.shape);
    if (!alike)
        diff_report(diff, "array %s: %s vs %s", name,
                    words_of_array(a->type, a->ndims, a->shape).text,
                    words_of_array(b.type, b.ndims, b.shape).text);
    bool ok = compare_members(diff, name, a) && (!alike || compare_elements(&job, is_flawless)) &&
              compare_attributes(diff, name);
    free(a->fields);
    free(job.slabs[A]);
    free(job.slabs[B]);
    return ok;
}

static void ignore_flaw(const char *flaw, void *context)
{
    (void)flaw;
    (void)context;
}

/* Counts the arrays. Adds their size to `bytes`, unless some may be unreadable. */
static bool survey(const struct input *in, int *count, bool *is_flawless, long long *bytes)
{
    *count = in->is_part ? 0 : input_count_arrays(in);
    int flaws = *count > 0 ? judge_arrays(in->sid, ignore_flaw, NULL) : 0;
    *is_flawless = flaws == 0;
    for (int index = 0; *is_flawless && index < *count; index++) {
        int64_t written, stored;
        if (!measure_array(in->sid, sion_array_name(in->sid, index), &written, &stored))
            return false;
        *bytes += written < LLONG_MAX - *bytes ? written : 0;
    }
    return *count >= 0 && flaws >= 0;
}

bool compare_arrays(struct diff *diff)
{
    const struct input *in = diff->in;
    int counts[SIDES];
    bool is_flawless[SIDES], ok = true;
    long long bytes = 0;
    for (enum side side = A; side < SIDES; side++)
        if (!survey(&in[side], &counts[side], &is_flawless[side], &bytes))
            return false;
    progress_hide();
    progress_start(is_flawless[A] && is_flawless[B] ? bytes : 0);

    for (int next[SIDES] = {0}; next[A] < counts[A] || next[B] < counts[B];) {
        const char *names[SIDES] = {0};
        for (enum side side = A; side < SIDES; side++)
            if (next[side] < counts[side] &&
                !(names[side] = sion_array_name(in[side].sid, next[side])))
                return false;
        const char *name = keep_first_name(names);
        if (!names[A] || !names[B])
            diff_report(diff, "array %s: only in %s", name, in[names[A] ? A : B].path);
        else if (!compare_array(diff, name, is_flawless))
            ok = tool_fail("cannot compare the array %s", name);
        next[A] += names[A] != NULL;
        next[B] += names[B] != NULL;
    }
    return ok;
}
