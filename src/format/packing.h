/* From the chunk sizes that tasks request to those that a file stores.
 *
 * Ordinarily each is rounded up to whole file system blocks. In a packed file, neighbouring slots
 * form a group for which one collector writes, so only the group as a whole is rounded. */
#ifndef FORMAT_PACKING_H
#define FORMAT_PACKING_H

#include "format/index.h"

enum role { MAY_COLLECT, SENDS, COLLECTS };

struct packing {
    int group_size; /* a wish; 0 or less is automatic */
    bool merge;     /* a group's data goes to its collector's stream */
};

/* Both replace the requests in the slots' sizes, and return false if they do not fit a file.
 * Packing also settles `roles`, one per slot, to SENDS or COLLECTS. */
bool round_slots(struct index *index);
bool pack_slots(struct index *index, struct packing packing, enum role *roles);

#endif
