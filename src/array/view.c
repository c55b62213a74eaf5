/* Along each axis, a view's coordinates rise with their index. So its elements in a region are a
 * range of indices on every axis. */
#include "array/view.h"

#include "base/streaming.h"

/* Skipping this many stored bytes saves more than another read costs. */
#define LONG_GAP (64 * KiB)

static int64_t coordinate(const struct axis *axis, int64_t index)
{
    return axis->start +
           (index < axis->block ? index : index / axis->block * axis->stride + index % axis->block);
}

/* How many of the axis's coordinates lie below `edge`. */
static int64_t indices_below(const struct axis *axis, int64_t edge)
{
    int64_t span = max64(0, edge - axis->start);
    if (span > axis->block)
        span = span / axis->stride * axis->block + min64(span % axis->stride, axis->block);
    return min64(axis->extent, span);
}

static int64_t end_of_block(const struct axis *axis, int64_t index)
{
    return index < axis->block ? axis->block : index - index % axis->block + axis->block;
}

/* Gives the number of elements. */
static int64_t find_indices(const struct view *view, const struct region *region, int64_t *first,
                            int64_t *end)
{
    int64_t elements = 1;
    for (int d = 0; d < view->ndims; d++) {
        first[d] = region ? indices_below(&view->axes[d], region->from[d]) : 0;
        end[d] = region ? indices_below(&view->axes[d], region->to[d]) : view->axes[d].extent;
        elements *= max64(0, end[d] - first[d]);
    }
    return elements;
}

void view_pack(struct view *view, int64_t element_size)
{
    for (int d = view->ndims - 1; d >= 0; d--) {
        view->pitch[d] = element_size;
        element_size *= view->axes[d].extent;
    }
}

struct view view_of(const struct region *region, int64_t element_size, const void *data)
{
    struct view view = {.ndims = region->ndims, .data = (char *)data};
    for (int d = 0; d < region->ndims; d++) {
        int64_t extent = region->to[d] - region->from[d];
        view.axes[d] = (struct axis){region->from[d], max64(extent, 1), max64(extent, 1), extent};
    }
    view_pack(&view, element_size);
    return view;
}

int64_t view_bounds(const struct view *view, const struct region *region, struct region *bounds)
{
    int64_t first[SION_MAX_DIMS], end[SION_MAX_DIMS];
    int64_t elements = find_indices(view, region, first, end);
    *bounds = (struct region){.ndims = view->ndims};
    for (int d = 0; elements && d < view->ndims; d++) {
        bounds->from[d] = coordinate(&view->axes[d], first[d]);
        bounds->to[d] = coordinate(&view->axes[d], end[d] - 1) + 1;
    }
    return elements;
}

int64_t view_offset(const struct view *view, const int64_t *coordinates)
{
    int64_t offset = 0;
    for (int d = 0; d < view->ndims; d++)
        offset += indices_below(&view->axes[d], coordinates[d]) * view->pitch[d];
    return offset;
}

int64_t view_span(const struct view *view, const struct region *region)
{
    int64_t last[SION_MAX_DIMS] = {0};
    for (int d = 0; d < view->ndims; d++)
        last[d] = region->to[d] - 1;
    return view_offset(view, last) - view_offset(view, region->from) + view_element_size(view);
}

struct copy {
    const struct view *to, *from; /* a source whose pitches are 0 is one element, repeated */
    int64_t first[SION_MAX_DIMS], end[SION_MAX_DIMS];
    int last; /* the axes after this one are whole on both sides, so they need no loop */

    /* If the elements along that axis are one run of bytes: where it starts, and its size. */
    struct {
        int64_t to, from, size;
    } row;
};

static void repeat(char *to, const void *element, int64_t size, int64_t bytes)
{
    memcpy(to, element, size);
    for (int64_t done = size; done < bytes; done *= 2)
        memcpy(to + done, to, min64(done, bytes - done));
}

/* Rows of `size` bytes that lie a pitch apart. */
struct rows {
    char *to;
    const char *from;
    int64_t count, size, to_pitch, from_pitch;
    bool is_streamed;
};

/* Where the size is a constant, the compiler copies a row without a call. */
static inline void copy_rows_of(struct rows rows, int64_t size)
{
    for (int64_t i = 0; i < rows.count; i++)
        memcpy(rows.to + i * rows.to_pitch, rows.from + i * rows.from_pitch, size);
}

/* Likewise for a size from `piece` to twice that, in two pieces that may overlap. */
static inline void copy_rows_between(struct rows rows, int64_t piece)
{
    for (int64_t i = 0, rest = rows.size - piece; i < rows.count; i++) {
        memcpy(rows.to + i * rows.to_pitch, rows.from + i * rows.from_pitch, piece);
        memcpy(rows.to + i * rows.to_pitch + rest, rows.from + i * rows.from_pitch + rest, piece);
    }
}

