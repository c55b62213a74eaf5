/* The arrays that a read open fills in, one entry for each stream. For each, the program passes
 * NULL (not wanted), its own array, or a pointer to NULL, which gets an array from malloc. */
#ifndef API_OUTPUTS_H
#define API_OUTPUTS_H

#include "container/container.h"

struct outputs {
    sion_int64 **capacities;
    int **labels, **files, **slots;

    /* Allocated before the open is confirmed, and handed over after. */
    sion_int64 *new_capacities;
    int *new_labels, *new_files, *new_slots;
};

int outputs_prepare(struct outputs *outputs, const struct container *container);

/* With NULL, for an open that failed, it only frees. */
void outputs_deliver(struct outputs *outputs, const struct container *container);

#endif
