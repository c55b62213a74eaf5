/* Moves one task's share through an open backend, and verifies what is read. */
#ifndef PARTEST_SHARE_H
#define PARTEST_SHARE_H

#include "result.h"
#include "task.h"

struct share {
    char *window; /* holds the records of one batch */
    size_t record_size, batch_records;
    int64_t calls; /* in a collective phase, the most that any task needs */
    char letter;   /* every byte of the share */
};

/* Collective, but the result is this task's. The caller frees share->window in any case. */
bool share_prepare(struct share *share, const struct task *task);

/* Adds the bytes and calls to the result, and the time spent verifying and computing. */
bool share_move(const struct share *share, struct task *task, struct result *result);

#endif
