/* A client of the generic interface whose ranks are pthreads. Its callbacks check every rule that
 * the library must keep towards them. They allocate nothing, so injected faults never hit them. */
#ifndef TESTS_CALLBACKS_H
#define TESTS_CALLBACKS_H

#include <pthread.h>

#include "sample.h"

enum { REQUIRED_CALLBACKS = 8, MAX_GROUPS = 8, MAY_COLLECT = 50, MAY_NOT_COLLECT = 51 };

struct group {
    int size;
    pthread_barrier_t barrier;
    const struct call *calls[MAX_TASKS];
};

/* A thread's place in a group: the opaque pointer that the library gets. */
struct member {
    struct group *group; /* NULL while unused */
    struct runner *runner;
    int rank;
    struct group led; /* the group itself, if this is its rank 0 */
};

struct runner {
    struct task task;
    pthread_t thread;
    int api;
    struct member global, locals[MAX_GROUPS];
    int callbacks, groups_made, groups_freed;
    struct place last_group;
    bool refuses_groups;
};

static inline struct runner *runner_of(const struct task *task)
{
    return task->group;
}

void group_init(struct group *group, int size);
int group_sum(struct member *member, int value);

/* Registers required callback number `which`, and returns the library's answer. */
int register_required(int api, int which);
void register_packing(int api, int capability(void *group));

#endif
