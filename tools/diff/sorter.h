/* Puts items in the order of their keys, in bounded memory. */
#ifndef TOOLS_DIFF_SORTER_H
#define TOOLS_DIFF_SORTER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"

struct item {
    uint64_t key;
    size_t size;
    const void *data; /* NULL past the last item */
};

/* It starts as all 0. */
struct sorter {
    struct buffer batch;  /* the items that are being gathered, and then the runs' windows */
    struct buffer places; /* of the items in the batch, and then a heap of the runs */
    struct buffer runs;
    FILE *file; /* has the batches, unless all fit in one */
    char *file_buffer;
    int64_t stored;
    size_t largest, window; /* the bytes of the largest item, and of each window */
    size_t given;           /* items */
};

/* Copies the data. */
bool sorter_add(struct sorter *sorter, struct item item);

/* After the last add. */
bool sorter_sort(struct sorter *sorter);

/* Items of one key come as they were added. The data is aligned for 64 bits, and lasts until the
 * next call. */
bool sorter_next(struct sorter *sorter, struct item *item);

void sorter_free(struct sorter *sorter);

#endif
