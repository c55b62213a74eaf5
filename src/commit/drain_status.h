/* The drain status: a file beside a staged container, which tells whose data has been copied from
 * the nodes to the pending files. Those who copy may not communicate, so they meet here.
 * In all of these, `home` is that of the container's file 0. */
#ifndef COMMIT_DRAIN_STATUS_H
#define COMMIT_DRAIN_STATUS_H

#include "commit/staged_file.h"

struct drain_status {
    int64_t identity; /* 0: there is no such file */
    unsigned char heartbeat, failed;
    int64_t missing; /* tasks, if they were counted */
};

int drain_status_create(const char *home, int64_t identity, int tasks, bool durable);
int drain_status_read(const char *home, bool count, struct drain_status *status);
void drain_status_note_failure(const char *home, int64_t identity);
int drain_status_remove(const char *home);

/* Copies a staged file into the file that is pending for `target`, and notes its tasks as done. */
int drain_file(struct staged_file *staged, const char *target, const char *home);

/* Once no task is missing: commits. `homes` holds those of all the files, as texts. */
int drain_commit(const struct fileset *set, const struct buffer *homes, int64_t identity);

/* Fails if the name has been given to a newer container than the one that is pending for it. */
int check_not_superseded(const char *home);

#endif
