/* The order of a repair's steps, and the two short ones. */
#include "repair/repair.h"

#include "fileset/list.h"
#include "fileset/replace.h"
#include "redundancy/redundancy.h"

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
    return findings->repair->words.repair.dry_run
               ? 0
               : complete_replacement(file->home, file->summary.stamp.identity);
}

/* The recovery of a reader that is alone, and reads nothing. */
static int rebuild(const struct repair *repair, enum scheme scheme, int *rebuilt)
{
    struct team team = solo_team();
    struct container reader;
    container_init(&reader, SERIAL, &team);
    reader.fileset = repair->fileset;
    reader.mode.buddy = reader.mode.parity = 1;
    reader.mode.group = DEFAULT_GROUP;
    reader.mode.recovery = repair->words.repair.dry_run ? ONLY_COUNT : THOROUGH;
    reader.redundancy = redundancy_of(scheme);
    int err = redundancy_recover(&reader, 0, NULL);
    *rebuilt = reader.rebuilt;
    return err;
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
    return err || (repair->words.repair.dry_run && rebuilt) ? err : repair_unclosed(repair);
}

int repair_container(struct repair *repair)
{
    struct location first;
    bool arrived = true;
    int err = fileset_locate(&repair->fileset, original(0), &first);
    if (!err && *repair->words.mode.stage)
        err = repair_staged(repair, first.home, &arrived);
    if (!err && arrived && !repair->words.repair.dry_run)
        err = lock_take_at(&repair->lock, first.home);
    if (!err && arrived)
        err = repair_under_name(repair);
    lock_release(&repair->lock);
    location_free(&first);
    return err;
}
