/* What an open was asked for: the words of its mode, and the environment. */
#ifndef CONTAINER_MODE_H
#define CONTAINER_MODE_H

#include "base/error.h"

enum kind { SERIAL, ONE_RANK, PARALLEL, MAPPED };

enum checksums {
    CHECKSUMS_USUAL,
    CHECKSUMS_NONE,
    CHECKSUMS_ALL, /* the program's own bytes too */
};

struct mode {
    bool reads, writes;
    bool posix, keyval, big_endian, continuous, hints;
    enum checksums checksums;

    bool sync, atomic, nodefiles;
    int buddy; /* copies */

    bool packed, merge, msa;
    int collsize; /* 0 or less: automatic */
    int collnum;  /* if above 0, it decides in place of collsize */

    int turn_width; /* tasks of a file that work at once in a transaction; 0: automatic */
};

static inline bool mode_restarts(const struct mode *mode)
{
    return mode->reads && mode->buddy;
}

int mode_parse(struct mode *mode, const char *text, enum kind kind);

/* For an edge, which must know whether its arguments are inputs. */
bool mode_writes(const char *text) SHARED(mode_writes);

bool mode_has_buddy(const char *text) SHARED(mode_has_buddy);

/* The words of sion_repair. */
int mode_parse_repair(const char *text, bool *dry_run);

/* The words that add steps to an open. All members follow the root's, even one that has no mode. */
enum steps { STEP_NODES = 1, STEP_ATOMIC = 2, STEP_RESTART = 4, STEP_LIMIT = 256 };

/* A number above 0 for all that the members of a team must agree on. It ends in the steps. */
int64_t mode_signature(const struct mode *mode);

/* The wished size of a group among so many tasks. */
int mode_group_size(const struct mode *mode, int tasks);

#endif
