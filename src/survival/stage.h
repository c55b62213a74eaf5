/* Staging: writing to node-local storage, and copying to the real name in the background.
 *
 * It is an atomic replacement whose data comes late. The leaders write the indexes to the pending
 * files as usual. Each member keeps its own chunks in a local file, at their real offsets, so the
 * tasks of a file need not share a node. After close, a thread of each member copies them over.
 *
 * The threads may not communicate, so they meet in a file of receipts beside the container. Each
 * signs for its tasks; the root's thread commits once all have, and removes the receipts; seeing
 * that, the others remove their local files. After a crash, a repair does the same steps. */
#ifndef SURVIVAL_STAGE_H
#define SURVIVAL_STAGE_H

#include "container/container.h"

#define RECEIPTS ".sion-receipts"
#define LOCAL ".sion-staged"

/* local.c: a member's share of one physical file. */

int local_name(const struct container *container, int file, char **path);

/* Once the chunks are written, adds what a copy needs to know about them. */
int local_seal(const struct container *container, struct file *file);

/* Reads through the local file instead, if one was kept and is sound. */
int local_adopt(struct container *container, struct file *file);

struct local {
    struct channel channel;
    int64_t identity;
    int file, files, tasks;
    struct stream *streams;
    int nstreams;
};

int local_load(struct local *local, const char *path);
void local_free(struct local *local);

/* receipts.c: the copy and the commit. `home` is the container's name. */

int receipts_create(const char *home, int64_t identity, int tasks, bool durable);
int receipts_remove(const char *home);

struct receipts {
    int64_t identity; /* 0: there are none */
    unsigned char heartbeat, failed;
    int64_t missing; /* tasks, if they were counted */
};

int receipts_read(const char *home, bool count, struct receipts *receipts);

/* Copies a local file into the file that is pending for `target`, and signs for its tasks. */
int receipts_deliver(struct local *local, const char *target, const char *home);
void receipts_note_failure(const char *home, int64_t identity);

/* `names` holds the homes of all the files, as texts. */
int receipts_commit(const struct buffer *names, int64_t identity);

/* stage.c: the background. */

/* At open and close. Starting cannot fail: what is wrong by then is reported by a wait. */
int stage_prepare(struct container *container);
void stage_start(struct container *container);
void stage_cancel(struct container *container);

/* Waits for this process's staged containers of that name, or all if it is NULL, and gives the
 * error of one that has failed. Each failure is given once. */
int stage_wait(const char *name) SHARED(stage_wait);
bool stage_is_busy(void) SHARED(stage_is_busy);

/* For the end of the program: waits for all, and prints every failure. */
void stage_finish(void) SHARED(stage_finish);

/* resume.c: a repair's part. Gives the number of local files that were, or would be, copied. */
int stage_resume(const char *name, const char *directory, bool dry_run, int *copied, bool *arrived);

#endif
