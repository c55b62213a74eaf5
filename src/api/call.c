/* Entering and leaving the library. */
#include "api/call.h"

#include "array/catalog.h"
#include "array/write.h"
#include "commit/commit.h"
#include "commit/drain.h"
#include "redundancy/redundancy.h"
#include "repair/repair.h"

file_router *_Atomic current_router;

static bool has(int needs, enum needs need)
{
    return (needs & need) == need;
}

static int check_needs(const struct container *container, int needs)
{
    if (has(needs, A_STREAM) && !container->current)
        return refuse("this task has opened no stream");
    if (has(needs, A_READER) && !container->mode.reads)
        return refuse("the container is open for writing, not for reading");
    if (has(needs, A_WRITER) && !container->mode.writes)
        return refuse("the container is open for reading, not for writing");
    if (has(needs, KEY_VALUE) && !container->overview.keyval)
        return refuse("this is not a key-value container");
    return has(needs, A_WRITER) && container->fault.code ? error_adopt(&container->fault) : 0;
}

static int need_catalog(struct container *container)
{
    struct team alone = solo_team();
    if (container->kind != SERIAL && container->kind != ANY_RANKS)
        return refuse("arrays are read through sion_open or sion_paropen_any_mpi");
    return catalog_of(container) ? 0 : catalog_make(container, &alone, 0);
}

/* Its position means nothing any more. */
static bool is_broken_writer(const struct container *container)
{
    return container->mode.writes && container->fault.code;
}

bool is_inherited(const struct container *container)
{
    return container->forks != process_forks;
}

int call_begin(int sid, int needs, struct container **found)
{
    struct container *container = *found = handle_find(sid);
    if (!container)
        return refuse("handle %d is not open", sid);
    /* The parent goes on writing, and a child that did anything would spoil its work. */
    if (container->mode.writes && is_inherited(container))
        return container_blame(
            container, fail(EPERM, "a forked child cannot use the handle of its parent's writer"));
    int err = 0;
    if (container->mode.stats)
        stats_resume(&container->stats);
    if (container->current && !is_broken_writer(container))
        err = stream_settle(container->current);
    err = err ? container_blame(container, err) : check_needs(container, needs);
    return err || !has(needs, A_CATALOG) ? err : need_catalog(container);
}

int call_report(const struct team *team, const char *name, int failure, bool quiet)
{
    struct error *error = error_pending();
    if (team && error->origin == team->rank)
        error->origin = -1;
    error_show_as_named(name);
    error_report(name, team ? team->rank / team->threads : -1,
                 team ? team->rank % team->threads : -1, failure, quiet);
    return failure;
}

static bool has_rank(enum kind kind)
{
    return kind != SERIAL && kind != ONE_RANK;
}

static int report_on(const struct container *container, int failure)
{
    return call_report(has_rank(container->kind) ? container->team : NULL, container->fileset.name,
                       failure, container->mode.quiet);
}

int64_t call_end(struct container *container, int err, int64_t result, int failure)
{
    if (!container)
        return call_report(NULL, NULL, failure, false);
    /* A reader that is short of memory has spoiled nothing. */
    if (err != -ENOMEM || container->mode.writes)
        container_blame(container, err);
    if (container->current && !is_broken_writer(container))
        err = first_error(err, container_blame(container, stream_present(container->current)));
    if (container->mode.stats)
        stats_charge(&container->stats, TRANSFER);
    if (!err)
        return result;
    if (container->current)
        channel_drop_window(container->channel);
    return report_on(container, failure);
}

int call_reject_after(struct container *container, int err)
{
    if (!err || !container || container->fault.code)
        return err;
    bool replaces = container->mode.writes && !container->commit->overwrites;
    if (!container->in_series && !(replaces && err == REFUSED))
        return err;
    if (err == REFUSED)
        error_append(replaces ? "; so this container will not replace the previous one"
                              : "; so this checkpoint is rejected");
    container->fault = *error_pending();
    if (err == REFUSED) {
        container->fault.code = -E_REJECTED;
        container->fault.cause = SION_CAUSE_REJECTED;
    }
    return err;
}

int64_t call_end_transfer(struct container *container, int err, int64_t result)
{
    return call_end(container, call_reject_after(container, err), result, 0);
}

void choose_policies(struct container *container)
{
    static const struct commit_ops *const commits[] = {
        [IN_PLACE] = &in_place_commit, [ATOMIC] = &atomic_commit, [STAGED_COMMIT] = &staged_commit};
    container->commit = commits[container->steps.commit];
    container->redundancy =
        container->steps.live ? &live_recovery : redundancy_of(container->steps.scheme);
}

struct container *call_try_open(struct team *team, struct request *request, int err, bool *quiet)
{
    request->router = current_router;
    request->choose_policies = choose_policies;
    if (!err && request->name)
        err = drain_wait(request->name);
    return container_open(team, request, err, quiet);
}

struct container *call_open(struct team *team, struct request *request, int err)
{
    bool quiet;
    struct container *container = call_try_open(team, request, err, &quiet);
    if (!container)
        call_report(has_rank(request->kind) ? team : NULL, request->name, SION_ID_NOT_VALID, quiet);
    return container;
}

int call_close(struct container *container, int err, int failure)
{
    if (container->fault.code)
        err = first_error(err, error_adopt(&container->fault));
    if (!is_inherited(container) && container->mode.writes)
        err = arrays_finish(container, err);
    if (!is_inherited(container))
        err = container_close(container, err);
    int result = err ? report_on(container, failure) : SION_SUCCESS;
    container_free(container);
    return result;
}

int count_bytes(const void *data, size_t size, size_t nitems, int64_t *bytes)
{
    if (__builtin_mul_overflow(size, nitems, bytes)) {
        *bytes = 0;
        return refuse("%zu items of %zu bytes are more than can be counted", nitems, size);
    }
    return *bytes && !data ? refuse("the data pointer is NULL") : 0;
}

int export_if_asked(struct container *container, FILE *const *fileptr)
{
    return fileptr && container->current && !container->mode.posix ? container_export(container)
                                                                   : 0;
}
