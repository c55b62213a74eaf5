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

/* These take what has been checked. They copy it, and wait only if the snapshot is full. */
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

/* The three steps by which the stream gets all that was logged. Only the program's thread may take
 * the first two. The second gives whether the third can now be taken in any thread, and with
 * `waits` always does. */
void recorder_end_log(struct recorder *recorder);
bool recorder_hear_server(struct recorder *recorder, bool waits);
int recorder_finish(struct container *container);

/* All three, for a handle that may have no recorder. After an error given to it, it writes as
 * little as it can. */
int recorder_detach(struct container *container, int err);

#endif
