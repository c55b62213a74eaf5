/* The checks of the word `complete`: no array has gaps or a bad fill value, the members of records
 * fit, and the tasks agree on types, shapes and attributes. */
#ifndef ARRAY_JUDGE_H
#define ARRAY_JUDGE_H

#include "array/zones.h"

/* Sets *value to NULL if the array is not sparse. Refuses a fill value that does not fit it. */
int array_fill_value(const struct catalog *catalog, const struct array *array,
                     const struct attribute **value);
int refuse_gap(const struct array *array, const struct region *gap);

/* For messages, as in "[2][3]". */
struct element_name {
    char text[SION_MAX_DIMS * 22 + 1];
};

struct element_name element_name(const int64_t *coordinates, int ndims);

/* Looks for all that `complete` forbids and that shows without the data; compare.h has the rest.
 * For gaps it looks only in the zones. Calls `found` with each flaw as the pending error. A result
 * other than 0 ends the search, and is given back. */
int catalog_judge(const struct catalog *catalog, const struct zones *zones,
                  int found(int err, void *context), void *context);

#endif
