/* The public calls for verifying, repairing and placing checkpoints. */
#include "api/call.h"

#include "commit/drain.h"
#include "fileset/hold.h"
#include "repair/repair.h"
#include "series/names.h"

int sion_verify(int sid, void (*on_damage)(void *context, sion_int64 first, sion_int64 count),
                void *context)
{
    struct container *container;
    int err = call_begin(sid, A_READER, &container);
    /* Nothing was delivered, so the handle has nothing to answer for at close. */
    if (!err && stream_verify(container->current, on_damage, context))
        err = REFUSED;
    return call_status(container, err);
}

int sion_reject(int sid, const char *reason)
{
    struct container *container;
    int err = call_begin(sid, ANY_HANDLE, &container);
    if (!err) {
        container_blame(container, fail(E_REJECTED, "rejected: %.400s",
                                        reason ? reason : "the program gave no reason"));
        error_forget();
    }
    return call_status(container, err);
}

int sion_remove(const char *name)
{
    if (name && drain_wait(name))
        error_forget(); /* what has not arrived is removed all the same */
    int how = WRITER_HAS_ENDED | (name && checkpoint_step(name) >= 0 ? NAMED_BY_SERIES : 0);
    return call_result(name, remove_container(name, current_router, how, &(bool){false}), false);
}

int sion_repair(const char *fname, const char *mode,
                void (*saved)(void *context, int task, sion_int64 bytes), void *context)
{
    struct repair repair = {.saved = saved, .context = context};
    int err = fileset_init(&repair.fileset, fname, NULL, NULL);
    if (!err)
        err = words_read(&repair.words, mode, A_REPAIR);
    if (!err)
        err = repair_container(&repair);
    fileset_free(&repair.fileset);
    return err ? call_report(NULL, fname, -1, false) : repair.repaired;
}

int sion_set_router(int (*route)(const char *name, char *path))
{
    current_router = route;
    return SION_SUCCESS;
}
