/* What the two scale benchmarks share. */
#ifndef BENCH_SCALE_H
#define BENCH_SCALE_H

#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "sion.h"

/* Bytes of protocol messages. */
struct traffic {
    long long sent, received;
};

/* A launcher ends the whole job when one rank leaves like this. */
static inline void require(bool ok, const char *what)
{
    if (ok)
        return;
    fprintf(stderr, "scale: %s\n", what);
    _Exit(EXIT_FAILURE);
}

static inline double peak_mib(void)
{
    struct rusage usage;
    require(!getrusage(RUSAGE_SELF, &usage), "cannot measure memory");
    return (double)usage.ru_maxrss / 1024;
}

/* Every stream holds its own number. */
static inline void move_label(int sid, int label, bool writes)
{
    int found = -1;
    require(writes ? sion_fwrite(&label, sizeof label, 1, sid) == 1
                   : sion_fread(&found, sizeof found, 1, sid) == 1 && found == label,
            "cannot move a stream's data");
}

static inline void print_traffic(const char *who, int rank, struct traffic opening,
                                 struct traffic closing)
{
    printf("  %-8s %5d: open sent %9lld B, received %9lld B; close sent %9lld B, received %9lld B",
           who, rank, opening.sent, opening.received, closing.sent, closing.received);
}

#endif
