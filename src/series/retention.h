/* Which checkpoints of a folder have been superseded by later ones that a restart could use. That
 * is judged by names and sizes. A header is read only of a file that another job has written, and
 * then only once. All calls are collective, and have one outcome. */
#ifndef SERIES_RETENTION_H
#define SERIES_RETENTION_H

#include "series/record.h"

/* Sets *usable to how many of these checkpoints in the list are. */
int count_usable(struct folder *folder, struct team *team, const struct checkpoint *first,
                 size_t count, int64_t *usable);

/* Sets *end so that the checkpoints before that index have `keep` usable ones after them. */
int find_superseded(struct folder *folder, struct team *team, int64_t keep, size_t *end);

/* Reads what the first pruning will need to know, so that no commit has to. */
int prepare_pruning(struct folder *folder, struct team *team, int64_t keep);

/* Finds the identity and generation of a checkpoint's files. They are 0 if no file tells. */
int find_stamp(struct folder *folder, struct team *team, int64_t step, struct stamp *stamp);

/* Removes what is superseded, unless the record spares it. */
int prune(struct folder *folder, struct team *team, int64_t keep, const struct record *record);

#endif
