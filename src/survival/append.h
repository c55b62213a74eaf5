/* Appending. New data overwrites the old tables, so first every stream puts what they say of it
 * into a progress record, beyond the end of the file. Only then is the file marked as open. From
 * there on an append is an ordinary write that has been flushed once. */
#ifndef SURVIVAL_APPEND_H
#define SURVIVAL_APPEND_H

#include "container/protocol.h"

/* At the root: false if there is nothing to append to. */
int append_find(struct plan *plan, bool *exists);
int append_check(struct plan *plan);

/* At a leader who has loaded the file. */
int append_adopt(const struct container *container, struct lead *lead, const struct brief *brief);

/* At a member who is seated. */
int append_secure(struct container *container);

/* Collective: the point after which a kill needs a repair. */
int append_begin(struct container *container, int err);

#endif
