/* The regions that the program's single write calls have covered, for sion_box_inquire. As a rule
 * each call is one stored box. But small calls to a list are stored together as one box, and a
 * record after its data has the number of elements of each. That record is read only on demand. */
#ifndef ARRAY_CALLS_H
#define ARRAY_CALLS_H

#include "array/catalog.h"

/* The region and the task of the call with this number, in the order of writing. */
int array_call(struct container *container, struct array *array, int64_t number,
               struct region *region, int *task);

#endif
