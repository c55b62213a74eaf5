/* The ways in which written files become the container. container/policy.h explains the table. */
#ifndef COMMIT_COMMIT_H
#define COMMIT_COMMIT_H

#include "container/container.h"

extern const struct commit_ops in_place_commit, atomic_commit, staged_commit;

/* atomic.c: the hooks that a staged commit has in common with an atomic one. */
int atomic_begin(struct container *container, int err);
int atomic_create(struct container *container, struct owned_file *file);
int atomic_finish(struct container *container, struct owned_file *file);

#endif
