/* What each call has written of an array. As a rule that is one stored box. But a box of a list may
 * join many calls, and the record after its data then has their counts. Only a program that asks
 * for single calls has those read. */
#ifndef ARRAY_CALLS_H
#define ARRAY_CALLS_H

#include "array/catalog.h"

/* The region and the task of the call with this number, in the order of writing. */
int array_call(struct container *container, struct array *array, int64_t number,
               struct region *region, int *task);

#endif
