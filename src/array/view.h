/* A view says which elements of an array a buffer holds, and where. A buffer with halos, the result
 * of a strided read, a stored box and a message are all views, so one function copies among them.
 */
#ifndef ARRAY_VIEW_H
#define ARRAY_VIEW_H

#include "array/conversion.h"
#include "array/region.h"

/* `extent` coordinates from `start` on, in blocks of `block` that lie `stride` apart. */
struct axis {
    int64_t start, stride, block, extent;
};

struct view {
    int ndims;
    struct axis axes[SION_MAX_DIMS];
    int64_t pitch[SION_MAX_DIMS]; /* bytes to the next index; the last is the size of an element */
    char *data;                   /* the first element */
    bool is_streamed;             /* copies into it use streaming stores */
    const struct conversion *conversion; /* NULL, or how stored elements become its own */
};

static inline int64_t view_element_size(const struct view *view)
{
    return view->pitch[view->ndims - 1];
}

/* All elements of the region, packed. */
struct view view_of(const struct region *region, int64_t element_size, const void *data);

/* Sets the pitches for elements that are packed. */
void view_pack(struct view *view, int64_t element_size);

/* The smallest region around those of the view's elements that lie in `region`, or around all if
 * that is NULL. Gives their number. */
int64_t view_bounds(const struct view *view, const struct region *region, struct region *bounds);

/* Where an element of the view lies, in bytes from the first. */
int64_t view_offset(const struct view *view, const int64_t *coordinates);

/* The bytes from the first element of a region to the end of its last. The view has both. */
int64_t view_span(const struct view *view, const struct region *region);

/* Both set the elements that `to` has in the region. `from` has no stride, and has them all. */
void view_copy(const struct view *to, const struct view *from, const struct region *region);
void view_fill(const struct view *to, const void *element, const struct region *region);

/* Goes through a view's elements in a region, in order, in slices that each span a limited number
 * of bytes of a stored box, and no long run of bytes that are not wanted. */
struct slices {
    const struct view *view;
    int along;    /* a slice has one index before this axis, and all indices after it */
    int64_t rows; /* the most coordinates that it spans along this one */
    bool by_block;
    int64_t first[SION_MAX_DIMS], end[SION_MAX_DIMS], index[SION_MAX_DIMS];
};

struct slices slices_of(const struct view *view, const struct region *region,
                        const struct view *stored, int64_t limit);
bool next_slice(struct slices *slices, struct region *slice);

#endif
