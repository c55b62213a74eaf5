/* The arrays that a read open fills in, one entry for each stream. For each, the program passes
 * NULL (not wanted), its own array, or a pointer to NULL, which gets an array from malloc. */
#ifndef API_OUTPUTS_H
#define API_OUTPUTS_H

#include "container/container.h"

struct outputs {
    sion_int64 **capacities;
    int **labels, **files, **slots;
    FILE **fileptr;

    /* Allocated while the open can still fail, and handed over after. */
    sion_int64 *new_capacities;
    int *new_labels, *new_files, *new_slots;
};

/* As call_open, and it fills in the outputs. */
struct container *open_with_outputs(struct team *team, struct request *request, int err,
                                    struct outputs *outputs);

#endif
