/* Duplicates of read handles. */
#include "api/call.h"

int sion_dup(int sid, int mode, int rank, uint64_t key)
{
    (void)key; /* a duplicate of the stream serves for one of its keys */
    struct container *container, *copy = NULL;
    int err = call_begin(sid, ANY_HANDLE, &container);
    if (!err && container->mode.writes)
        err = refuse("only a read handle can be duplicated");
    if (!err && mode != SION_DUP_ALL && mode != SION_DUP_RANK && mode != SION_DUP_RANK_KEY)
        err = refuse("%d is not a mode of sion_dup", mode);
    const struct stream *only = NULL;
    if (!err && mode != SION_DUP_ALL && container->kind == MAPPED)
        only = container_find(container, rank);
    /* Whatever goes wrong with the copy, the original has lost nothing. */
    if (!err && container_duplicate(container, only, &copy))
        err = REFUSED;
    if (call_end(container, err, 0, SION_ID_NOT_VALID) || !copy) {
        if (copy)
            container_free(copy);
        return SION_ID_NOT_VALID;
    }

    /* As a seek from another stream would. */
    if (only && only != container->current)
        stream_resume(copy->current);
    handle_publish(copy->sid, copy);
    if (copy->kind == MAPPED && container_find(copy, rank) &&
        !sion_seek(copy->sid, rank, SION_CURRENT_BLK, SION_CURRENT_POS)) {
        container_free(copy);
        return SION_ID_NOT_VALID;
    }
    return copy->sid;
}

int sion_dedup(int sid)
{
    struct container *container;
    int err = call_begin(sid, ANY_HANDLE, &container);
    if (container && container->duplicate)
        return call_close(container, err, SION_NOT_SUCCESS);
    err = first_error(err, refuse("the handle is not a duplicate"));
    return (int)call_end(container, err, 0, container ? SION_NOT_SUCCESS : SION_ID_NOT_VALID);
}
