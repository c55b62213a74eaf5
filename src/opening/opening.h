/* Opening and closing a container with all that is built on container/: the policies that its words
 * choose, its arrays, the router, and the wait for a staged container. Errors stay pending, for the
 * public calls or a series to report. */
#ifndef OPENING_OPENING_H
#define OPENING_OPENING_H

#include "container/container.h"

extern file_router *_Atomic current_router __attribute__((visibility("hidden")));

/* Completes a request that has a name and a mode, for the open that needs no sizes. A reader gets
 * all streams and the catalog of their arrays. A writer gets one stream, which takes writes of any
 * size. */
void request_any_ranks(struct request *request, const struct team *team, struct claim *claim);

/* Collective: as container_open and container_check_plan. */
struct container *opening_begin(struct team *team, struct request *request, int err, bool *quiet);
int opening_check(struct team *team, struct request *request, int err);

/* Collective: closes, and fails if the container has a fault. The memory is left to
 * container_free. */
int opening_end(struct container *container, int err);

/* Whether the handle was opened by a process that has since forked this one. */
bool is_inherited(const struct container *container);

#endif
