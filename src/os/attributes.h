/* Giving a file that will replace another what a write in place would have kept. */
#ifndef OS_ATTRIBUTES_H
#define OS_ATTRIBUTES_H

#include "os/part.h"

/* Creates a new file at `path` with the permissions, owner and extended attributes of the one at
 * `model`, if that exists, except that its owner can always read and write it. Refuses a model that
 * is not a regular file, since that must never be replaced. A striping that is wished for
 * takes the place of the model's; `striping` may be NULL. */
int part_create_like(struct part *part, const char *path, const char *model,
                     const struct striping *striping);

/* Just before the replacement: takes those two rights away again, if the model lacks them. */
int path_restrict_like(const char *path, const char *model);

#endif
