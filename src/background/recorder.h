/* A recorder takes a handle's writes in place of its stream, and logs them: in a snapshot of its
 * own, or in that of a server. */
#ifndef BACKGROUND_RECORDER_H
#define BACKGROUND_RECORDER_H

#include "array/write.h"
#include "background/snapshot.h"

struct recorder {
    struct snapshot snapshot;
    struct server_link *server; /* or NULL */
    struct block to_send;       /* the only block while the server has the log */

    bool is_remote, has_ended, has_written;
    struct block *block;   /* that is being filled */
    int64_t last_bytes_at; /* in it, the head of plain bytes that were logged last; or -1 */
    struct buffer text;
    struct error failure; /* of the link or the server */
    bool has_result;      /* from the server, in the snapshot */
};

/* `most` bounds the snapshot. With a server this rank has only a small one, for files that the
 * server cannot reach. The recorder takes the link over. */
void recorder_init(struct recorder *recorder, int64_t most, struct server_link *server);
void recorder_free(struct recorder *recorder);

/* Makes it the container's recorder. If that is not possible, the handle writes by itself. */
void recorder_attach(struct recorder *recorder, struct container *container);

/* The caller has checked the arguments. These copy the data to the log, and wait only if the
 * snapshot is full. */
int record_bytes(struct container *container, const void *data, int64_t size);
int record_room(struct container *container, int64_t size);
int record_value(struct container *container, uint64_t key, const void *data, int64_t size);
int record_attribute(struct container *container, const struct attribute *attribute);
int record_box(struct container *container, const struct description *description,
               const struct view *view);

/* For a handle that may have no recorder. */
static inline int write_or_record_box(struct container *container,
                                      const struct description *description,
                                      const struct view *view)
{
    return (container->recorder ? record_box : array_write)(container, description, view);
}

static inline int write_or_record_attribute(struct container *container,
                                            const struct attribute *attribute)
{
    return (container->recorder ? record_attribute : attribute_write)(container, attribute);
}

/* Three steps bring all that was logged into the stream: ending the log; letting the worker start,
 * or asking the server for its result; and taking over the stream's new state. Only the program's
 * thread may call the first two. The second returns true once any thread may call the third, and
 * with `waits` it waits until then. */
void recorder_end_log(struct recorder *recorder);
bool recorder_hear_server(struct recorder *recorder, bool waits);
int recorder_finish(struct container *container);

/* Takes all three steps, if the handle has a recorder. If `err` is set, this rank's worker is
 * cancelled and leaves the rest of the log unwritten. */
int recorder_detach(struct container *container, int err);

#endif
