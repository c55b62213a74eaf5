/* The rules for restarting and for pruning. */
#include "series/series.h"

#include <stdio.h>

#include "mode/site.h"

static int list(struct series *series, struct folder *folder, int err, bool *any)
{
    err = folder_list(folder, series->team, err);
    for (size_t i = 0; i < folder->count; i++) {
        series->generation = max64(series->generation, folder->checkpoints[i].generation);
        *any |= folder->checkpoints[i].exists;
    }
    return err;
}

void series_warn(const struct series *series)
{
    if (series->team->rank == ROOT && !series->quiet)
        error_warn(ROOT);
    error_forget();
}

/* Without the file that its writer would lock, a leftover on a node's own disk may be that of a job
 * on other nodes. And a repair can complete a staged checkpoint. Both wait for the next commit. */
static void clear_leftovers(struct series *series, struct folder *folder)
{
    for (struct checkpoint *it = folder->checkpoints; it < folder->checkpoints + folder->count;
         it++)
        if (it->has_leftovers && !it->is_staged && (it->has_lock || folder->is_shared))
            it->fate = REMOVE_LEFTOVERS;
    if (folder_remove(folder, series->team))
        series_warn(series);
}

static int resolve_words(struct series *series, int err, const char *folder, const char *text)
{
    char *site, *name = NULL;
    series->quiet = mode_is_quiet(text) || mode_is_quiet(getenv("SION_OPTIONS"));
    if (!err)
        err = checkpoint_name(folder ? folder : "", 0, &name);
    err = site_words(series->team, err, name, &site);
    if (!err)
        err = words_resolve(&series->words, site, text,
                            (struct circumstances){ANY_RANKS, .in_series = true});
    series->reading = series->words.mode;
    if (!err)
        err = words_resolve(&series->words, site, text,
                            (struct circumstances){PARALLEL, .any_size = true, .in_series = true});
    series->quiet = err ? series->quiet : series->words.mode.quiet;
    free(site);
    free(name);
    return err;
}

int series_open(struct series *series, int err, const char *folder, const char *mode)
{
    bool same, any = false;
    err = resolve_words(series, err, folder, mode);
    if (!err)
        err = working_folder(&series->working_folder);
    if (!err)
        err = schedule_start(&series->schedule, &series->words.series);
    err = team_compare(series->team, err, words_signature(&series->words), &same);
    if (!err && !same)
        err = refuse("the ranks have given different words for the series");
    series->retention = (struct retention){series->words.series.keep,
                                           series->words.series.milestone, .passed_to = 0};
    series->local.quiet = series->quiet;
    series->newest_local = -1;

    err = folder_open(&series->folder, series->team, err, series->working_folder, folder);
    if (has_two_levels(series))
        folder_share(&series->folder, series->team);
    err = list(series, &series->folder, err, &any);
    if (!err && has_two_levels(series)) {
        err = local_open(&series->local, series->team, &series->words, series->working_folder,
                         &series->folder);
        if (!(err = list(series, &series->local.folder, err, &any)))
            clear_leftovers(series, &series->local.folder);
    }
    series->must_restore = any && series->words.series.restart != AFRESH;
    if (!err)
        clear_leftovers(series, &series->folder);
    return err;
}

static void forget_candidates(struct series *series)
{
    free(series->candidates);
    series->candidates = NULL;
    series->ncandidates = series->tried = 0;
    series->first_failure.code = 0;
}

int series_clear(struct series *series)
{
    forget_candidates(series);
    local_free(&series->local);
    folder_free(&series->folder);
    free(series->working_folder);
    return schedule_stop(&series->schedule);
}

static void add_candidates(struct series *series, const struct folder *folder)
{
    int64_t restart = series->words.series.restart;
    for (const struct checkpoint *it = folder->checkpoints;
         it < folder->checkpoints + folder->count; it++)
        if (it->exists && (restart < 0 || it->step == restart))
            series->candidates[series->ncandidates++] = *it;
}

static int find_candidates(struct series *series)
{
    series->must_restore = false;
    int err = list(series, &series->folder, 0, &series->must_restore);
    if (has_two_levels(series))
        err = list(series, &series->local.folder, err, &series->must_restore);
    if (!err)
        err = team_agree(series->team, ALLOCATE(series->candidates,
                                                series->folder.count + series->local.folder.count));
    if (!err) {
        add_candidates(series, &series->folder);
        add_candidates(series, &series->local.folder);
    }
    sort(series->candidates, series->ncandidates, sizeof *series->candidates, newest_first);
    if (err) {
        forget_candidates(series);
        series->must_restore = true; /* for all that is known */
    }
    return err;
}

static int none_is_left(const struct series *series)
{
    const struct error *first = &series->first_failure;
    if (!series->ncandidates)
        return fail(ENOENT, "there is no checkpoint of step %" PRId64,
                    series->words.series.restart);
    if (!first->code)
        return fail(ENOENT, "there is no older checkpoint");
    return with_cause(first->cause,
                      fail(EIO,
                           "no usable checkpoint is left of %zu; the newest failed with: %.1000s",
                           series->ncandidates, first->text));
}

