/* Judges what a restart has given, by rules 1, 4, 7 and 8 of doc/series.md. */
#include "history.h"
#include "judge.h"

/* The steps that a restart may take. */
struct range {
    int lowest, highest;
};

static bool is_in(struct range range, const struct checkpoint *checkpoint)
{
    return checkpoint->step >= range.lowest && checkpoint->step <= range.highest;
}

static int levels_of(const struct trial *trial)
{
    return trial->job->plan.is_local ? LEVELS : 1;
}

static enum answer is_usable(const struct trial *trial, const struct checkpoint *checkpoint,
                             enum level level)
{
    if (!checkpoint->counts[level] || (int)level >= levels_of(trial))
        return NO;
    return both(checkpoint->counts[level],
                can_be_had(checkpoint, level, trial->before, &trial->job->plan));
}

static bool surely_exists(const struct trial *trial, const struct checkpoint *checkpoint)
{
    for (int level = 0; level < levels_of(trial); level++)
        if (checkpoint->counts[level] == YES &&
            is_in_sight(checkpoint, level, trial->before, &trial->job->plan))
            return true;
    return false;
}

static void judge_restore(const struct trial *trial, struct restore got, struct range range)
{
    const struct checkpoint *taken = &trial->knew->checkpoints[got.state % MAX_STATES];
    if (!demand(taken->state == got.state && taken->step == got.step && is_in(range, taken),
                "step %d with state %d was not to be offered", got.step, got.state))
        return;
    enum answer local = is_usable(trial, taken, ON_NODE),
                shared = is_usable(trial, taken, IN_FOLDER);
    demand(local || shared, "state %d does not count, or cannot be had", got.state);

    bool has_choice = either(local, shared) != YES, fell_back = false;
    for_each_checkpoint (other, trial->knew) {
        if (other == taken || other->step < taken->step || !is_in(range, other))
            continue;
        bool is_higher = other->step > taken->step;
        enum answer better = is_usable(trial, other, ON_NODE);
        if (is_higher)
            better = either(better, is_usable(trial, other, IN_FOLDER));
        else if (has_met_full_disk(trial->job)) /* rule 4 takes any save of its step for its copy */
            better = both(better, PERHAPS);
        demand(better != YES, "step %d with state %d could be had, but the job got state %d",
               other->step, other->state, got.state);
        has_choice |= better != NO;
        fell_back |= is_higher && surely_exists(trial, other);
    }
    count_event(A_RESTORE, true);
    count_event(A_RESTORE_WITHOUT_CHOICE, !has_choice);
    count_event(A_FALLBACK, fell_back);
    count_event(A_LOCAL_RESTORE, !shared);
    count_event(A_REBUILD, !has_all_names(taken, local == YES || !shared ? ON_NODE : IN_FOLDER,
                                          trial->before));
}

static void judge_fresh_start(const struct trial *trial, int word)
{
    demand(word == RESTART_UNSAID && !log_of(trial->job)->rejected.state,
           "the job may not start afresh");
    for_each_checkpoint (each, trial->knew)
        demand(!surely_exists(trial, each), "a fresh start, though there is step %d with state %d",
               each->step, each->state);
}

/* Rule 7: whether the folder may have lost all its checkpoints. */
static bool may_be_emptied(const struct trial *trial)
{
    for_each_checkpoint (each, trial->knew)
        if (each->counts[IN_FOLDER] == YES && is_in_sight(each, IN_FOLDER, trial->before, NULL))
            return false;
    return trial->knew->has_lost_steps;
}

static bool sees_any_file(const struct trial *trial)
{
    for_each_file (file, trial->before) {
        if (file->level != SET_ASIDE && is_in_reach(file, &trial->job->plan) && !file->is_pending &&
            (!file->state || trial->knew->checkpoints[file->state].counts[file->level]))
            return true;
    }
    return false;
}

/* Rule 4: a flipped bit may make a file look like one of a later format. */
static bool may_look_too_new(const struct trial *trial)
{
    for_each_file (file, trial->before)
        if (file->harm == PERHAPS_DAMAGED && is_in_reach(file, &trial->job->plan))
            return log_of(trial->job)->cause == SION_CAUSE_TOO_NEW;
    return false;
}

static void judge_refusal(const struct trial *trial, int word, struct range range)
{
    count_event(A_REFUSED_RESTART, true);
    demand(word != RESTART_UNSAID || sees_any_file(trial), "a refusal, though nothing is there");
    if ((word < 0 && may_be_emptied(trial)) || may_look_too_new(trial))
        return;
    for_each_checkpoint (each, trial->knew)
        for (int level = 0; level < LEVELS; level++)
            demand(!is_in(range, each) || is_usable(trial, each, level) != YES,
                   "a refusal, though step %d with state %d could be had", each->step, each->state);
}

void judge_restart(const struct trial *trial)
{
    const struct job *job = trial->job;
    const struct log *log = log_of(job);
    int word = restart_in_force(&job->plan);
    struct range range = word >= 0 ? (struct range){word, word} : (struct range){0, MAX_STEPS};
    bool lacked_space = has_met_full_disk(job) && log->cause == SION_CAUSE_NO_SPACE;

    if (word == RESTART_NO) {
        demand(log->restart != HAS_FAILED && !log->restored.state && !log->rejected.state,
               "restart=no has not started afresh");
        return;
    }
    if (log->rejected.state) {
        judge_restore(trial, log->rejected, range);
        range.highest = log->rejected.step - 1;
    }
    if (log->restored.state)
        judge_restore(trial, log->restored, range);
    else if (log->restart == HAS_SUCCEEDED)
        judge_fresh_start(trial, word);
    else if (log->restart == HAS_FAILED && !lacked_space)
        judge_refusal(trial, word, range);
}
