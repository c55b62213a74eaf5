/* Puts the records of a stream in the order of their keys, in bounded memory. */
#ifndef TOOLS_DIFF_SORTER_H
#define TOOLS_DIFF_SORTER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct record {
    uint64_t key;
    int64_t at, length; /* of the value; `at` is 0 past the last record */
};

/* It starts as all 0. */
struct sorter {
    struct record *items; /* the batch that is being gathered, and then the runs' windows */
    size_t count, room;
    FILE *file; /* has the batches, unless all fit in one */
    struct run *runs;
    size_t nruns;
    int64_t stored;
};

bool sorter_add(struct sorter *sorter, struct record record);

/* After the last add. */
bool sorter_sort(struct sorter *sorter);

/* The records of one key come in the order of the stream. */
bool sorter_next(struct sorter *sorter, struct record *record);

void sorter_free(struct sorter *sorter);

#endif
