/* Judges what a job has removed and set aside, by rules 3, 5, 6 and 7 of doc/series.md. */
#include "history.h"
#include "judge.h"

static bool is_own(const struct trial *trial, const struct checkpoint *checkpoint)
{
    return checkpoint->state / STATES_PER_JOB == trial->job->plan.number;
}

static const struct save *save_of(const struct trial *trial, const struct checkpoint *own)
{
    return &log_of(trial->job)->saves[own->state % STATES_PER_JOB];
}

/* Whether the job has gone back, and so may have removed the steps for which it had pruned. */
static bool has_gone_back(const struct trial *trial)
{
    const struct log *log = log_of(trial->job);
    for (int i = 0; i < log->nsaves; i++)
        if (log->saves[i].step <= (i ? log->saves[i - 1].step : log->restored.step))
            return true;
    return false;
}

/* Whether names and sizes may show enough of it. */
static bool looks_usable(const struct checkpoint *checkpoint, enum level level,
                         const struct survey *survey)
{
    unsigned found = 0;
    bool has_parity = false;
    for_each_file (file, survey)
        if (file->level == level && file->step == checkpoint->step) {
            found |= file->state == checkpoint->state ? 1U << file->number : 0;
            has_parity |= file->role == PARITY_FILE;
        }
    return found && (has_parity || found == (1U << checkpoint->files) - 1);
}

/* The steps above this one that may be a reason to prune it. */
static int count_later(const struct trial *trial, int step, enum level level)
{
    bool is_counted[MAX_STEPS] = {false};
    bool went_back = has_gone_back(trial);
    int count = 0;
    for_each_checkpoint (later, trial->knows) {
        if (later->step <= step || is_counted[later->step])
            continue;
        bool is_there = later->counts[level] && looks_usable(later, level, trial->after);
        bool was_there = went_back && (is_own(trial, later) ||
                                       (trial->knew->checkpoints[later->state].counts[level] &&
                                        looks_usable(later, level, trial->before)));
        is_counted[later->step] = is_there || was_there;
        count += is_there || was_there;
    }
    return count;
}

/* Whether a job before has saved this step again on the nodes, so that this job may copy that. */
static bool has_local_successor(const struct trial *trial, const struct checkpoint *checkpoint)
{
    for_each_checkpoint (other, trial->knew)
        if (other->step == checkpoint->step && other->state != checkpoint->state &&
            other->counts[ON_NODE])
            return trial->job->plan.is_local;
    return false;
}

static bool is_saved_again(const struct trial *trial, const struct checkpoint *checkpoint)
{
    for_each_checkpoint (other, trial->knows)
        if (other->step == checkpoint->step && other->state > checkpoint->state &&
            is_own(trial, other))
            return true;
    return false;
}

/* Whether it may lie above a step that the same job saved later. */
static bool is_taken_back(const struct trial *trial, const struct checkpoint *checkpoint)
{
    const struct log *log = log_of(trial->job);
    if (!is_own(trial, checkpoint))
        return false;
    for (const struct save *save = save_of(trial, checkpoint) + 1; save < log->saves + log->nsaves;
         save++)
        if (save->step < checkpoint->step)
            return true;
    return false;
}

/* Whether a save may have pruned or replaced it while it counted, before the job went below it. */
static bool was_superseded_first(const struct trial *trial, const struct checkpoint *checkpoint)
{
    const struct log *log = log_of(trial->job);
    for (int i = 0; checkpoint->step <= log->restored.step && i < log->nsaves; i++) {
        if (log->saves[i].step >= checkpoint->step)
            return true;
        if (log->saves[i].end == HAS_SUCCEEDED)
            break;
    }
    return false;
}

static void judge_deletion(const struct trial *trial, const struct checkpoint *checkpoint,
                           enum level level)
{
    const struct plan *plan = &trial->job->plan;
    const char *where = level == IN_FOLDER ? "the folder" : "a node";
    int step = checkpoint->step, state = checkpoint->state;
    enum answer counts = checkpoint->counts[level];
    if ((level == ON_NODE && counts != YES) || is_taken_back(trial, checkpoint) ||
        (level == IN_FOLDER && has_local_successor(trial, checkpoint)))
        return;
    if (!demand(counts || was_superseded_first(trial, checkpoint),
                "step %d with state %d was deleted, and not set aside", step, state) ||
        is_saved_again(trial, checkpoint))
        return;

