/* The descriptor of gfortran. Version 10 does not always fill it in rightly, and 11 is untried. */
#include "argument.h"

struct descriptor {
    char *base;
    size_t offset, element_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower_bound, upper_bound; /* the first in elements */
    } dims[];
};

void argument_read(const struct descriptor *descriptor, struct argument *it)
{
    static const enum family families[] = {UNKNOWN, INTEGER, LOGICAL,  REAL,
                                           COMPLEX, DERIVED, CHARACTER};
    if (!descriptor) {
        *it = (struct argument){0};
        return;
    }
    size_t type = (unsigned char)descriptor->type;
    it->base = descriptor->base;
    it->family = type < sizeof families / sizeof *families ? families[type] : UNKNOWN;
    it->rank = (unsigned char)descriptor->rank;
    it->size = (int64_t)descriptor->element_size;
    /* Only the span has the dynamic size of a polymorphic element. */
    if (it->rank && (it->family == DERIVED || it->family == UNKNOWN) && descriptor->span > 0)
        it->size = descriptor->span;
    /* An array whose last index really ends at -1 looks the same. */
    it->may_be_assumed_size = it->rank && descriptor->dims[it->rank - 1].upper_bound == -1;
    for (int d = 0; d < it->rank; d++) {
        it->extent[d] = descriptor->dims[d].upper_bound - descriptor->dims[d].lower_bound + 1;
        it->stride[d] = descriptor->dims[d].stride * it->size;
    }
}
