/* What a restart would find in a series' folder, for the tools. Looking changes nothing. It goes by
 * the metadata of the checkpoints, and knows nothing of other nodes' disks or of a local level. */
#ifndef SERIES_PEEK_H
#define SERIES_PEEK_H

#include "series/lease.h"

struct peek {
    bool is_series; /* the folder has a record, or files that look like checkpoints */
    bool has_record, has_damaged_record;
    bool may_have_local; /* the last job had a local level, and has not closed */

    int64_t restart;      /* the step that a restart takes, or -1 */
    char *name;           /* of its container, or NULL */
    struct error refusal; /* why a restart would give -1; its code is 0 if it would not */

    /* Steps, as int64_t. */
    struct buffer passed_over; /* higher ones that are damaged */
    struct buffer left;        /* those that do not count, and that the next job sets aside */

    /* The job that has taken the run and not closed, if `writer.id` is not 0. */
    struct writer writer;
    int64_t writer_since; /* in seconds since 1970, or 0 */
    bool writer_is_dead;  /* provably, on this node */
};

/* Fails only if the folder cannot be listed. It must be freed, even after an error. */
int series_peek(struct peek *peek, const char *name);
void peek_free(struct peek *peek);

#endif
