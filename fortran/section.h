/* Where the bytes of an argument lie, which may be any section. They count in array element order,
 * so it holds what the compiler's packed copy would hold, whatever the type of its elements. */
#ifndef SION_FORTRAN_SECTION_H
#define SION_FORTRAN_SECTION_H

#include "argument.h"
#include "base/error.h"
#include "sion_array.h"

/* Runs of adjacent bytes, repeated along `rank` axes. A contiguous section has none. */
struct section {
    char *base;
    int64_t bytes; /* INT64_MAX if its end is not known */
    int64_t run;
    int rank;
    int64_t extent[MAX_RANK], stride[MAX_RANK];
};

struct section section_of(const struct argument *argument);

/* The same for the routines that are told how much to move. To those a scalar, which may be an
 * element of an array, stands for the storage that begins there, as an array of assumed size does.
 */
struct section storage_of(const struct argument *argument);

/* Whether that storage has so many bytes, all adjacent. It is much quicker than finding a section.
 */
bool holds_packed(const struct argument *argument, int64_t bytes);

enum direction { PACK, UNPACK };

/* Copies between `packed` and the section's bytes from `offset` on. */
void section_copy(const struct section *section, enum direction direction, int64_t offset,
                  int64_t bytes, char *packed);

/* Copies the first `count` elements of `size` bytes. If `packed_size` is another, they are
 * integers or logicals, which are converted. */
void section_convert(const struct section *section, enum direction direction, int64_t count,
                     int64_t size, char *packed, int64_t packed_size);

/* The box, in C's terms, has elements and a buffer that fits the section. If the same elements can
 * be had from the section's base with a wider memory_shape, this gives the box that one. */
bool section_widen(const struct section *section, int64_t element_size, sion_box *box);

#endif
