/* An argument of any type and rank, TYPE(*) :: x(..), as the compiler describes it.
 *
 * Each compiler has its own layout, so the build chooses one of the files argument_*.c. The
 * routines are not BIND(C), because gfortran 12 fills in the standard's descriptor wrongly for
 * polymorphic arrays and pointers to components, and crashes on a vector subscript.
 *
 * Some versions of gfortran pass a hidden length if such an argument is a string, and some do not.
 * So in every routine the CHARACTER(*) arguments come first. */
#ifndef SION_FORTRAN_ARGUMENT_H
#define SION_FORTRAN_ARGUMENT_H

#include "base/base.h"

struct descriptor;

enum family { UNKNOWN, INTEGER, LOGICAL, REAL, COMPLEX, CHARACTER, DERIVED };
enum { MAX_RANK = 15 };

struct argument {
    char *base;   /* NULL if it is absent or not allocated */
    int64_t size; /* of an element; not to be trusted for a scalar string */
    enum family family;
    int rank;
    bool may_be_assumed_size;                   /* then the last extent may mean nothing */
    int64_t extent[MAX_RANK], stride[MAX_RANK]; /* the second in bytes */
};

/* For small transfers, which would be slowed by a copy of the struct. */
void argument_read(const struct descriptor *descriptor, struct argument *it);

/* The descriptor of an absent argument is NULL. */
static inline struct argument argument_of(const struct descriptor *descriptor)
{
    struct argument it = {0};
    argument_read(descriptor, &it);
    return it;
}

#endif
