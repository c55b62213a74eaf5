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

/* An array without elements and without a fill value can be read as any type. */
static inline bool array_has_type(const struct catalog *catalog, const struct array *array)
{
    return array->nboxes || attribute_named(catalog, array->name, FILL_VALUE);
}

/* As match_type, and it also refuses another shape than the stored one. */
int match_array(const struct catalog *catalog, const char *noun, const struct array *array,
                const struct description *wanted);

/* Works out the conversion from the stored type to the wanted one. From then on match_member
 * refuses to move a member of these records. The conversion must be freed, even after an error. */
int match_elements(struct catalog *catalog, const char *noun, const char *name, int stored,
                   int wanted, struct conversion *conversion);

/* The same for a read that cannot convert. */
int match_as_stored(struct catalog *catalog, const struct array *array);

#endif
