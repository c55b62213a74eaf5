/* The order of a repair's steps, and the two short ones. */
#include "repair/repair.h"

#include "fileset/list.h"

#include "fileset/replace.h"

struct findings {
    struct repair *repair;
    bool has_unclosed;
    enum scheme scheme;
};

static int finish_rename(const struct listed_file *file, void *context)
{
    struct findings *findings = context;
    findings->has_unclosed |= !file->id.scheme && file->summary.is_open;
    findings->scheme = file->id.scheme;
    if (!file->pending)
        return 0;
    findings->repair->repaired++;
    return findings->repair->dry_run
               ? 0
               : complete_replacement(file->home, file->summary.stamp.identity);
}

static int stop(struct container *container, void *unused)
{
    (void)container, (void)unused;
    return fail(E_REJECTED, "the open has done its work");
}

/* Opening with redundancy is what rebuilds. */
static int rebuild(struct repair *repair, enum scheme scheme, int *rebuilt)
{
    char mode[32];
    struct team team = solo_team();
    (void)snprintf(mode, sizeof mode, "r,%s", word_name(scheme_word(scheme)));
    struct request request = {.kind = SERIAL,
                              .name = repair->fileset.name,
                              .mode = mode,
                              .choose_policies = repair->choose_policies,
                              .prepare = stop,
                              .rebuilt = rebuilt,
                              .recovery = repair->dry_run ? ONLY_COUNT : THOROUGH};
    (void)container_open(&team, &request, 0, &(bool){false});
    int err = error_pending()->code;
    if (err != -E_REJECTED)
        return err;
    error_forget();
    return 0;
}

static int repair_under_name(struct repair *repair)
{
    struct findings findings = {repair, false, NO_REDUNDANCY};
    int rebuilt = 0, err = fileset_list(&repair->fileset, finish_rename, &findings);
    /* What is wrong with the name is told best by the step that examines the files. */
    if (err == -ENOENT || err == -EINVAL) {
        error_forget();
        err = 0;
    }
    /* The redundancy files beside an unclosed original are those of an earlier container. */
    if (!err && findings.scheme && !findings.has_unclosed)
        err = rebuild(repair, findings.scheme, &rebuilt);
    repair->repaired += rebuilt;
    return err || (repair->dry_run && rebuilt) ? err : repair_unclosed(repair);
}

int repair_container(struct repair *repair)
{
    struct location first;
    bool arrived = true;
    int err = fileset_locate(&repair->fileset, original(0), &first);
    if (!err && *repair->stage)
        err = repair_staged(repair, first.home, &arrived);
    if (!err && arrived && !repair->dry_run)
        err = lock_take_at(&repair->lock, first.home);
    if (!err && arrived)
        err = repair_under_name(repair);
    lock_release(&repair->lock);
    location_free(&first);
    return err;
}
