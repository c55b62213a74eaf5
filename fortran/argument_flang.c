/* The descriptor of flang, which is its CFI_cdesc_t. The header for that comes with the Fortran
 * compiler, where the C compiler does not look. */
#include "argument.h"

struct descriptor {
    char *base;
    size_t element_size;
    int version;
    unsigned char rank;
    signed char type;
    unsigned char unused[2];
    struct {
        ptrdiff_t lower_bound, extent, stride;
    } dims[];
};

static enum family family_of(int type)
{
    switch (type) {
    case 1 ... 11:
        return INTEGER;
    case 12 ... 15: /* CFI_type_int_least8_t and so on */
    case 39:
        return LOGICAL;
    case 25 ... 31:
        return REAL;
    case 32 ... 38:
        return COMPLEX;
    case 40:
    case 43 ... 44:
        return CHARACTER;
    case 42:
        return DERIVED;
    default:
        return UNKNOWN;
    }
}

void argument_read(const struct descriptor *descriptor, struct argument *it)
{
    if (!descriptor) {
        *it = (struct argument){0};
        return;
    }
    it->base = descriptor->base;
    it->family = family_of(descriptor->type);
    it->rank = descriptor->rank;
    it->size = (int64_t)descriptor->element_size;
    it->may_be_assumed_size = it->rank && descriptor->dims[it->rank - 1].extent == -1;
    for (int d = 0; d < it->rank; d++) {
        it->extent[d] = descriptor->dims[d].extent;
        it->stride[d] = descriptor->dims[d].stride;
    }
}
