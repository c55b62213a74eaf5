/* Finishing a drain after a crash. Each node's staged files are copied by a repair that can see
 * them, and the repair that brings the last of them commits. */
#include "repair/repair.h"

#include "commit/staged_file.h"
#include "os/folders.h"

struct resumption {
    struct repair *repair;
    struct drain
        *drain; /* its parts are the paths of the staged files that belong to the container */
    bool copies;
};

static int resume_one(const char *path, void *context)
{
    struct resumption *it = context;
    if (!ends_with(path, STAGED))
        return 0;
    struct staged_file staged;
    struct location target = {0};
    int err = staged_file_load(&staged, path);
    if (is_absent_or_unsound(err)) {
        error_warn(-1);
        err = 0;
    } else if (!err && staged.identity == it->drain->ticket) {
        it->repair->repaired++;
        put_text(&it->drain->parts, path);
        err = fileset_locate(&it->repair->fileset, original(staged.file), &target);
        if (!err && it->copies)
            err = staged_file_deliver(&staged, target.home, it->drain);
    }
    location_free(&target);
    staged_file_free(&staged);
    return err;
}

/* Without its status nothing tells that all tasks have arrived, unless another has committed. */
static int check_committed(const struct drain *drain)
{
    struct summary first;
    int err = summarize(drain_home(drain), &first);
    return err || is_closed_with(&first, drain->ticket)
               ? err
               : fail_in(drain_home(drain), ESTALE,
                         "the status of its copy is gone, unreadable, or another writer's");
}

static int commit(struct drain *drain)
{
    struct drain_status status;
    int err = drain_status_read(drain_home(drain), true, &status);
    bool is_ours = !err && status.ticket == drain->ticket;
    if (is_ours && status.missing)
        return fail_in(drain_home(drain), EAGAIN,
                       "%" PRId64 " tasks have not arrived; if their writers had closed the "
                       "container, repair it from the other nodes' folders too",
                       status.missing);
    if (!err && !(err = is_ours ? drain_commit(drain) : check_committed(drain)))
        err = buffer_status(&drain->parts);
    for (struct reader rest = reader_of(&drain->parts); !err && rest.left;)
        err = path_remove(take_text(&rest));
    return err;
}

static int resume(struct repair *repair, const char *home, int64_t identity, struct drain *drain)
{
    struct summary first;
    char *prefix = NULL;
    int err = summarize(home, &first);
    bool committed = is_closed_with(&first, identity), dry_run = repair->words.repair.dry_run;
    if (!err && !committed && !(err = check_not_superseded(home)))
        err = summarize_pending(home, &first);
    if (!err &&
        !(err = drain_init(drain, &repair->fileset, identity, ROOT, (int)max64(1, first.files))) &&
        !(err = fileset_staged_prefix(&repair->fileset, repair->words.mode.stage, &prefix)))
        err = folder_visit_alike(prefix, resume_one,
                                 &(struct resumption){repair, drain, !committed && !dry_run});
    free(prefix);
    return err || dry_run ? err : commit(drain);
}

/* No lock is needed, so the repairs of several nodes can run at once. Beside a live writer they
 * would copy only what it has closed, and the same bytes as it does. */
int repair_staged(struct repair *repair, const char *home, bool *arrived)
{
    struct drain_status status;
    struct drain *drain;
    int err = drain_status_read(home, false, &status);
    *arrived = !status.ticket;
    if (err || *arrived || (err = ALLOCATE(drain, 1)))
        return err;
    err = resume(repair, home, status.ticket, drain);
    drain_free(drain);
    *arrived = !err && !repair->words.repair.dry_run;
    repair->repaired = (int)max64(repair->repaired, *arrived);
    return err;
}
