/* Arrays and lists, by name. Those that are not matched by id are read as a restart would read
 * them, a slab at a time. */
#include <stdlib.h>

#include "../common/progress.h"
#include "api/tools.h"
#include "arrays.h"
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

static bool compare_elements(struct job *job, const struct array pair[SIDES])
{
    struct elements *elements = &job->elements;
    struct promise promises[SIDES];
    sion_box whole = {.ndims = elements->ndims};
    memcpy(whole.count, elements->shape, sizeof whole.count);
    sion_int64 all = elements_in(&whole), capacity = slab_capacity(elements->type);
    size_t bytes = (size_t)(all < capacity ? all : capacity) * SION_TYPE_SIZE(elements->type);
    for (enum side side = A; side < SIDES; side++) {
        promises[side] = pair[side].promise;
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

/* Each rank has its own share, so there is nothing to match on another number of ranks. */
static bool are_of_other_ranks(const struct array pair[SIDES])
{
    return pair[A].ranks > 0 && pair[B].ranks > 0 && pair[A].ranks != pair[B].ranks &&
           pair[A].type == pair[B].type;
}

void report_types_and_shapes(struct diff *diff, const char *name, const struct array *pair)
{
    diff_report(diff, "array %s: %s vs %s", name,
                words_of_array(pair[A].type, pair[A].ndims, pair[A].shape).text,
                words_of_array(pair[B].type, pair[B].ndims, pair[B].shape).text);
}

static bool compare_in_order(struct diff *diff, const char *name, const struct array pair[SIDES])
{
    const struct array *a = &pair[A], *b = &pair[B];
    struct job job = {diff, name, .elements = {a->type, a->ndims, .tolerance = diff->tolerance}};
    memcpy(job.elements.shape, a->shape, sizeof a->shape);
    bool alike =
        a->type == b->type && a->ndims == b->ndims && !memcmp(a->shape, b->shape, sizeof a->shape);
    if (!alike)
        report_types_and_shapes(diff, name, pair);
    bool ok =
        compare_members(diff, name, &job.elements) && (!alike || compare_elements(&job, pair));
    if (ok && job.elements.unequal > 1 && a->is_list && b->is_list)
        ok = report_if_list_is_reordered(diff, name, &job.elements);
    free(job.elements.fields);
    free(job.slabs[A]);
    free(job.slabs[B]);
    return ok && compare_attributes(diff, name);
}

static bool compare_array(struct diff *diff, struct entry *entry)
{
    struct array pair[SIDES];
    if (!inquire_pair(diff, entry, pair))
        return false;
    if (are_of_other_ranks(pair)) {
        diff_note(diff, "array %s is per rank, of %lld ranks vs %lld, and is not compared",
                  entry->name, pair[A].ranks, pair[B].ranks);
        return true;
    }
    return compare_records_by_id(diff, entry, pair) &&
           (entry->is_compared || compare_in_order(diff, entry->name, pair));
}

static bool inquire(const struct input *in, const char *name, bool is_flawless, struct array *it)
{
    void *fill = NULL;
    *it = (struct array){0};
    int is_list = array_is_list(in->sid, name);
    bool ok = is_list >= 0 && sion_array_inquire(in->sid, name, &it->type, &it->ndims, it->shape) &&
              attributes_find_mark(in, name, "width", &it->width) &&
              attributes_find_mark(in, name, "ranks", &it->ranks) &&
              attributes_find_fill(in, name, it->type, &fill);
    it->is_list = is_list > 0;
    it->promise = (struct promise){fill != NULL, !fill && is_flawless};
    free(fill);
    return ok;
}

bool inquire_pair(const struct diff *diff, const struct entry *entry, struct array pair[SIDES])
{
    return inquire(&diff->in[A], entry->name, diff->is_flawless[A], &pair[A]) &&
           inquire(&diff->in[B], entry->name, diff->is_flawless[B], &pair[B]);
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

/* Joins the names of both sides, in their order. */
static bool list_entries(const struct input *in, const int counts[SIDES], struct entry *entries,
                         size_t *count)
{
    for (int next[SIDES] = {0}; next[A] < counts[A] || next[B] < counts[B];) {
        const char *names[SIDES] = {0};
        for (enum side side = A; side < SIDES; side++)
            if (next[side] < counts[side] &&
                !(names[side] = sion_array_name(in[side].sid, next[side])))
                return false;
        const char *name = keep_first_name(names);
        entries[(*count)++] = (struct entry){name, .is_in = {names[A] != NULL, names[B] != NULL}};
        next[A] += names[A] != NULL;
        next[B] += names[B] != NULL;
    }
    return true;
}

static bool compare_entries(struct diff *diff, struct entry *entries, size_t count)
{
    bool ok = compare_sets(diff, entries, count);
    for (struct entry *it = entries; it < entries + count; it++)
        if (!is_in_both(it))
            diff_report(diff, "array %s: only in %s", it->name,
                        diff->in[it->is_in[A] ? A : B].path);
        else if (!it->is_compared && !compare_array(diff, it))
            ok = tool_fail("cannot compare the array %s", it->name);
    return ok;
}

bool compare_arrays(struct diff *diff)
{
    int counts[SIDES];
    long long bytes = 0;
    for (enum side side = A; side < SIDES; side++)
        if (!survey(&diff->in[side], &counts[side], &diff->is_flawless[side], &bytes))
            return false;
    progress_hide();
    progress_start(diff->is_flawless[A] && diff->is_flawless[B] ? bytes : 0);

    size_t count = 0;
    struct entry *entries = calloc((size_t)counts[A] + (size_t)counts[B] + 1, sizeof *entries);
    if (!entries)
        return tool_fail("out of memory for the names of the arrays");
    bool ok =
        list_entries(diff->in, counts, entries, &count) && compare_entries(diff, entries, count);
    free(entries);
    return ok;
}
