/* The private calls of libsion's tools. */
#include "api/tools.h"

#include "api/call.h"

char *mode_in_force(int sid)
{
    struct container *container;
    struct buffer text = {0};
    int err = call_begin(sid, ANY_HANDLE, &container);
    if (!err)
        mode_put_words(&text, &container->mode);
    /* A text that cannot be made has cost no data. */
    if (!err && buffer_status(&text))
        err = REFUSED;
    if (!call_status(container, err))
        buffer_free(&text);
    return text.data;
}

int write_records_raw(int sid)
{
    struct container *container;
    int err = call_begin(sid, A_WRITER, &container);
    for (int i = 0; !err && i < container->nstreams; i++)
        container->streams[i].framing = UNDECIDED;
    return call_status(container, err);
}
