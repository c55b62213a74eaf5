/* Moving data out of the input, a slice at a time, so that memory does not depend on its size. */
#ifndef TOOLS_COPY_H
#define TOOLS_COPY_H

#include "input.h"

/* Where the slices go. */
struct sink {
    bool (*write)(struct sink *sink, const void *data, size_t size);
};

/* A task's whole stream, and one chunk of it. */
bool copy_stream(const struct input *in, int task, struct sink *sink);
bool copy_chunk(const struct input *in, int task, int chunk, struct sink *sink);

/* The next bytes of the current task's stream. */
bool copy_bytes(const struct input *in, int task, sion_int64 bytes, struct sink *sink);

/* Reads them only, which verifies them. */
bool copy_nowhere(const struct input *in, int task, sion_int64 bytes);

#endif
