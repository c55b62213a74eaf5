/* Which local checkpoints are copied to the series' folder, and when they may go. */
#include "series/series.h"

#include "fileset/list.h"
#include "series/retention.h"
#include "series/verdict.h"

/* In the root's thread. */
static void note_arrival(void *context, int64_t step, const struct summary *container)
{
    struct series *series = context;
    struct run *run = &series->run;
    struct team alone = solo_team();
    struct buffer ids = {0};
    for (int number = 0; number < container->files; number++) {
        struct file_id id = original(number);
        put(&ids, &id, sizeof id);
    }
    int err = folder_note(&run->folder, &alone, step, container, &ids);
    if (!err && series->copies_prune)
        err = prune(&run->folder, &alone, series->words.series.keep, &run->record);
    reclaim_wait(&run->folder.reclaim); /* the next copy may need the room */
    if (err && !series->quiet)
        error_warn(ROOT);
    error_forget();
    buffer_free(&ids);
}

void series_init_copies(struct series *series)
{
    series->copies = (struct copy_queue){series->run.folder.path, NULL, series->words.mode.striping,
                                         note_arrival, .context = series};
}

void series_mark_milestones(struct series *series)
{
    const struct folder *local = &series->local.folder;
    for (size_t i = 0; i < local->count; i++) {
        struct checkpoint *it = &local->checkpoints[i];
        int64_t previous =
            max64(i ? it[-1].step : -1, folder_highest(&series->run.folder, it->step - 1));
        it->is_milestone = record_spares(&series->run.record, it->step, previous);
    }
}

/* Whether the container `found` in the series' folder counts as the copy of the `local` one. With
 * another identity it still does, as the user may have put it there or compacted the copy. It does
 * not if it may date from before the step was written again. */
static bool stands_for(const struct series *series, int64_t step, const struct stamp *found,
                       const struct stamp *local)
{
    return !local->identity || found->identity == local->identity ||
           (!series_has_written(series, step) &&
            (found->generation > local->generation ||
             has_ended_well(record_last_counting(&series->run.record, series->job.id))));
}

/* At the root. A file in an archive is not fetched for this. */
static bool has_whole_copy(const struct series *series, int64_t step, const struct stamp *local)
{
    struct fileset set = {.folder = ""};
    struct listing listing = {0};
    bool whole = !checkpoint_name(series->run.folder.path, step, &set.name);
    if (whole && !path_is_archived(set.name)) {
        whole = !listing_find(&listing, &set, false) && listing.count &&
                stands_for(series, step, &listing.container.stamp, local);
        for (size_t i = 0; whole && i < listing.count; i++) {
            const struct listed_file *it = &listing.files[i];
            whole = it->is_present && !it->summary.is_open && !it->summary.is_cut;
        }
    }
    error_forget();
    listing_free(&listing);
    free(set.name);
    return whole;
}

static int check_copy(struct series *series, struct checkpoint *it)
{
    struct stamp local;
    int err = find_stamp(&series->local.folder, series->team, it->step, &local);
    int64_t whole = !err && series->team->rank == ROOT && has_whole_copy(series, it->step, &local);
    err = team_exchange(series->team, err, NULL, &whole);
    it->lacks_copy = !whole;
    return err;
}

/* The record must know of the first copy, so that a folder that loses it is not taken for new. */
static int note_copied(struct series *series, int64_t step)
{
    struct record *record = &series->run.record;
    struct checkpoint *local = folder_find(&series->local.folder, step);
    bool is_first = record->newest < 0;
    record->newest = max64(record->newest, step);
    if (local)
        local->lacks_copy = false;
    return is_first ? run_store(&series->run, series->team, 0) : 0;
}

/* Stops at a copy that has failed. */
static int collect(struct series *series, int most)
{
    int err = 0;
    for (int64_t step = 0; !err && step >= 0;)
        if (!(err = queue_collect(&series->copies, series->team, most, &step)) && step >= 0 &&
            note_copied(series, step))
            series_warn(series);
    return err;
}

void series_collect_copies(struct series *series, int most)
{
    while (collect(series, most))
        series_warn(series);
}

static int queue_copy(struct series *series, int64_t step)
{
    const struct folder *local = &series->local.folder;
    struct buffer originals = {0};
    for_each_file_in (file, local, only(step))
        if (!file->parsed.id.scheme && (is_committed(file) || file->parsed.kind == PENDING_LATER)) {
            put_formatted(&originals, "%s/", local->path);
            put_text(&originals, file->name);
        }
    if (!series->copies.count) {
        series->copies.permit = series->run.folder.permit;
        /* Steps that a restart has passed over may look usable, and must not count towards keep. */
        series->copies_prune = series->highest <= series->base;
    }
    int err = queue_add(&series->copies, series->team, 0, step, &originals);
    buffer_free(&originals);
    return err;
}

