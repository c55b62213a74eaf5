/* Taking the run. The root takes its own disk in the first sion_series_due, where no member may
 * wait for another; that keeps other jobs out. All members do the rest in the first begin. */
#include "series/series.h"

#include "fileset/replace.h"
#include "os/folders.h"
#include "os/thread.h"
#include "series/retention.h"

static int check_no_newcomer(const struct series *series, struct record *own)
{
    return run_check_unchanged(&series->run, series->last_at_open, own);
}

static int check_not_overtaken(const struct series *series, int64_t highest)
{
    if (highest <= series->highest_seen)
        return 0;
    return fail(EBUSY,
                "step %" PRId64 " has been added to the run since this job's restart" START_AGAIN,
                highest);
}

/* At a caretaker. Leaves the disk's record in `own`, as the job before has left it. */
static int take_disk(struct series *series, struct record *own)
{
    struct run *run = &series->run;
    struct folder *folder = &run->folder;
    struct bid bid = {series->job.id, series->words.series.lease, run_ended_job(run),
                      series->quiet,  series->launch.id,          .progress = &series->progress};
    bool has_removed = false;
    int err = folder_fence(folder, bid.job);
    if (!err && !(err = folder_provide(folder->path)) && !(err = check_no_newcomer(series, own)) &&
        !series->is_listed)
        err = folder_scan(folder);
    if (!err && !(err = lease_take(&series->lease, folder, &bid)) &&
        !(err = check_no_newcomer(series, own)))
        err = folder_prevent_commits(folder, series->lease.has_replaced, &has_removed);
    if (err == -ENOSPC || err == -EDQUOT)
        error_append("; make room, as in " SET_ASIDE
                     "/ or by removing the leftovers step-*" PENDING);
    /* The job before may have committed a file just before it would have been removed. */
    if (!err && has_removed)
        err = folder_scan(folder);
    return err ? err
               : check_not_overtaken(
                     series, folder_highest_on_disk(folder, folder->horizon, run->record.aside));
}

/* The error that led here is the one to report. */
static void withdraw(struct series *series)
{
    struct error cause = error_take();
    (void)lease_release(&series->lease, &series->run.folder);
    error_restore(&cause);
}

static int enter_job(struct series *series)
{
    const struct series_words *words = &series->words.series;
    struct record *record = &series->run.record;
    int err = record_put_job(record, &series->job);
    if (!err && series->local_names.size) {
        record->local_names.size = 0;
        put(&record->local_names, series->local_names.data, series->local_names.size);
        err = first_error(buffer_status(&series->local_names), buffer_status(&record->local_names));
    }
    if (!err && words->restart >= 0)
        err = record_spare(record, only(words->restart));
    /* Nothing tells since when an adopted folder has had its milestones. */
    return err ? err
               : record_keep_milestones(
                     record, words->milestone,
                     series->run.is_adopted && series->highest >= 0 ? 0 : series->previous);
}

/* Whether the root may write the record without the other members. It may not if another disk has a
 * newer record or another run's, or if checkpoints without a record must be adopted first. */
static bool can_store_alone(const struct series *series, const struct record *own)
{
    const struct run *run = &series->run;
    return own->run
               ? !run->is_mixed && own->revision >= run->record.revision
               : run->is_adopted && series->is_listed && series->highest < 0 && !run->record.claim;
}

int series_take_alone(struct series *series)
{
    struct run *run = &series->run;
    struct record own = NO_RECORD;
    if (series->lease.is_held || series->has_taken)
        return 0;
    series->job.at = read_clock(CLOCK_REALTIME) / SECOND;
    int err = take_disk(series, &own);
    if (!err && can_store_alone(series, &own)) {
        if (own.run) {
            record_free(&run->record);
            run->record = own;
            own = NO_RECORD;
        }
        run->record.revision++;
        if (!(err = enter_job(series)))
            err = run_store_own(run);
    }
    record_free(&own);
    if (err)
        withdraw(series);
    return err;
}

