/* Judges which calls of a job have succeeded, above all by rule 3 of doc/series.md. */
#include "history.h"
#include "judge.h"

static void demand_agreement(const struct job *job)
{
    for (int rank = 1; rank < job->plan.ranks; rank++)
        demand(memcmp(job->logs, &job->logs[rank], offsetof(struct log, cause)) == 0,
               "ranks 0 and %d have got different results", rank);
}

/* With two levels, the close copies the newest checkpoint and the milestones. */
static void demand_copies(const struct trial *trial)
{
    const struct log *log = log_of(trial->job);
    int newest = log->restored.state;
    for (const struct save *save = log->saves; save < log->saves + log->nsaves; save++) {
        const struct checkpoint *saved = &trial->knows->checkpoints[save->state];
        newest = save->end == HAS_SUCCEEDED ? save->state : NO_STATE;
        if (saved->counts[ON_NODE] == YES && trial->knows->memory.is_spared[save->step] == YES &&
            trial->knew->memory.is_spared[save->step] == NO && !trial->job->met_mishap)
            demand(has_all_names(saved, IN_FOLDER, trial->after), "milestone %d was not copied",
                   save->step);
    }
    demand(!newest || has_all_names(&trial->knows->checkpoints[newest], IN_FOLDER, trial->after) ||
               can_be_had(&trial->knows->checkpoints[newest], IN_FOLDER, trial->after,
                          &trial->job->plan),
           "the close has not copied state %d", newest);
}

/* Only a full disk is a reason to fail, and it is none for the calls after it has room again. */
static void demand_success(const struct job *job, bool has_failed, int phase, const char *call)
{
    int cause = log_of(job)->cause;
    bool is_excused =
        has_met_full_disk(job) && phase <= job->room_after && cause == SION_CAUSE_NO_SPACE;
    demand(!has_failed || is_excused, "%s has failed in phase %d; the job's first cause is %d",
           call, phase, cause);
}

void judge_outcomes(const struct trial *trial)
{
    const struct job *job = trial->job;
    const struct log *log = log_of(job);
    bool is_cut_short =
        job->met_mishap && (job->plan.mishap == IS_KILLED || job->plan.mishap == IS_STOPPED);
    count_event(A_KILL, is_cut_short && job->plan.mishap == IS_KILLED);
    if (!is_cut_short)
        demand_agreement(job);

    demand_success(job, log->open == HAS_FAILED, IN_OPEN_OF_SERIES, "the open");
    for (int i = 0; i < log->nsaves; i++) {
        bool has_failed = log->saves[i].begin == HAS_FAILED || log->saves[i].end == HAS_FAILED;
        count_event(A_FAILED_SAVE, has_failed);
        demand_success(job, has_failed, phase_of_begin(i), "a save");
    }
    if (log->nsaves && log->saves[log->nsaves - 1].has_failed_late)
        demand(log->close != HAS_SUCCEEDED, "the close has hidden a failure in the background");
    else
        demand_success(job, log->close == HAS_FAILED, phase_of_begin(log->nsaves), "the close");
    if (job->plan.is_local && log->close == HAS_SUCCEEDED)
        demand_copies(trial);
}

static bool sees_all_of(const struct plan *reader, const struct plan *writer)
{
    if (!writer->is_local && !writer->setting.has_folder_on_nodes)
        return true;
    for (int i = 0; i < writer->nnodes; i++)
        if (!runs_on(reader, writer->nodes[i]))
            return false;
    return reader->is_local == writer->is_local;
}

void judge_rival(const struct job *rival, const struct job *writer)
{
    const struct log *log = log_of(rival), *written = log_of(writer);
    demand_agreement(rival);
    count_event(A_REFUSED_RIVAL, log->nsaves > 0 || log->open == HAS_FAILED);
    demand((log->open == HAS_FAILED) == (rival->plan.restart == RESTART_NO),
           "beside a live job, just an open with restart=no must fail");
    for (int i = 0; i < log->nsaves; i++)
        demand(log->saves[i].begin == HAS_FAILED, "a job has begun a step beside a live one");
    if (log->open == HAS_FAILED || rival->plan.rejects || !sees_all_of(&rival->plan, &writer->plan))
        return;

    /* It must have restored the writer's last commit, or the save that is under way. */
    bool is_newest = false;
    for (int i = written->nsaves - 1; i >= 0 && !is_newest; i--) {
        is_newest = log->restored.state == written->saves[i].state &&
                    log->restored.step == written->saves[i].step;
        if (written->saves[i].end == HAS_SUCCEEDED)
            break;
    }
    demand(is_newest, "a job beside a live one has not restored its newest checkpoint");
}

void judge_late_waking(const struct trial *trial, const struct log *at_stop)
{
    const struct log *log = log_of(trial->job);
    count_event(A_LATE_WAKING, true);
    demand_agreement(trial->job);
    for (int i = 0; i < log->nsaves; i++)
        demand(at_stop->saves[i].end != NOT_CALLED || log->saves[i].end != HAS_SUCCEEDED,
               "a job that was replaced has committed step %d", log->saves[i].step);
    /* With the folder on the nodes, it still has the disks that its successor has not used. */
    demand(trial->before->record == trial->after->record ||
               trial->job->plan.setting.has_folder_on_nodes,
           "a job that was replaced has changed the record");

    /* On a node it may finish a removal that it had begun, of what was superseded then. */
    for_each_file (file, trial->before) {
        bool is_later = file->state / STATES_PER_JOB > trial->job->plan.number;
        if (file->role == ORIGINAL && !file->is_pending && !file->harm &&
            (file->node == NO_NODE || is_later))
            demand(is_unchanged_in(trial->after, file), "a job that was replaced has touched %s",
                   file->path);
    }
    for_each_file (file, trial->after)
        if (file->level == IN_FOLDER && file->node == NO_NODE && file->state && !file->is_pending)
            demand(is_in_sight(&trial->knows->checkpoints[file->state], IN_FOLDER, trial->before,
                               NULL),
                   "a job that was replaced has brought %s into the folder", file->path);
}
