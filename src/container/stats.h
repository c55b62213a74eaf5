/* The word `stats`: where the time of one container went, as one line from the root at the close.
 */
#ifndef CONTAINER_STATS_H
#define CONTAINER_STATS_H

#include <time.h>

#include "base/base.h"
#include "os/thread.h"

enum phase { OPENING, TRANSFER, PROTECTION, COMMIT, PHASES };

/* For a checkpoint in the background. Two threads use it. */
struct waits {
    _Atomic int64_t standstill; /* how long the program has waited, in calls that have returned */
    _Atomic int64_t since;      /* when it entered the call that it is waiting in, or 0 */
    int64_t background_since;
    const _Atomic int64_t *idle; /* of the worker, while it waited for the program's calls */
};

struct stats {
    int64_t since; /* the last reading of the clock, in nanoseconds */
    int64_t spent[PHASES];
    int64_t outside;  /* the program's own time since the open */
    int64_t in_calls; /* spent[TRANSFER] when the close began */
    int64_t bytes;
    const struct waits *waits; /* or NULL */
};

/* Gives the time since the last reading, if there was one. */
static inline int64_t stats_read_clock(struct stats *stats)
{
    int64_t start = stats->since;
    stats->since = read_clock(CLOCK_MONOTONIC);
    return start ? stats->since - start : 0;
}

/* The time up to now was the program's own. */
static inline void stats_resume(struct stats *stats)
{
    stats->outside += stats_read_clock(stats);
}

/* The time since the last reading went into this phase. */
static inline void stats_charge(struct stats *stats, enum phase phase)
{
    stats->spent[phase] += stats_read_clock(stats);
}

struct container;

/* At the start of the close, while the streams still know their bytes, and before any waiting
 * is counted as transfer. */
void stats_count_bytes(struct container *container);

/* Collective, after a close that has succeeded. It cannot fail that any more. */
void stats_print(struct container *container);

#endif
