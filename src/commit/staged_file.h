/* A staged file: one member's chunks of one physical file, at their real offsets, on the member's
 * node. Where the physical file has its header, this one has a note that leads to a list of its
 * streams. Only the node that wrote it reads it, so the note is in the host's byte order. */
#ifndef COMMIT_STAGED_FILE_H
#define COMMIT_STAGED_FILE_H

#include "commit/drain.h"
#include "container/container.h"

struct staged_file {
    struct channel channel;
    int64_t identity;
    int file, tasks;
    struct stream *streams; /* by task */
    int nstreams;
};

/* Once the chunks are written to `part`, adds the list and the note. Without `with_data` the list
 * has only the tasks, whose chunks are in the physical file already. */
int staged_file_seal(const struct container *container, const struct file *file, struct part *part,
                     bool with_data);

/* What is loaded must be freed, even after an error. */
int staged_file_load(struct staged_file *staged, const char *path);
void staged_file_free(struct staged_file *staged);

/* Copies it into the file that is pending for `target`, and notes its tasks in the drain's status.
 */
int staged_file_deliver(struct staged_file *staged, const char *target, struct drain *drain);

#endif
