/* An array section, as the compiler describes it. Its bytes count in array element order, so it
 * holds what the compiler's packed copy would hold, whatever the type of its elements. */
#ifndef SION_FORTRAN_SECTION_H
#define SION_FORTRAN_SECTION_H

#include "base/error.h"
#include "sion_array.h"

/* The standard's CFI_cdesc_t, as gfortran and flang both lay it out. Its header comes with the
 * Fortran compiler, where the C compiler does not look. Local.am keeps other compilers away. */
struct descriptor {
    char *base;
    size_t element_size;
    int version;
    signed char rank, unused[3];
    struct {
        ptrdiff_t lower_bound, extent, stride;
    } dims[];
};

enum { MAX_RANK = 15 };

/* Runs of adjacent bytes, repeated along `rank` axes. A contiguous section has none. */
struct section {
    char *base;
    int64_t bytes; /* INT64_MAX for an array of assumed size */
    int64_t run;
    int rank;
    int64_t extent[MAX_RANK], stride[MAX_RANK];
};

struct section section_of(const struct descriptor *descriptor);

enum direction { PACK, UNPACK };

/* Copies between `packed` and the section's bytes from `offset` on. */
void section_copy(const struct section *section, enum direction direction, int64_t offset,
                  int64_t bytes, char *packed);

/* The box, in C's terms, has elements and a buffer that fits the section. If the same elements can
 * be had from the section's base with a wider memory_shape, this gives the box that one. */
bool section_widen(const struct section *section, int64_t element_size, sion_box *box);

#endif
