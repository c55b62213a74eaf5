/* The data of an entry of the state, as the module sion takes it from an argument. */
#ifndef SION_FORTRAN_ELEMENTS_H
#define SION_FORTRAN_ELEMENTS_H

#include "passes.h"
#include "section.h"

/* The first `count` elements of an argument. */
struct elements {
    struct section section;
    int type;
    int64_t size; /* as the program has them, which for a logical is not as they are stored */
    int64_t count;
};

/* The number of elements in the first `rank` dimensions. */
int64_t count_of(const struct argument *it, int rank);

/* All of them. `name` is for messages. */
int elements_of(const char *name, const struct argument *argument, struct elements *it);

/* Between the argument and `packed`, where they are as they are stored. */
void elements_copy(const struct elements *it, enum direction direction, char *packed);

/* Sets *data to the elements, packed, and *copy to the same if the caller is to free it. */
int elements_pack(const struct elements *it, char **data, char **copy);

/* In a restore. If an earlier pass has read the elements, this hands them out. Otherwise it sets
 * *entry, whose data C is to fill. `is_partial` says that C may leave some of that alone. */
int elements_deliver(const struct io *io, const struct entry *set, const char *name,
                     const struct elements *it, bool is_partial, struct entry **entry);

#endif
