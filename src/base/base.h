/* What every file of the library needs. */
#ifndef BASE_BASE_H
#define BASE_BASE_H

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Internal names are hidden from programs. This marks the few that the MPI, OpenMP and hybrid
 * libraries need from another library, and gives them a symbol that cannot collide. */
#define SHARED(name) __asm__("_sion_private_" #name)

/* The name of a variable of the environment. The variant for tracing tools has its own. */
#ifdef TOOLS_VARIANT
#define VARIABLE(name) "LSION_" name
#else
#define VARIABLE(name) "SION_" name
#endif

#define KiB ((int64_t)1 << 10)
#define MiB ((int64_t)1 << 20)

#define SECOND ((int64_t)1000000000) /* times are in nanoseconds */
#define NEVER INT64_MAX

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t nanoseconds_of(struct timespec time)
{
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline int compare64(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static inline int64_t divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

static inline int64_t round_up(int64_t size, int64_t unit)
{
    return divide_up(size, unit) * unit;
}

/* Share number `part` of `items`. Shares differ by at most one item. */
static inline void split_evenly(int64_t items, int parts, int part, int64_t *start, int64_t *count)
{
    *start = items / parts * part + min64(part, items % parts);
    *count = items / parts + (part < items % parts);
}

#endif
