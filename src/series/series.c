/* The rules for restarting and for pruning. */
#include "series/series.h"

#include <stdio.h>

#include "mode/mode.h"

static int newest_first(const void *left, const void *right)
{
    const struct checkpoint *a = left, *b = right;
    return a->generation != b->generation ? compare64(b->generation, a->generation)
                                          : compare64(b->step, a->step);
}

static int list(struct series *series, int err, bool *any)
{
    const struct folder *folder = &series->folder;
    err = folder_list(&series->folder, series->team, err);
    *any = false;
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
static void clear_leftovers(struct series *series)
{
    struct folder *folder = &series->folder;
    for (struct checkpoint *it = folder->checkpoints; it < folder->checkpoints + folder->count;
         it++)
        if (it->has_leftovers && !it->is_staged && (it->has_lock || folder->is_shared))
            it->fate = REMOVE_LEFTOVERS;
    if (folder_remove(folder, series->team))
        series_warn(series);
}

int series_open(struct series *series, int err, const char *folder, const char *mode)
{
    bool same, any;
    series->quiet = mode_is_quiet(mode);
    if (!err && !(err = options_parse(&series->options, mode)))
        err = working_folder(&series->working_folder);
    err = team_compare(series->team, err, options_signature(&series->options), &same);
    if (!err && !same)
        err = refuse("the ranks have given different words for the series");
    if (!err)
        err = schedule_start(&series->schedule, &series->options);
    err =
        list(series,
             folder_open(&series->folder, series->team, err, series->working_folder, folder), &any);
    series->must_restore = any && series->options.restart != AFRESH;
    if (!err)
        clear_leftovers(series);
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
    folder_free(&series->folder);
    options_free(&series->options);
    free(series->working_folder);
    return schedule_stop(&series->schedule);
}

static int find_candidates(struct series *series)
{
    const struct folder *folder = &series->folder;
    const struct options *options = &series->options;
    int err = list(series, 0, &series->must_restore);
    if (!err)
        err = team_agree(series->team, ALLOCATE(series->candidates, folder->count));
    for (const struct checkpoint *it = folder->checkpoints;
         !err && it < folder->checkpoints + folder->count; it++)
        if (it->exists && (options->restart == FROM_NEWEST || it->step == options->restart_step))
            series->candidates[series->ncandidates++] = *it;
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
                    series->options.restart_step);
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
    int err = series->candidates || series->options.restart == AFRESH ? 0 : find_candidates(series);
    if (err || (!series->ncandidates && series->options.restart != FROM_STEP)) {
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
    if (series->tried == 1 && it->generation == series->generation)
        return;
    if (!series->passed_to || newest_first(&series->fell_back_to, it) < 0)
        series->fell_back_to = *it;
    series->passed_to = series->generation;
}

void series_passed_over(struct series *series, const char *reason)
{
    struct error *first = &series->first_failure;
    if (!first->code) {
        *first = (struct error){.code = -EIO, .cause = error_last_cause()};
        (void)snprintf(first->text, sizeof first->text, "%s", reason);
    }
    if (series->team->rank == ROOT && !series->quiet)
        warn(ROOT, NULL, "the restart passes over step %" PRId64 ": %s",
             series->candidates[series->tried - 1].step, reason);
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
    return err || same ? err : refuse("the ranks begin different steps");
}

static bool counts_as_kept(const struct series *series, const struct checkpoint *it)
{
    bool passed_over =
        newest_first(it, &series->fell_back_to) < 0 && it->generation <= series->passed_to;
    return it->is_closed && it->identity && (it->originals >= it->files || it->is_protected) &&
           !passed_over;
}

static void decide_fates(const struct series *series, struct folder *folder)
{
    const struct options *options = &series->options;
    int64_t kept = 0;
    sort(folder->checkpoints, folder->count, sizeof *folder->checkpoints, newest_first);
    for (struct checkpoint *it = folder->checkpoints; it < folder->checkpoints + folder->count;
         it++) {
        bool is_milestone = options->milestone && it->step % options->milestone == 0;
        if (it->exists && kept >= options->keep && !is_milestone && !it->must_stay)
            it->fate = REMOVE;
        else if (it->has_leftovers)
            it->fate = REMOVE_LEFTOVERS;
        kept += counts_as_kept(series, it);
    }
    sort(folder->checkpoints, folder->count, sizeof *folder->checkpoints, checkpoints_by_step);
}

void series_committed(struct series *series)
{
    forget_candidates(series);
    int err = list(series, 0, &(bool){false});
    if (!err) {
        decide_fates(series, &series->folder);
        err = folder_remove(&series->folder, series->team);
    }
    if (err) {
        error_append("; the checkpoint is committed, but older ones may be left");
        series_warn(series);
    }
}
