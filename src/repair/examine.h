/* Loading the files of a container in whatever condition its writer has left them, without changing
 * them. A repair starts with this, and so does a reader with the word `live`. */
#ifndef REPAIR_EXAMINE_H
#define REPAIR_EXAMINE_H

#include "fileset/instances.h"

enum condition {
    FULLY_CLOSED,
    HALF_CLOSED, /* it has its tables, but the header does not say so yet */
    UNCLOSED,
};

struct examined {
    struct part part;
    struct index index;
    enum condition condition;
};

/* Gives all the originals, by number, with their parts closed. They must be freed, even after an
 * error. */
int examine_all(const struct fileset *set, struct examined **files, int *count);

/* The same for the files of a writer with `atomic`, before it has committed them. */
int examine_pending(const struct fileset *set, struct examined **files, int *count);

void examined_free(struct examined *files, int count);

int64_t identity_of(const struct examined *file);
bool was_appending(const struct examined *file);

#endif
