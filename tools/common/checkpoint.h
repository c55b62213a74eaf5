/* The folder of a series as the operand of a tool. */
#ifndef TOOLS_CHECKPOINT_H
#define TOOLS_CHECKPOINT_H

#include <stdbool.h>

struct peek;

/* What a restart would find in the folder. It needs peek_free, even after a failure. */
bool peek_into(struct peek *peek, const char *folder);

/* The container that an operand means, from malloc, or NULL after a complaint. A folder means the
 * checkpoint that a restart would take, which is told on stderr. Anything else means itself. */
char *container_meant_by(const char *operand);

#endif
