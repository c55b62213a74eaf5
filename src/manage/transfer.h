/* Copying, moving and removing a whole container, redundancy included. */
#ifndef MANAGE_TRANSFER_H
#define MANAGE_TRANSFER_H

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

/* *done stays false, without an error, if nothing has this name. */
int remove_whole(const char *name, bool forces, bool *done);

#endif
