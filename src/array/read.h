/* Reading arrays into views. */
#ifndef ARRAY_READ_H
#define ARRAY_READ_H

#include "array/catalog.h"
#include "array/view.h"

/* The bytes of a box that are read at a time, so that they are still in the cache for the copy. */
#define SLICE MiB

/* read.c */
int array_read(struct container *container, const struct array *array, const struct view *view);

/* Gives the fill value to those of the view's elements that nobody wrote, or refuses. `boxes` are
 * those that meet the view, which has elements. For a view without a stride, *filled is how many.
 */
int array_fill_gaps(const struct catalog *catalog, const struct array *array,
                    const struct view *view, const struct box_list *boxes, int64_t *filled);

/* The bytes of all boxes: as the program gave them, and as they are stored. */
int array_measure(struct container *container, const struct array *array, int64_t *written,
                  int64_t *stored);

/* The box as it lies in its stream, without data. */
struct view stored_view(const struct array *array, const struct box *box);

/* These two make the box's stream the current one.
 * The first reads a region of a box into the catalog's room, and gives a view that has it. */
int box_load(struct container *container, const struct array *array, const struct box *box,
             const struct region *region, struct view *loaded);

/* The second reads those of the view's elements that lie in a region of a box. */
int box_read(struct container *container, const struct array *array, const struct box *box,
             const struct region *region, const struct view *view);

/* redistribute.c. Collective, with one outcome. Each member fills any number of views of one
 * array; with none, it need not have the array. */
int array_read_together(struct container *container, struct team *team, int err,
                        const struct array *array, const struct view *views, size_t count);

#endif
