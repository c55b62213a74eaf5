/* Finishing a staged copy after a crash. Each node's local files are copied by a repair that can
 * see them, and the repair that brings the last of them commits. */
#include "survival/stage.h"

#include "container/names.h"
#include "container/store.h"
#include "survival/atomic.h"

struct resumption {
    const char *name;
    int64_t identity;
    bool dry_run;
    int *copied;
    struct buffer *paths; /* of the local files that belong to it */
};

static int resume_one(const char *path, const void *context)
{
    const struct resumption *resumption = context;
    size_t length = strlen(path);
    if (length < strlen(LOCAL) || strcmp(path + length - strlen(LOCAL), LOCAL) != 0)
        return 0;

    struct local local;
    struct team team = solo_team();
    char *target = NULL;
    int err = local_load(&local, path);
    if (is_absent_or_unsound(err)) {
        error_warn(-1);
        err = 0;
    } else if (!err && local.identity == resumption->identity) {
        ++*resumption->copied;
        put_text(resumption->paths, path);
        err = file_name(&team, resumption->name, ORIGINAL, local.file, &target);
        if (!err && !resumption->dry_run)
            err = receipts_deliver(&local, target, resumption->name);
    }
    free(target);
    local_free(&local);
    return err;
}

static int note_only(const char *path, const void *context)
{
    struct resumption resumption = *(const struct resumption *)context;
    resumption.dry_run = true;
    return resume_one(path, &resumption);
}

static int created_at(const char *name, const char *suffix, int64_t *created)
{
    char *path;
    struct part part = {0};
    struct index index = {0};
    int err = print_new(&path, "%s%s", name, suffix);
    if (!err)
        err = store_load(&part, path, &index, false);
    *created = index.created;
    part_free(&part);
    index_free(&index);
    free(path);
    if (!is_absent_or_unsound(err))
        return err;
    error_forget();
    return 0;
}

static int check_not_superseded(const char *name)
{
    int64_t present, staged;
    int err = first_error(created_at(name, "", &present), created_at(name, PENDING, &staged));
    if (!err && staged && present > staged)
        err = fail_in(name, ESTALE, "the staged container is older than the one that has the name");
    return err;
}

static int commit(const char *name, int64_t identity, bool committed)
{
    struct team team = solo_team();
    struct buffer names = {0};
    int files = 0;
    int err = atomic_count_files(name, !committed, &files);
    for (int file = 0; !err && file < files; file++) {
        char *path;
        if (!(err = file_name(&team, name, ORIGINAL, file, &path)))
            put_text(&names, path);
        free(path);
    }
    err = first_error(err, buffer_status(&names));
    if (!err)
        err = receipts_commit(&names, identity);
    buffer_free(&names);
    return err;
}

int stage_resume(const char *name, const char *directory, bool dry_run, int *copied, bool *arrived)
{
    struct receipts receipts;
    int err = receipts_read(name, true, &receipts);
    *arrived = !receipts.identity;
    if (err || *arrived)
        return err;

    char *alike;
    struct buffer paths = {0};
    struct resumption resumption = {name, receipts.identity, dry_run, copied, &paths};
    int64_t present = 0;
    err = print_new(&alike, "%s/%s.", directory, path_base(name));
    if (!err)
        err = identity_at(name, &present);
    bool committed = present == receipts.identity;
    if (!err && !committed)
        err = check_not_superseded(name);
    if (!err)
        err = path_visit_alike(alike, committed ? note_only : resume_one, &resumption);
    if (!err && !dry_run && !(err = receipts_read(name, true, &receipts)) && receipts.missing)
        err = fail_in(name, EAGAIN,
                      "%" PRId64 " tasks have not arrived; if their writers had closed the "
                      "container, repair it from the other nodes' directories too",
                      receipts.missing);
    if (!err && !dry_run && !(err = commit(name, resumption.identity, committed))) {
        *arrived = true;
        *copied = (int)max64(*copied, 1);
    }
    err = first_error(err, buffer_status(&paths));
    for (struct reader rest = {.next = paths.data, .left = paths.size};
         !err && *arrived && rest.left;)
        err = path_remove(take_text(&rest));
    buffer_free(&paths);
    free(alike);
    return err;
}
