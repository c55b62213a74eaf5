/* Copying and moving a whole container, redundancy included. */
#ifndef MANAGE_RELOCATE_H
#define MANAGE_RELOCATE_H

#include "base/base.h"

struct transfer_options {
    bool moves;
    bool preserves;    /* a copy has its source's permissions, owner and times */
    bool keeps_target; /* one that exists */
    bool forces;       /* takes it that a writer has ended, where no lock tells */
    void (*advance)(long long bytes);
};

/* *done stays false, without an error, if the target was to be kept. */
int transfer_whole(const char *from, const char *to, const struct transfer_options *options,
                   bool *done);

#endif
