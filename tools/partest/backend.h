/* A way of storing the tasks' data. Each lives in a file backend_NAME.c. */
#ifndef PARTEST_BACKEND_H
#define PARTEST_BACKEND_H

#include "task.h"

enum storage {
    CONTAINER,    /* NAME, NAME.000001, ... */
    SHARED_FILES, /* NAME.000000, ..., with the shares back to back */
    FILE_PER_TASK /* NAME.task, created in a step of its own */
};

struct backend {
    const char *name;
    enum storage storage;
    bool has_collective_calls;
    size_t state_size; /* of task->state, which starts as zeros */

    /* All tasks call open. Those on which it succeeded call close. */
    bool (*open)(struct task *task);
    bool (*close)(struct task *task);

    /* Writes or reads count consecutive records of data, with one call each. Stops after a call
     * that fails, and returns the number that succeeded. The loop is the backend's so that a
     * small record costs nothing but the call that is being measured. In a collective phase,
     * size is 0 on a task that has nothing left. */
    size_t (*transfer)(struct task *task, char *data, size_t size, size_t count);

    /* Optional: starts or ends the task's transaction. */
    bool (*transact)(struct task *task, bool start);
};

/* Removes what a container's writer has kept in this node's stage. */
bool remove_staged(const struct task *task);

extern const struct backend container_backend, one_stream_backend;
extern const struct backend mpiio_backend, plain_backend, hdf5_backend;

#endif
