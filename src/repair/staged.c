/* Finishing a drain after a crash. Each node's staged files are copied by a repair that can see
 * them, and the repair that brings the last of them commits. */
#include "repair/repair.h"

#include "commit/drain_status.h"

struct resumption {
    struct repair *repair;
    const char *home;
    int64_t identity;
    bool copies;
    struct buffer paths; /* of the staged files that belong to the container */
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
    } else if (!err && staged.identity == it->identity) {
        it->repair->repaired++;
        put_text(&it->paths, path);
        err = fileset_locate(&it->repair->fileset, original(staged.file), &target);
        if (!err && it->copies)
            err = drain_file(&staged, target.home, it->home);
    }
    location_free(&target);
    staged_file_free(&staged);
    return err;
}

static int commit(const struct resumption *it, bool committed)
{
    const struct fileset *set = &it->repair->fileset;
    struct drain_status status;
    struct summary first;
    struct buffer homes = {0};
    int err = drain_status_read(it->home, true, &status);
    if (!err && status.missing)
        return fail_in(it->home, EAGAIN,
                       "%" PRId64 " tasks have not arrived; if their writers had closed the "
                       "container, repair it from the other nodes' folders too",
                       status.missing);
    if (!err)
        err = (committed ? summarize : summarize_pending)(it->home, &first);
    for (int file = 0; !err && file < max64(1, first.files); file++) {
        struct location location;
        if (!(err = fileset_locate(set, original(file), &location)))
            put_text(&homes, location.home);
        location_free(&location);
    }
    if (!err && !(err = buffer_status(&homes)))
        err = drain_commit(set, &homes, it->identity);
    buffer_free(&homes);
    return err;
}

static int resume(struct resumption *it, bool *arrived)
{
    struct repair *repair = it->repair;
    struct summary present;
    char *prefix = NULL;
    int err = summarize(it->home, &present);
    bool committed = is_closed_with(&present, it->identity);
    it->copies = !committed && !repair->words.repair.dry_run;
    if (!err && !committed)
        err = check_not_superseded(it->home);
    if (!err && !(err = fileset_staged_prefix(&repair->fileset, repair->words.mode.stage, &prefix)))
        err = path_visit_alike(prefix, resume_one, it);
    free(prefix);
    if (err || repair->words.repair.dry_run || (err = commit(it, committed)))
        return err;
    *arrived = true;
    repair->repaired = (int)max64(repair->repaired, 1);
    err = buffer_status(&it->paths);
    for (struct reader rest = reader_of(&it->paths); !err && rest.left;)
        err = path_remove(take_text(&rest));
    return err;
}

/* No lock is needed, so the repairs of several nodes can run at once. Beside a live writer they
 * would copy only what it has closed, and the same bytes as it does. */
int repair_staged(struct repair *repair, const char *home, bool *arrived)
{
    struct drain_status status;
    int err = drain_status_read(home, false, &status);
    *arrived = !status.identity;
    if (err || *arrived)
        return err;
    struct resumption resumption = {repair, home, status.identity, false, {0}};
    err = resume(&resumption, arrived);
    buffer_free(&resumption.paths);
    return err;
}
