/* Writing boxes and attributes to the current stream, and what becomes of them at the close. */
#ifndef ARRAY_WRITE_H
#define ARRAY_WRITE_H

#include "array/attribute.h"
#include "array/lists.h"
#include "array/view.h"
#include "container/container.h"

/* The caller has checked the description, the view and the attribute. */
int array_write(struct container *container, const struct description *description,
                const struct view *view);
int attribute_write(struct container *container, const struct attribute *attribute);

/* The same as array_write, for packed bytes that come in parts of any size. The description's name
 * must last until they all have. */
int box_begin(struct container *container, const struct description *description, int64_t size);
int box_add(struct container *container, const char *bytes, int64_t size);

/* The additions to lists that wait for the current stream. Whoever adds to them must set the
 * container's `has_waiting_lists`, and must store them before anything else happens to the handle.
 */
int waiting_lists_of(struct container *container, struct waiting_lists **lists);

/* These move the entries (see entries.h) from the container in which a background worker has
 * written the arrays to the program's container, whose close needs them. The second takes all that
 * the reader holds. */
void arrays_put_written(const struct container *container, struct buffer *state);
int arrays_take_written(struct container *container, struct reader state);

/* Collective, before a writer's container is closed: stores the summary, and with `complete` fails
 * unless a program could restart from what all members have written. */
int arrays_finish(struct container *container, int err);

#endif
