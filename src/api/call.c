/* Entering and leaving the library. */
#include "api/call.h"

#include "array/catalog.h"

static _Thread_local bool expects_followers;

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

/* A writer that has lost data has no valid cursor, so it is neither settled nor presented. */
static bool is_broken_writer(const struct container *container)
{
    return container->mode.writes && container->fault.code;
}

void call_expect_followers(void)
{
    expects_followers = true;
}

bool call_follows_failure(int number)
{
    return number == -1 && expects_followers;
}

/* For a handle that is not open. If the program has given the series' number by mistake, its data
 * is not written or read, so the open checkpoint must fail too. */
static int refuse_handle(int sid, int needs)
{
    struct container *meant = has(needs, A_STREAM) ? checkpoint_of_series(sid) : NULL;
    if (!meant)
        return refuse_number(sid, "handle %d is not open");
    return call_reject_after(meant, refuse("%d is the number of the series, and not the handle "
                                           "that its begin or restart has given",
                                           sid));
}

int call_begin(int sid, int needs, struct container **found)
{
    struct container *container = *found = handle_find(sid);
    if (!container)
        return refuse_handle(sid, needs);
    /* The parent goes on writing, and a child that did anything would spoil its work. */
    if (container->mode.writes && is_inherited(container))
        return container_blame(
            container, fail(EPERM, "a forked child cannot use the handle of its parent's writer"));
    int err = 0;
    if (container->mode.stats)
        stats_resume(&container->stats);
    if (container->has_waiting_lists && !has(needs, ADDS_TO_LIST))
        err = store_waiting_lists(container);
    if (container->recorder && !has(needs, MAY_RECORD))
        err = recorder_detach(container, err);
    if (!err && container->current && !is_broken_writer(container))
        err = stream_settle(container->current);
    err = err ? container_blame(container, err) : check_needs(container, needs);
    return err || !has(needs, A_CATALOG) ? err : need_catalog(container);
}

int call_report(const struct team *team, const char *name, int failure, bool quiet)
{
    struct error *error = error_pending();
    if (error->code == -E_FOLLOWS) {
        error_forget();
        return failure;
    }
    expects_followers = false;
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
    /* The series fetches what was out of reach, and tells of that once. */
    bool is_mended = container->series_fault && error_pending()->code == -E_OUT_OF_REACH;
    return call_report(has_rank(container->kind) ? container->team : NULL, container->fileset.name,
                       failure, container->mode.quiet || is_mended || container->state);
}

/* A duplicate may be used by another thread than the handle of the series, and may outlast it. */
static void tell_series(struct container *container)
{
    process_lock();
    const struct container *origin =
        container->duplicate ? handle_find(container->origin) : container;
    if (origin && origin->series_fault == container->series_fault &&
        origin->overview.identity == container->overview.identity && !origin->series_fault->code)
        *origin->series_fault = container->fault;
    process_unlock();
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
    if (container->fault.code && container->series_fault)
        tell_series(container);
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
    if (!container->series_fault && !(replaces && err == REFUSED))
        return err;
    if (err == REFUSED && replaces)
        error_append("; so this container will not replace the previous one");
    container->fault = *error_pending();
    if (err == REFUSED && container->mode.reads) {
        container->fault.code = -E_MISMATCH;
    } else if (err == REFUSED) {
        container->fault.code = -E_REJECTED;
        container->fault.cause = SION_CAUSE_REJECTED;
    }
    return err;
}

int64_t call_end_transfer(struct container *container, int err, int64_t result)
{
    return call_end(container, call_reject_after(container, err), result, 0);
}

struct container *call_open(struct team *team, struct request *request, int err)
{
    bool quiet;
    struct container *container = opening_begin(team, request, err, &quiet);
    if (!container)
        call_report(has_rank(request->kind) ? team : NULL, request->name, SION_ID_NOT_VALID, quiet);
    return container;
}

int call_close(struct container *container, int err, int failure)
{
    err = opening_end(container, err);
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

FILE *file_for_program(struct container *container, int err)
{
    if (!err)
        return container->channel->exported.file;
    if (err != -E_OUT_OF_REACH || !container->series_fault)
        return NULL;
    if (!container->answers.empty)
        container->answers.empty = fmemopen("", 0, "r");
    return container->answers.empty;
}

int export_if_asked(struct container *container, FILE *const *fileptr)
{
    return fileptr && container->current && !container->mode.posix ? container_export(container)
                                                                   : 0;
}