static void copy_rows(struct rows rows)
{
    if (rows.is_streamed && rows.size > 64)
        for (int64_t i = 0; i < rows.count; i++)
            copy_streaming(rows.to + i * rows.to_pitch, rows.from + i * rows.from_pitch, rows.size);
    else if (rows.size > 64 || rows.size < 4)
        copy_rows_of(rows, rows.size);
    else if (rows.size > 32)
        copy_rows_between(rows, 32);
    else if (rows.size > 16)
        copy_rows_between(rows, 16);
    else if (rows.size == 16)
        copy_rows_of(rows, 16);
    else if (rows.size > 8)
        copy_rows_between(rows, 8);
    else if (rows.size == 8)
        copy_rows_of(rows, 8);
    else
        copy_rows_between(rows, 4);
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each axis */
static void copy_along(const struct copy *copy, int d, char *to, const char *from)
{
    const struct axis *axis = &copy->to->axes[d];
    int64_t to_pitch = copy->to->pitch[d], from_pitch = copy->from->pitch[d];
    for (int64_t index = copy->first[d], run; index < copy->end[d]; index += run) {
        char *target = to + index * to_pitch;
        const char *source =
            from + (coordinate(axis, index) - copy->from->axes[d].start) * from_pitch;
        run = min64(end_of_block(axis, index), copy->end[d]) - index;
        if (d + 1 == copy->last && copy->row.size)
            copy_rows((struct rows){target + copy->row.to, source + copy->row.from, run,
                                    copy->row.size, to_pitch, from_pitch, copy->to->is_streamed});
        else if (d < copy->last)
            for (int64_t i = 0; i < run; i++)
                copy_along(copy, d + 1, target + i * to_pitch, source + i * from_pitch);
        else if (is_conversion(copy->to->conversion))
            convert(copy->to->conversion, target, to_pitch, source, from_pitch, run);
        else if (from_pitch)
            memcpy(target, source, run * to_pitch);
        else
            repeat(target, source, to_pitch, run * to_pitch);
    }
}

void view_copy(const struct view *to, const struct view *from, const struct region *region)
{
    struct copy copy = {to, from, .last = to->ndims - 1};
    if (!find_indices(to, region, copy.first, copy.end))
        return;
    if (is_conversion(to->conversion)) {
        copy_along(&copy, 0, to->data, from->data);
        return;
    }
    for (int d = copy.last; d > 0; copy.last = --d) {
        int64_t bytes = (copy.end[d] - copy.first[d]) * to->pitch[d];
        if (bytes != to->pitch[d - 1] || bytes != from->pitch[d - 1])
            break;
    }
    const struct axis *axis = &to->axes[copy.last];
    int64_t first = copy.first[copy.last], pitch = to->pitch[copy.last];
    if (from->pitch[copy.last] == pitch && end_of_block(axis, first) >= copy.end[copy.last]) {
        copy.row.to = first * pitch;
        copy.row.from = (coordinate(axis, first) - from->axes[copy.last].start) * pitch;
        copy.row.size = (copy.end[copy.last] - first) * pitch;
    }
    copy_along(&copy, 0, to->data, from->data);
}

void view_fill(const struct view *to, const void *element, const struct region *region)
{
    view_copy(to, &(struct view){.ndims = to->ndims, .data = (char *)element}, region);
}

struct slices slices_of(const struct view *view, const struct region *region,
                        const struct view *stored, int64_t limit)
{
    struct slices slices = {.view = view, .along = view->ndims - 1};
    bool any = find_indices(view, region, slices.first, slices.end);
    memcpy(slices.index, any ? slices.first : slices.end, sizeof slices.index);

    /* An axis can be taken whole, if little is skipped along it and on the way to the next row. */
    for (int64_t span = view_element_size(stored); any; slices.along--) {
        int d = slices.along;
        const struct axis *axis = &view->axes[d];
        int64_t steps = coordinate(axis, slices.end[d] - 1) - coordinate(axis, slices.first[d]);
        span += steps * stored->pitch[d];
        slices.rows = max64(1, limit / stored->pitch[d]);
        slices.by_block = axis->stride - axis->block >= divide_up(LONG_GAP, stored->pitch[d]);
        if (!d || slices.by_block || stored->pitch[d - 1] > limit ||
            stored->pitch[d - 1] - span >= LONG_GAP)
            break;
    }
    return slices;
}

bool next_slice(struct slices *slices, struct region *slice)
{
    const struct view *view = slices->view;
    int64_t *index = slices->index;
    int along = slices->along;
    if (index[0] >= slices->end[0])
        return false;

    const struct axis *axis = &view->axes[along];
    int64_t start = coordinate(axis, index[along]);
    int64_t end = min64(slices->end[along],
                        indices_below(axis, start + min64(slices->rows, INT64_MAX - start)));
    if (slices->by_block)
        end = min64(end, end_of_block(axis, index[along]));
    *slice = (struct region){.ndims = view->ndims};
    for (int d = 0; d < view->ndims; d++) {
        int64_t last = d < along ? index[d] : d == along ? end - 1 : slices->end[d] - 1;
        slice->from[d] = coordinate(&view->axes[d], index[d]);
        slice->to[d] = coordinate(&view->axes[d], last) + 1;
    }

    index[along] = end;
    for (int d = along; d > 0 && index[d] == slices->end[d]; d--) {
        index[d] = slices->first[d];
        index[d - 1]++;
    }
    return true;
}
