/* What arrays.c, which compares by place, shares with sets.c, which compares by id. */
#ifndef TOOLS_DIFF_ARRAYS_H
#define TOOLS_DIFF_ARRAYS_H

#include "regions.h"

/* The name of an array that either side has. */
struct entry {
    const char *name;
    bool is_in[SIDES];
    bool is_compared; /* by id, with its members and attributes */
};

static inline bool is_in_both(const struct entry *entry)
{
    return entry->is_in[A] && entry->is_in[B];
}

/* What one side has under that name. */
struct array {
    int type, ndims;
    sion_int64 shape[SION_MAX_DIMS];
    bool is_list;
    struct promise promise;
    sion_int64 width, ranks; /* its marks, or negative */
};

bool inquire_pair(const struct diff *diff, const struct entry *entry, struct array pair[SIDES]);
void report_types_and_shapes(struct diff *diff, const char *name, const struct array *pair);

/* Both leave alone the entries that are not theirs. Those of the first are sorted by name. */
bool compare_sets(struct diff *diff, struct entry *entries, size_t count);
bool compare_records_by_id(struct diff *diff, struct entry *entry, const struct array pair[SIDES]);

/* For two lists of one length that differ: says so if only their order does. */
bool report_if_list_is_reordered(struct diff *diff, const char *name,
                                 const struct elements *elements);

#endif
