/* Closing a container whose writer died.
 *
 * Each unclosed file gets tables made from its progress records. They go behind everything that the
 * file holds, so a repair destroys nothing that it has not saved, and one that is killed can simply
 * be run again. */
#ifndef SURVIVAL_REPAIR_H
#define SURVIVAL_REPAIR_H

#include "sion_datatypes.h"

#include <stdbool.h>

struct repair {
    const char *name;
    bool dry_run;
    void (*saved)(void *context, int task, sion_int64 bytes);
    void *context;
    int repaired; /* the result: physical files */
};

int repair_container(struct repair *repair);

#endif
