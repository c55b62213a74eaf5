/* What a member asks of an open: a list of claims, one for each stream that it wants. Every kind
 * of open is such a list. A parallel task claims one stream, a serial program all of them. */
#ifndef CONTAINER_CLAIM_H
#define CONTAINER_CLAIM_H

#include "mode/mode.h"

/* How the streams of a new container are placed in files. */
enum placing {
    BY_COUNT,        /* neighbours share a file */
    BY_COMMUNICATOR, /* claims name a communicator and a slot; each communicator is a file */
    BY_NODE,         /* claims name a node; each node is a file */
    AS_GIVEN,        /* claims name a file and a slot */
};

/* In place of a communicator or a node: the next slot after the previous task's. */
#define WITH_PREVIOUS (-1)

struct claim {
    int32_t task;
    int32_t member, order; /* who claims it, and where it stands in that member's list */

    /* For writing. The root settles the file and the slot, for reading too. */
    int32_t file, slot;
    int32_t slots; /* how many the member believes the file has, or 0 */
    int32_t role;  /* an enum role */
    int32_t label;
    uint32_t name; /* a checksum of the one that the member has given */
    int64_t disk;  /* members with different numbers are known to see different folders */
    int64_t request;
    int64_t sharers; /* equal for tasks of one communicator or node, which share a file */
};

/* A reader may leave its list to the root. */
enum wants { AS_LISTED, ALL_STREAMS, A_FAIR_SHARE };

/* For sion_startof_transaction_mpi, which limits how many tasks use a file at once: this task works
 * `after` one member and `before` another. -1 means none. */
struct turn {
    int32_t after, before;
};

#endif
