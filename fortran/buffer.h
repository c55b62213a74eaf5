/* A program's buffers, on their way to a C call that wants them packed, and back.
 *
 * What does not fit makes an error pending. The C call is then given something to refuse, for the
 * reasons that indices.h gives. */
#ifndef SION_FORTRAN_BUFFER_H
#define SION_FORTRAN_BUFFER_H

#include "section.h"

/* a * b, or INT64_MAX if that overflows. A negative factor counts as 0. */
static inline int64_t product(int64_t a, int64_t b)
{
    return __builtin_mul_overflow(max64(a, 0), max64(b, 0), &a) ? INT64_MAX : a;
}

/* The bytes of an array. 0 also if C will refuse its number of dimensions. */
int64_t bytes_of(int type, int ndims, const sion_int64 *shape);

/* For the caller to free. Without memory an error is pending, and a C call refuses the NULL. */
char *allocate_copy(int64_t bytes);

/* A buffer that has been found to hold what a call needs. */
struct stand_in {
    char *data;   /* for the C call: the buffer or a copy. NULL after a refusal */
    int64_t room; /* of the copy, or 0 */
    struct section section;
};

/* The type of a call that moves mere bytes. */
#define ANY_TYPE SION_TYPE_UINT8

/* Checks the kind and size of a buffer, and gives it as it lies. `name` is for messages. */
struct stand_in stand_in_check(const char *name, const struct argument *buffer, int type,
                               int64_t bytes);

/* Unless the first `bytes` are adjacent, gives the stand-in room for a copy of at most `most`. */
void stand_in_make_room(struct stand_in *it, int64_t bytes, int64_t most);

/* Both steps, for a whole copy. It holds the buffer's bytes if `is_packed` is set. */
struct stand_in stand_in_for(const char *name, const struct argument *buffer, int type,
                             int64_t bytes, bool is_packed);

/* For a box in C's terms, which may get another memory_shape so that no copy is needed. */
struct stand_in stand_in_for_box(const char *name, const struct argument *buffer, int type,
                                 sion_box *box, enum direction direction);

/* If the stand-in is a whole copy that has been read into, that goes back. */
void stand_in_release(const struct stand_in *it, bool was_filled);

/* Reports the pending error when no C call is left to do so. The handle may be -1. Gives 0. */
int report_refusal(int sid);

#endif