    count_event(A_PRUNING, true);
    demand(count_later(trial, step, level) >= keep_of(plan),
           "step %d with state %d is gone from %s, with too few after it", step, state, where);
    if (trial->knows->memory.is_spared[step] != YES || counts != YES)
        return;
    bool was_whole =
        is_own(trial, checkpoint) || can_be_had(checkpoint, ON_NODE, trial->before, plan) == YES;
    bool is_in_folder = false;
    for_each_checkpoint (other, trial->knows)
        is_in_folder |= other->step == step && looks_usable(other, IN_FOLDER, trial->after);
    demand(level == ON_NODE && (is_in_folder || !was_whole),
           "step %d with state %d is gone from %s, though it is to be kept", step, state, where);
}

static bool is_set_aside(const struct trial *trial, const struct file *file)
{
    for_each_file (moved, trial->after)
        if (moved->level == SET_ASIDE && moved->state == file->state && moved->node == file->node &&
            moved->number == file->number && moved->role == file->role &&
            !is_unchanged_in(trial->before, moved))
            return true;
    return false;
}

/* A pending file belongs to a checkpoint once file 0 has its name. Before that it is a leftover. */
static bool is_leftover(const struct trial *trial, const struct file *file)
{
    const struct file *first = find_original(trial->before, file->level, file->state, 0);
    return file->is_pending &&
           (!first || first->is_pending || !is_in_reach(first, &trial->job->plan));
}

static void judge_files(const struct trial *trial, const struct checkpoint *checkpoint,
                        enum level level)
{
    bool is_deleted = false, is_moved = false;
    for_each_file (file, trial->before) {
        if (file->level != level || file->state != checkpoint->state || file->role != ORIGINAL ||
            is_leftover(trial, file) ||
            find_original(trial->after, level, file->state, file->number))
            continue;
        *(level == IN_FOLDER && is_set_aside(trial, file) ? &is_moved : &is_deleted) = true;
    }
    if (is_own(trial, checkpoint) && level == checkpoint->level &&
        save_of(trial, checkpoint)->end == HAS_SUCCEEDED)
        for (int number = 0; number < checkpoint->files; number++)
            is_deleted |= !find_original(trial->after, level, checkpoint->state, number);

    count_event(A_SETTING_ASIDE, is_moved);
    demand(!is_moved || checkpoint->counts[level] != YES,
           "step %d with state %d was set aside, though it counts", checkpoint->step,
           checkpoint->state);
    if (is_deleted)
        judge_deletion(trial, checkpoint, level);
}

/* What a job that has met no trouble must have done to the folder. */
static void judge_tidiness(const struct trial *trial)
{
    const struct plan *plan = &trial->job->plan;
    for_each_checkpoint (each, trial->knows) {
        if (!is_in_sight(each, IN_FOLDER, trial->after, plan))
            continue;
        demand(each->counts[IN_FOLDER], "step %d with state %d is off the line, but still there",
               each->step, each->state);
        int later = 0;
        for_each_checkpoint (other, trial->knows)
            later += is_own(trial, other) && other->step > each->step &&
                     has_all_names(other, IN_FOLDER, trial->after);
        enum answer is_spared = trial->knows->memory.is_spared[each->step];
        count_event(A_SPARING, later >= keep_of(plan) && is_spared == YES);
        demand(later < keep_of(plan) || is_spared || !is_own(trial, each) || has_gone_back(trial),
               "step %d with state %d was not pruned", each->step, each->state);
    }
}

void judge_removals(const struct trial *trial)
{
    const struct plan *plan = &trial->job->plan;
    const struct log *log = log_of(trial->job);
    /* The close of a job with two levels takes the run if it has something to copy. */
    bool may_have_taken_run = log->nsaves || restart_in_force(plan) == RESTART_NO ||
                              (plan->is_local && log->close != NOT_CALLED);
    for_each_file (file, trial->before) {
        bool is_out_of_reach = file->level == SET_ASIDE || !is_in_reach(file, plan);
        bool may_be_rebuilt = file->harm || file->role != ORIGINAL || file->is_pending;
        if (is_out_of_reach || (!may_have_taken_run && !may_be_rebuilt))
            demand(is_unchanged_in(trial->after, file), "%s was not this job's to touch",
                   file->path);
    }
    for_each_checkpoint (each, trial->knows)
        for (int level = 0; level < LEVELS; level++)
            judge_files(trial, each, level);
    if (log->nsaves && log->close == HAS_SUCCEEDED && !trial->job->met_mishap)
        judge_tidiness(trial);
}
