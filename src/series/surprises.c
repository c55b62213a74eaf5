/* Warnings of what may make a restart take another step than the user expects. */
#include "series/series.h"

void tell_of_surprising_steps(const struct series *series, const struct run *run, int64_t highest)
{
    const struct record *record = &run->record;
    const struct job *last = record_last_counting(record, series->job.id);
    const char *name = run->folder.name;
    int64_t in_folder = folder_highest(&run->folder, NEVER);
    if (run->is_adopted && record->aside.low <= record->aside.high)
        warn(ROOT, name,
             "the folder has no sound " RECORD ", so step %" PRId64 " counts, which was written "
             "last, and higher ones do not; restart=STEP takes one of those",
             record->aside.low - 1);
    if (highest < record->newest)
        warn(ROOT, name, "the run had reached step %" PRId64 ", but %s gone", record->newest,
             highest < 0 ? "all its checkpoints are" : "that checkpoint is");
    if (has_ended_well(last) && in_folder > record->newest)
        warn(ROOT, name,
             "step %" PRId64 " is the newest, but was put there after the run's last job",
             in_folder);
}

/* Whether this job has the nodes' disks to which that one has written. */
static bool sees_disks_of(const struct series *series, const struct job *job)
{
    const struct run *run = &series->run;
    const struct local *local = &series->local;
    return run->record.run != run->reader && job->local == series->job.local &&
           (folder_highest(&local->folder, NEVER) > job->began ||
            (local->has_last_lease && job == record_last_job(&run->record)));
}

void tell_of_unseen_disks(const struct series *series, const struct run *run)
{
    const struct job *last = record_last_counting(&run->record, series->job.id);
    if (last && last->local && !has_ended_well(last) &&
        (run != &series->run || !sees_disks_of(series, last)))
        warn(ROOT, run->folder.name,
             "the last job, whose first node was %s, has not closed, and its nodes may have newer "
             "checkpoints; they count only on those nodes, with the same local=DIR and the same "
             "folder, and only until another job commits",
             last->host);
}
