/* Writing boxes and attributes to the current stream, and what becomes of them at the close. */
#ifndef ARRAY_WRITE_H
#define ARRAY_WRITE_H

#include "array/attribute.h"
#include "array/view.h"
#include "container/container.h"

/* Both take what has been checked. */
int array_write(struct container *container, const struct description *given,
                const struct view *view);
int attribute_write(struct container *container, const struct attribute *attribute);

/* Collective, before a writer's container is closed: stores the summary, and with `complete` fails
 * unless a program could restart from what all members have written. */
int arrays_finish(struct container *container, int err);

#endif
