/* The lengths to which sion_truncate may cut a stream of key-value records. One array or list call
 * writes several records. A cut among those would make readers misread all that is appended later,
 * and no checksum would show it. */
#ifndef ARRAY_CUT_H
#define ARRAY_CUT_H

#include "array/description.h"
#include "stream/keys.h"

/* A length that the stream does not have is left for stream_truncate to refuse. */
static inline int check_cut(struct stream *stream, int64_t length)
{
    if (stream->framing != RECORDS || length <= 0 || length == stream->last_cut ||
        length >= stream_end(stream))
        return 0;
    uint64_t last, next;
    int err = keys_check_cut(stream, length, &last, &next);
    if (!err && (last == FRAME_KEY || last == DESCRIPTION_KEY || next == CALLS_KEY))
        err = refuse("task %d cannot be cut to %" PRId64
                     " bytes, which is within what one array or list call wrote",
                     stream->task, length);
    return err;
}

#endif
