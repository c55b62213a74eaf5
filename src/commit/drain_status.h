/* The drain status: a file beside a container that is being drained, which tells which parts have
 * been copied to the pending files. In all of these, `home` is that of the container's file 0. */
#ifndef COMMIT_DRAIN_STATUS_H
#define COMMIT_DRAIN_STATUS_H

#include "base/buffer.h"

struct drain_status {
    int64_t ticket; /* 0: there is no such file. A staged container's is its identity */
    unsigned char heartbeat, failed;
    int64_t missing; /* parts, if they were counted */
};

int drain_status_create(const char *home, int64_t ticket, int parts, bool durable);
int drain_status_read(const char *home, bool count, struct drain_status *status);
int drain_status_beat(const char *home, unsigned char heartbeat);
void drain_status_note_failure(const char *home, int64_t ticket);
int drain_status_remove(const char *home);

/* Notes these parts as copied, unless the status has another ticket by now. */
int drain_status_note_parts(const char *home, int64_t ticket, const int32_t *parts, size_t count);

#endif
