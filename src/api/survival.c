/* The public calls for verifying, repairing and placing checkpoints. */
#include "api/call.h"

#include "container/names.h"
#include "survival/repair.h"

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

int sion_repair(const char *fname, const char *mode,
                void (*saved)(void *context, int task, sion_int64 bytes), void *context)
{
    struct repair repair = {.name = fname, .saved = saved, .context = context};
    int err = fname ? mode_parse_repair(mode, &repair.dry_run) : refuse("the file name is NULL");
    if (!err)
        err = repair_container(&repair);
    return err ? call_report(NULL, fname, -1, false) : repair.repaired;
}

int sion_set_router(int (*route)(const char *name, char *path))
{
    set_router(route);
    return SION_SUCCESS;
}
