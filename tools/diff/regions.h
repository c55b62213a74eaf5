/* Cutting two arrays of one shape into regions, so that the work follows what was written and not
 * the size of the arrays. */
#ifndef TOOLS_DIFF_REGIONS_H
#define TOOLS_DIFF_REGIONS_H

#include "../common/slabs.h"
#include "elements.h"

/* What one side has in a region. */
enum content {
    UNWRITTEN, /* nothing that can be read */
    FILL,      /* the fill value alone */
    DATA,      /* elements that can all be read */
};

/* What is known of one side without a look at its boxes. */
struct promise {
    bool is_sparse;
    bool is_complete; /* every element was written */
};

/* `stored` is the number of elements that the boxes of both sides have in the region. */
typedef bool region_visitor(const sion_box *region, const enum content contents[SIDES],
                            double stored, void *context);

/* Visits each element of `whole` once. Stops at the first visit that fails. */
bool regions_visit(const struct diff *diff, const char *array, const sion_box *whole,
                   const struct promise promises[SIDES], region_visitor *visit, void *context);

#endif