static int take_disks(struct series *series)
{
    struct folder *folder = &series->run.folder;
    struct record own = NO_RECORD;
    int err = 0;
    if (!folder->knows_disks) {
        err = folder_provide_all(folder, series->team);
        err = folder_find_disks(folder, series->team, err, series->machine, MUST_PROBE);
        series->is_listed = false;
    }
    if (!err)
        err = series_check_shared(series);
    if (!err && has_two_levels(series) && !series->local.folder.knows_disks)
        err =
            local_find_disks(&series->local, series->team, series->working_folder, series->machine);
    if (!err)
        err = series->lease.is_held  ? check_permit(folder->permit)
              : folder->is_caretaker ? take_disk(series, &own)
                                     : folder_fence(folder, series->job.id);
    record_free(&own);
    series->job.at = series->team->rank == ROOT ? read_clock(CLOCK_REALTIME) / SECOND : 0;
    return team_exchange(series->team, err, NULL, &series->job.at);
}

/* The steps of which the record may not tell whether they are milestones: all at an adoption, and
 * else those that the user may have moved back from set-aside/. */
static struct range find_unknown(const struct series *series)
{
    const struct run *run = &series->run;
    if (!run->is_adopted)
        return (struct range){min64(run->record.newest, NEVER - 1) + 1, run->record.left};
    return series->words.series.milestone && !run->is_damaged ? NO_STEPS : ALL_STEPS;
}

/* Keeps those of them for good that the next pruning would remove. */
static int spare_unknown(struct series *series)
{
    const struct folder *folder = &series->run.folder;
    struct record *record = &series->run.record;
    struct range unknown = find_unknown(series), steps = {NEVER, -1};
    for (int64_t i = 0; i < (int64_t)folder->count - series->words.series.keep; i++) {
        const struct checkpoint *it = &folder->checkpoints[i];
        if (is_within(unknown, it->step) && !record_spares(record, it->step, i ? it[-1].step : -1))
            steps = (struct range){min64(steps.low, it->step), it->step};
    }
    if (steps.high < 0 || series->words.series.restart == AFRESH)
        return 0;
    if (series_speaks(series))
        warn(
            ROOT, folder->name,
            "no record tells whether there are milestones at %s, so those checkpoints are kept for "
            "good; sionrm removes the ones that you do not need",
            range_in_words(steps).text);
    return record_spare(record, steps);
}

static int take_over(struct series *series)
{
    struct run *run = &series->run;
    struct team *team = series->team;
    int64_t keep = series->words.series.keep;
    int err = check_not_overtaken(series, series->highest);
    if (!err && has_two_levels(series))
        err = local_clear(&series->local, team, run);
    if (!err && folder_settle(&run->folder, team))
        series_warn(series);
    if (!err && !(err = enter_job(series)))
        err = spare_unknown(series);
    if (run->folder.count)
        run->record.newest = folder_highest(&run->folder, NEVER);
    if (!(err = team_agree(team, err)))
        err = series_set_aside(series);
    if (!err && has_two_levels(series))
        err = local_take(&series->local, team, series->job.id);
    if (!err && has_two_levels(series))
        err = prepare_pruning(&series->local.folder, team, keep);
    series_mark_milestones(series);
    if (!err)
        err = prepare_pruning(&run->folder, team, keep);
    series->generation =
        max64(series->generation, max64(run->folder.generation, series->local.folder.generation));
    return err;
}

int series_take(struct series *series)
{
    if (series->has_taken)
        return 0;
    int err = take_disks(series);
    if (!err && !(err = series_list(series)))
        err = take_over(series);
    if (err)
        withdraw(series);
    series->has_taken = !err;
    series->run.is_adopted &= !series->has_taken;
    return err;
}

/* With two levels a commit must not wait for the series' folder, so only the heartbeat looks there.
 */
int series_check_writer(struct series *series)
{
    const struct folder *folder = first_level(series);
    int err = has_two_levels(series) && series->lease.is_held ? lease_confirm(&series->lease) : 0;
    return err || !folder->is_caretaker ? err : check_permit(folder->permit);
}

void series_give_up(struct series *series, enum ending ending)
{
    struct run *run = &series->run;
    struct error cause = error_take();
    int err = 0;
    series->job.end = series->launch.note.end = ending;
    series->launch.note.was_warned = schedule_was_warned(&series->schedule);
    if (series->lease.is_held && record_last_id(&run->record) == series->job.id) {
        run->record.revision++;
        if (!(err = record_put_job(&run->record, &series->job)))
            err = unless(EBUSY, run_store_own(run));
    }
    if (first_error(err, lease_release(&series->lease, &run->folder)) && !series->quiet) {
        error_append("; the next job may have to wait for this one's lease to end");
        error_warn(series->team->rank);
    }
    error_restore(&cause);
}
