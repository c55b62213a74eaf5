/* Committing a checkpoint, and what follows from that: the record, setting aside and pruning. */
#include "series/series.h"

#include "commit/drain.h"
#include "series/retention.h"

/* Remembers what the close is about to commit. */
static int note_contents(struct series *series, const struct container *container)
{
    struct writing *writing = &series->writing;
    writing->container = (struct summary){.stamp = {container->overview.identity,
                                                    .scheme = container->redundancy->scheme,
                                                    .layers = container->layers},
                                          .files = container->overview.files};
    buffer_free(&writing->ids);
    for (int i = 0; i < container->nowned; i++)
        put(&writing->ids, &container->owned[i].id, sizeof(struct file_id));
    /* The room for this step among the job's own, which must not be lacking after the commit. */
    if (buffer_extend(&series->own, sizeof(int64_t)))
        series->own.size -= sizeof(int64_t);
    int err = first_error(buffer_status(&writing->ids), buffer_status(&series->own));
    series->own.failed = false;
    return err || !*container->mode.stage
               ? err
               : path_anchor(container->fileset.folder, container->fileset.name, &writing->staged);
}

static int check_not_empty(struct series *series, const struct container *container, int err)
{
    int64_t has_written = container->recorder ? container->recorder->has_written
                                              : contents_length(&container->current->contents) > 0;
    err = team_exchange(series->team, err, NULL, &has_written);
    return err || has_written
               ? err
               : fail(E_REJECTED,
                      "no rank has written anything, so the checkpoint is not committed; "
                      "write to the handle that sion_series_begin gives");
}

static void note_own(struct series *series, int64_t step)
{
    struct buffer *own = &series->own;
    if (series_has_written(series, step))
        return;
    put(own, &step, sizeof step);
    if (step < series->highest)
        sort(own->data, own->size / sizeof step, sizeof step, by_number64);
}

/* The commit comes first, so that the folder is never without a checkpoint. Until the higher steps
 * are gone a restart takes those, as if the commit had not been. */
static int go_below(struct series *series, int64_t step)
{
    int err = has_two_levels(series) && step < series->highest ? series_copy_now(series, step) : 0;
    series->must_leave = true;
    if (!err)
        err = series_leave(series, step, step - 1);
    if (err)
        error_append("; step %" PRId64 " is written, but a restart may not take it", step);
    return err;
}

/* A milestone is the first checkpoint at or after a multiple. Among steps that were once set aside,
 * the user may move an older one back in before it, and pruning would then remove the real
 * milestone. So there the record lists the step itself as one to keep. */
static int secure_milestone(struct series *series, int64_t step)
{
    struct run *run = &series->run;
    if (step > run->record.left || record_spares(&run->record, step, step - 1))
        return 0;
    series_collect_copies(series, 0); /* their thread reads the record */
    return run_store(run, series->team, record_spare(&run->record, only(step)));
}

static int note_commit(struct series *series)
{
    const struct writing *writing = &series->writing;
    struct folder *folder = first_level(series);
    struct run *run = &series->run;
    int64_t step = writing->step;
    const struct checkpoint *before = folder_find(folder, step);
    bool is_milestone =
        (before && before->is_milestone) ||
        record_spares(&run->record, step, step < series->previous ? -1 : series->previous);
    bool is_again = before || step == series->base;
    note_own(series, step);
    series->has_state = true;
    series->restart.is_under_way = false;
    series->words.series.restart = NEWEST;
    series->progress.newest = series->base = series->previous = step;
    /* A crash may follow at once, and sionrun does not see the nodes' disks. */
    if (series->launch.id && has_two_levels(series))
        lease_beat_now(&series->lease);
    series->newest_local = has_two_levels(series) ? step : -1;
    series->highest = max64(series->highest, step);

    int unlisted = folder_note(folder, series->team, step, &writing->container, &writing->ids);
    if (unlisted) {
        error_forget();
        unlisted = series_list(series);
    }
    if (step < series->highest || step <= series->job.began) {
        int err = go_below(series, step);
        if (err)
            return err;
    }
    /* Nothing can undo the commit any more, so what fails from here on is a warning. */
    if (is_milestone && !unlisted && secure_milestone(series, step))
        series_warn(series);
    int err = unlisted ? unlisted
              : has_two_levels(series)
                  ? series_committed_locally(series, step, is_milestone, is_again)
                  : prune(folder, series->team, series->words.series.keep, &run->record);
    if (!has_two_levels(series)) {
        bool is_first = run->record.newest < 0;
        run->record.newest = step;
        err = is_first ? run_store(run, series->team, err) : err;
    }
    if (err) {
        error_append("; the checkpoint is committed, but older ones may be left");
        series_warn(series);
    }
    return 0;
}

/* A failed close may leave files under the checkpoint's name. */
static void note_failure(struct series *series)
{
    struct error cause = error_take();
    free(series->writing.staged);
    series->writing.staged = NULL;
    if (!series->words.mode.atomic)
        note_own(series, series->writing.step);
    /* With two levels that would wait for the copies. The next job finds what is left. */
    if (!has_two_levels(series))
        (void)series_list(series);
    error_restore(&cause);
}

int series_commit(struct series *series, struct container *container, int err)
{
    if (!err && !(err = note_contents(series, container)))
        err = series_check_writer(series);
    if (!(err = team_agree(series->team, err)))
        err = series_leave_if_due(series);
    if ((err = series_close_container(series, container, err)))
        note_failure(series);
    else if (!series->writing.staged)
        err = note_commit(series);
    series->has_failed = err;
    return err;
}

int series_end_writing(struct series *series, int err)
{
    struct container *container = series->current;
    err = container_end_exports(container, series_withdraw_current(series, err));
    err = check_not_empty(series, container, err);
    /* A commit below other steps may open checkpoints, and so call the program's lock. */
    if (!err && series->words.series.background && series->writing.step >= series->highest) {
        series_commit_later(series, container);
        return 0;
    }
    err = series_commit(series, container, recorder_detach(container, err));
    container_free(container);
    return err;
}

int series_await_staged(struct series *series)
{
    struct writing *writing = &series->writing;
    if (!writing->staged)
        return 0;
    int err = team_agree(series->team, drain_wait(writing->staged));
    free(writing->staged);
    writing->staged = NULL;
    return err ? err : note_commit(series);
}