static int prune_local(struct series *series)
{
    struct folder *local = &series->local.folder;
    size_t end;
    bool has_any = false;
    int err = find_superseded(local, series->team, series->words.series.keep, &end);
    for (struct checkpoint *it = local->checkpoints; !err && it < local->checkpoints + end; it++) {
        bool is_queued = queue_has(&series->copies, it->step);
        if (it->is_milestone && !it->lacks_copy && !is_queued)
            err = check_copy(series, it);
        it->is_superseded = !is_queued && !(it->is_milestone && it->lacks_copy);
        has_any |= it->is_superseded;
    }
    return has_any ? first_error(err, folder_prune(local, series->team, 0)) : err;
}

void series_make_room(struct series *series, int64_t step)
{
    int queued = series->copies.count;
    series_collect_copies(series, step <= series->highest ? 0 : MOST_QUEUED);
    /* What was kept only for its copy must go now: on a full disk no commit would come. */
    if (series->copies.count < queued && !series->must_leave && prune_local(series))
        series_warn(series);
}

static int copy_and_wait(struct series *series, int64_t step)
{
    int err = queue_copy(series, step);
    return err ? err : collect(series, 0);
}

int series_copy_now(struct series *series, int64_t step)
{
    struct checkpoint *it = folder_find(&series->local.folder, step);
    if (!it)
        return fail(ENOENT, "step %" PRId64 " has gone from the local folder", step);
    series_collect_copies(series, 0);
    int err = check_copy(series, it);
    if (err || !it->lacks_copy)
        return err;
    bool is_protected = it->is_protected;
    if (!(err = copy_and_wait(series, step)) || !is_protected)
        return err;
    /* The members may have failed for different reasons. */
    struct error failure;
    enum verdict verdict = find_verdict(series->team, &failure);
    if (verdict != MISSING && verdict != DAMAGED)
        return error_adopt(&failure);
    if (!(err = series_mend(series, &series->local.folder, step)))
        return copy_and_wait(series, step);
    error_append("; step %" PRId64 " was not copied, and is only on the nodes' own disks", step);
    return err;
}

int series_committed_locally(struct series *series, int64_t step, bool is_milestone, bool is_again)
{
    struct checkpoint *it = folder_find(&series->local.folder, step);
    series_collect_copies(series, INT_MAX);
    bool is_due = ++series->commits % series->words.series.drain == 0;
    if (it)
        *it = (struct checkpoint){step, it->is_protected, .is_milestone = is_milestone,
                                  .lacks_copy = true};
    /* A step that is written again may have a copy, which must not outlast what it was made from.
     */
    if ((is_due || is_milestone || is_again) && queue_copy(series, step))
        series_warn(series);
    return prune_local(series);
}

/* Sets *lacks to whether the newest checkpoint or a milestone has no whole copy. */
static int check_copies(struct series *series, bool *lacks)
{
    const struct folder *local = &series->local.folder;
    int err = 0;
    for (struct checkpoint *it = local->checkpoints; !err && it < local->checkpoints + local->count;
         it++)
        if (it->step == series->newest_local ||
            (it->is_milestone && it->step < series->newest_local)) {
            err = check_copy(series, it);
            *lacks |= it->lacks_copy;
        }
    return err;
}

void series_copy_missed(struct series *series, struct range steps, int64_t newest)
{
    struct folder *local = &series->local.folder;
    for (struct checkpoint *it = folder_at_most(local, steps.high); it && it->step >= steps.low;) {
        int64_t step = it->step, usable = 0;
        if ((it->is_milestone || step == newest) &&
            (count_usable(local, series->team, it, 1, &usable) ||
             (usable && series_copy_now(series, step))))
            series_warn(series);
        it = folder_at_most(local, step - 1);
    }
}

int series_finish_copies(struct series *series)
{
    bool lacks = series->has_taken;
    series_collect_copies(series, 0);
    if (series->newest_local < 0)
        return 0;
    int err = lacks ? 0 : check_copies(series, &lacks);
    if (err || !lacks)
        return err;
    /* If another job has the run, the copies are its affair. */
    if ((err = series_take(series)))
        return unless(EBUSY, err);
    if (!(err = series_copy_now(series, series->newest_local)))
        series_copy_missed(series, (struct range){0, series->newest_local - 1}, -1);
    if (!err && series->commits && !series->must_leave && prune_local(series))
        series_warn(series);
    return err;
}
