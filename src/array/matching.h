/* Matching what a reader wants with what is stored. Records are matched by the names of their
 * members, if both the writer and the reader have given those. */
#ifndef ARRAY_MATCHING_H
#define ARRAY_MATCHING_H

#include "array/catalog.h"
#include "array/conversion.h"

/* Notes where the reader has a member. Refuses one that cannot be filled. */
int match_member(struct catalog *catalog, const struct attribute *member);

/* Refuses a type that the stored one cannot become, whatever members are named later. `noun` says
 * what has the name. */
int match_type(const char *noun, const char *name, int stored, int wanted);

/* Nobody has had a say in the type of an array without elements. */
static inline bool array_has_type(const struct catalog *catalog, const struct array *array)
{
    return array->nboxes || attribute_named(catalog, array->name, FILL_VALUE);
}

/* The same for the type and the shape of an array. */
int match_array(const struct catalog *catalog, const char *noun, const struct array *array,
                const struct description *wanted);

/* Plans a read, after which the members of that name must stay as they are. The conversion must be
 * freed, even after an error. */
int match_elements(struct catalog *catalog, const char *noun, const char *name, int stored,
                   int wanted, struct conversion *conversion);

/* The same for a read that cannot convert. */
int match_as_stored(struct catalog *catalog, const struct array *array);

#endif