int series_next(struct series *series, const struct checkpoint **next)
{
    *next = NULL;
    int err =
        series->candidates || series->words.series.restart == AFRESH ? 0 : find_candidates(series);
    if (err || (!series->ncandidates && series->words.series.restart < 0)) {
        forget_candidates(series);
        return err;
    }
    if (series->tried == series->ncandidates)
        return none_is_left(series);
    *next = &series->candidates[series->tried++];
    return 0;
}

/* All that is newer has been passed over, whether it was tried or not. */
void series_restored(struct series *series)
{
    const struct checkpoint *it = &series->candidates[series->tried - 1];
    series->must_restore = false;
    series->newest_local = it->is_local ? it->step : -1;
    if (series->tried == 1 && it->generation == series->generation)
        return;
    struct retention *retention = &series->retention;
    if (!retention->passed_to || newest_first(&retention->fell_back_to, it) < 0)
        retention->fell_back_to = *it;
    retention->passed_to = series->generation;
}

void series_passed_over(struct series *series, const char *reason)
{
    const struct checkpoint *it = &series->candidates[series->tried - 1];
    struct error *first = &series->first_failure;
    if (!first->code) {
        *first = (struct error){.code = -EIO, .cause = error_last_cause()};
        (void)snprintf(first->text, sizeof first->text, "%s", reason);
    }
    if (series->team->rank == ROOT && !series->quiet)
        warn(ROOT, NULL, "the restart passes over step %" PRId64 ": %s", it->step, reason);
    /* What the program has rejected, it would reject in the copy too. */
    int64_t has_other_cause = error_last_cause() != SION_CAUSE_REJECTED;
    if (it->is_local && series->tried < series->ncandidates && it[1].identity == it->identity &&
        it[1].step == it->step && !team_exchange(series->team, 0, NULL, &has_other_cause))
        series->tried += !has_other_cause;
    error_forget();
}

static void collect_copies(struct series *series, int most)
{
    while (local_collect(&series->local, series->team, most))
        series_warn(series);
}

static int list_local(struct series *series)
{
    return list(series, &series->local.folder, 0, &(bool){false});
}

int series_begin(struct series *series, int err, int64_t step)
{
    bool same;
    if (!err && step < 0)
        err = refuse("the step is %" PRId64 ", but steps count from 0", step);
    if (!err && series->must_restore)
        err = refuse("the folder holds checkpoints, and none has been restored; to start afresh, "
                     "say restart=no");
    err = team_compare(series->team, err, max64(step, 0), &same);
    if (err || !same)
        return err ? err : refuse("the ranks begin different steps");

    int queued = series->local.copies.count;
    collect_copies(series, queue_has(&series->local.copies, step) ? 0 : MOST_QUEUED);
    /* What was kept only for its copy must go now: on a full disk no commit would come. */
    if (series->local.copies.count < queued &&
        (list_local(series) || local_prune(&series->local, series->team, &series->retention)))
        series_warn(series);
    return 0;
}

static int copy_newest(struct series *series)
{
    const struct checkpoint *newest = folder_find(&series->local.folder, series->newest_local);
    if (!newest)
        return fail(ENOENT, "step %" PRId64 " has gone from the local folder",
                    series->newest_local);
    return local_is_copied(&series->local, newest->identity)
               ? 0
               : local_copy(&series->local, series->team, newest, &series->retention);
}

static int committed_locally(struct series *series, int64_t step)
{
    series->newest_local = step;
    collect_copies(series, INT_MAX);
    bool drains = ++series->commits % max64(series->words.series.drain, 1) == 0 ||
                  is_milestone(&series->retention, step);
    int err = list_local(series);
    if (!err && drains && copy_newest(series))
        series_warn(series);
    return err ? err : local_prune(&series->local, series->team, &series->retention);
}

static void warn_unless_pruned(const struct series *series, int err)
{
    if (err) {
        error_append("; the checkpoint is committed, but older ones may be left");
        series_warn(series);
    }
}

void series_committed(struct series *series, int64_t step)
{
    forget_candidates(series);
    int err = has_two_levels(series) ? committed_locally(series, step)
                                     : list(series, &series->folder, 0, &(bool){false});
    if (!err && !has_two_levels(series))
        err = prune(&series->retention, &series->folder, series->team);
    warn_unless_pruned(series, err);
}

/* Those whose copy has failed, or was cut short with an earlier job. */
static void copy_missed_milestones(struct series *series)
{
    struct local *local = &series->local;
    for (size_t i = 0; i < local->folder.count; i++) {
        const struct checkpoint *it = &local->folder.checkpoints[i];
        const struct checkpoint *shared = folder_find(&series->folder, it->step);
        if (!is_milestone(&series->retention, it->step) || it->step == series->newest_local ||
            !looks_whole(it) || local_is_copied(local, it->identity) ||
            (shared && shared->generation > it->generation))
            continue;
        if (local_copy(local, series->team, it, &series->retention))
            series_warn(series);
        collect_copies(series, 0);
    }
}

int series_finish(struct series *series)
{
    collect_copies(series, 0);
    if (series->newest_local < 0)
        return 0;
    int err = list_local(series);
    if (!err && !(err = copy_newest(series)))
        err = local_collect(&series->local, series->team, 0);
    if (!err)
        copy_missed_milestones(series);
    if (!err && series->commits)
        warn_unless_pruned(series, local_prune(&series->local, series->team, &series->retention));
    return err;
}
