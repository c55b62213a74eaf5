/* A task's writes as a log of bytes, and replaying them into its stream.
 *
 * A replay shares nothing with the program's handle: it gets the stream's state as bytes, opens the
 * file by itself, and gives the new state back. So it can run in any thread, or on another rank. */
#ifndef BACKGROUND_REPLAY_H
#define BACKGROUND_REPLAY_H

#include "container/container.h"

/* The log is a row of these, each followed by `size` bytes. It comes in parts, which may end
 * anywhere but within one of these heads. */
struct logged {
    enum logged_kind {
        LOGGED_BYTES,
        LOGGED_ROOM,        /* for `number` bytes */
        LOGGED_VALUE,       /* of the key `number` */
        LOGGED_ATTRIBUTE,   /* as in a stream */
        LOGGED_DESCRIPTION, /* likewise; the elements come next */
        LOGGED_ELEMENTS,
        LOGGED_END,
    } kind;
    int64_t size;
    uint64_t number;
};

struct replay {
    struct container container; /* with one stream */
    struct team alone;
    struct logged current;
    int64_t left;       /* of its bytes */
    struct buffer kept; /* those of an attribute or a description */
    bool has_ended;
    struct error failure; /* after which the log is only read to its end */
};

/* For the program's handle, which has one stream and has not written to it. */
void replay_put_start(const struct container *container, struct buffer *state);
int replay_take_result(struct container *container, struct reader result);

/* `replay` must not move, and must be cleared even after an error. It may take a buffer of the
 * given size, to write past the system's cache. */
int replay_open(struct replay *replay, struct reader state, int64_t buffer_size);
void replay_add(struct replay *replay, struct reader part);

/* Brings the bytes to the file, syncs it if the mode says so, and closes it. */
int replay_finish(struct replay *replay, struct buffer *result);
void replay_clear(struct replay *replay);

#endif
