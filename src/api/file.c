/* The underlying file, for the program's own I/O. */
#include "api/call.h"

FILE *sion_get_fp(int sid)
{
    struct container *container;
    int err = call_begin(sid, ANY_HANDLE, &container);
    if (!err && container->current && !container->mode.posix)
        err = container_export(container);
    return call_status(container, err) || err == -E_OUT_OF_REACH ? file_for_program(container, err)
                                                                 : NULL;
}

int sion_get_fd(int sid)
{
    struct container *container;
    int err = call_begin(sid, ANY_HANDLE, &container);
    bool exports = !err && container->current && container->mode.posix;
    if (exports)
        err = container_export(container);
    return (int)call_end(container, err, exports ? container->channel->exported.fd : -1, -1);
}

int sion_optimize_fp_buffer(int sid)
{
    struct container *container;
    int err = call_begin(sid, A_STREAM, &container);
    if (!err && !container->mode.posix)
        err = exported_enlarge_buffer(&container->channel->exported, &container->channel->part,
                                      file_of(container->current)->fsblksize);
    return call_status(container, err);
}

static int switch_stream(int sid, FILE *second, bool wants_second)
{
    struct container *container;
    int err = call_begin(sid, A_STREAM, &container);
    if (!err && container->mode.posix)
        err = refuse("a handle opened with `posix` has no FILE");
    if (!err && wants_second && !second)
        err = refuse("the second FILE is NULL");
    if (!err && wants_second)
        err = container_expose(container, file_of(container->current));
    if (!err)
        err = channel_flush(container->channel);
    if (!err)
        err = exported_switch(&container->channel->exported, &container->channel->part, second);
    return call_status(container, err);
}

int sion_set_second_fp(int sid, FILE *fp)
{
    return switch_stream(sid, fp, true);
}

int sion_unset_second_fp(int sid)
{
    return switch_stream(sid, NULL, false);
}

int sion_set_fp_closed(int sid)
{
    /* Before the call begins, which would ask the FILE for its position. */
    struct container *container = handle_find(sid);
    int err = container && container->current
                  ? container_blame(container, container_notice_closed(container))
                  : 0;
    err = first_error(err, call_begin(sid, ANY_HANDLE, &container));
    return call_status(container, err);
}

int _sion_file_stat_file(const char *fname)
{
    return fname && path_exists(fname);
}
