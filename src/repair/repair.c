/* The order of a repair's steps, and the two short ones. */
#include "repair/repair.h"

#include "fileset/list.h"
#include "os/mounts.h"
#include "redundancy/redundancy.h"

/* Sets *scheme to that by which lost files can be made again. The redundancy files beside an
 * unclosed original are those of an earlier container. */
static int finish_renames(struct repair *repair, enum scheme *scheme)
{
    struct listing listing;
    /* What is wrong with the name is told best by the step that examines the files. */
    int err = unless(E_DAMAGED, unless(EINVAL, listing_find(&listing, &repair->fileset, true)));
    *scheme = listing.count ? listing.container.stamp.scheme : NO_REDUNDANCY;
    for (size_t i = 0; i < listing.count; i++)
        if (!listing.files[i].id.scheme && listing.files[i].summary.is_open)
            *scheme = NO_REDUNDANCY;
    if (!err)
        err = listing_finish_commit(&listing, repair->words.repair.dry_run, &repair->repaired);
    listing_free(&listing);
    return err;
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
    enum scheme scheme;
    int rebuilt = 0, err = finish_renames(repair, &scheme);
    if (!err && scheme)
        err = rebuild(repair, scheme, &rebuilt);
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

/* Nobody has vouched for the writer's death, so this asks for more than a repair by hand does. */
static bool is_writer_proven_dead(struct repair *repair, const char *home)
{
    return !lock_take_at(&repair->lock, home) && repair->lock.held && locks_reach_all_nodes(home);
}

bool repair_for_append(const struct container *appender)
{
    /* A router may be asked only once for each file. */
    if (appender->fileset.router)
        return false;
    struct error cause = error_take();
    struct repair repair = {.fileset = appender->fileset, .is_unasked = true};
    struct location first;
    bool is_closed = !fileset_locate(&repair.fileset, original(0), &first) &&
                     is_writer_proven_dead(&repair, first.home) && !repair_unclosed(&repair);
    if (is_closed && repair.repaired && !appender->mode.quiet)
        warn(appender->team->rank, repair.fileset.name,
             "its last writer did not close it; appending after what that one had flushed");
    lock_release(&repair.lock);
    location_free(&first);
    error_restore(&cause);
    return is_closed;
}
