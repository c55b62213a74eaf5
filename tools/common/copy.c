/* The one copy loop of the tools. */
#include "copy.h"

#include "progress.h"

/* Large enough to make system calls rare, small enough to stay in the processor's cache. */
enum { SLICE = 256 * 1024 };

bool copy_bytes(const struct input *in, int task, sion_int64 bytes, struct sink *sink)
{
    static _Alignas(4096) char slice[SLICE];

    while (bytes > 0) {
        size_t size = bytes < SLICE ? (size_t)bytes : SLICE;
        if (!input_read(in, task, slice, size) || !sink->write(sink, slice, size))
            return false;
        progress_advance((sion_int64)size);
        bytes -= (sion_int64)size;
    }
    return true;
}

static bool drop(struct sink *sink, const void *data, size_t size)
{
    (void)sink, (void)data, (void)size;
    return true;
}

bool copy_nowhere(const struct input *in, int task, sion_int64 bytes)
{
    return copy_bytes(in, task, bytes, &(struct sink){drop});
}

bool copy_stream(const struct input *in, int task, struct sink *sink)
{
    return input_seek(in, task, 0) && copy_bytes(in, task, input_length(in, task), sink);
}

bool copy_chunk(const struct input *in, int task, int chunk, struct sink *sink)
{
    return input_seek(in, task, chunk) && copy_bytes(in, task, input_fill(in, task, chunk), sink);
}
