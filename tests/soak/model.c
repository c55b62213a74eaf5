/* Keeps the model up with what jobs and the user have done. The numbers are those of the rules in
 * doc/series.md. */
#include "model.h"

#include "history.h"

bool is_in_reach(const struct file *file, const struct plan *plan)
{
    if (!plan || file->node == NO_NODE)
        return true;
    return runs_on(plan, file->node) && (file->level != ON_NODE || plan->is_local);
}

static bool is_seen(const struct file *file, enum level level, const struct plan *plan)
{
    return file->level == level && is_in_reach(file, plan);
}

static enum answer is_sound(const struct file *file)
{
    if (file->harm == SURELY_DAMAGED)
        return NO;
    return file->harm || file->is_pending ? PERHAPS : YES;
}

/* The files of one number that a job sees. */
struct instances {
    enum answer original, copy, parity;
};

static struct instances instances_of(const struct checkpoint *checkpoint, int number,
                                     enum level level, const struct survey *survey,
                                     const struct plan *plan)
{
    struct instances found = {NO, NO, NO};
    for_each_file (file, survey) {
        if (!is_seen(file, level, plan) || file->step != checkpoint->step || file->number != number)
            continue;
        bool is_own = file->state == checkpoint->state;
        if (file->role == ORIGINAL && is_own)
            found.original = either(found.original, is_sound(file));
        if (file->role == BUDDY_COPY && is_own)
            found.copy = either(found.copy, is_sound(file));
        /* A restart may have made parity anew, for other groups. */
        if (file->role == PARITY_FILE && file->hash == checkpoint->parity[number])
            found.parity = either(found.parity, is_sound(file));
        else if (file->role == PARITY_FILE)
            found.parity = either(found.parity, PERHAPS);
    }
    return found;
}

/* Whether the job also sees files of another save of that step, which may hide this one. */
static bool has_namesake(const struct checkpoint *checkpoint, enum level level,
                         const struct survey *survey, const struct plan *plan)
{
    for_each_file (file, survey)
        if (is_seen(file, level, plan) && file->step == checkpoint->step && !file->is_pending &&
            file->state && file->state != checkpoint->state)
            return true;
    return false;
}

enum answer can_be_had(const struct checkpoint *checkpoint, enum level level,
                       const struct survey *survey, const struct plan *plan)
{
    enum answer whole = YES, with_copies = YES, parity_of_rest = YES, any_parity = NO;
    int doubtful = 0;
    for (int number = 0; number < checkpoint->files; number++) {
        struct instances found = instances_of(checkpoint, number, level, survey, plan);
        whole = both(whole, found.original);
        with_copies = both(with_copies, either(found.original, found.copy));
        doubtful += found.original != YES;
        any_parity = either(any_parity, found.parity);
        if (found.original == YES)
            parity_of_rest = both(parity_of_rest, found.parity);
    }
    enum answer rebuilt = with_copies;
    if (checkpoint->scheme == PARITY && any_parity)
        rebuilt = doubtful == 1 && parity_of_rest == YES ? YES : PERHAPS;
    if (plan->scheme != checkpoint->scheme)
        rebuilt = both(rebuilt, PERHAPS);
    return both(either(whole, rebuilt),
                has_namesake(checkpoint, level, survey, plan) ? PERHAPS : YES);
}

bool is_in_sight(const struct checkpoint *checkpoint, enum level level, const struct survey *survey,
                 const struct plan *plan)
{
    for_each_file (file, survey)
        if (is_seen(file, level, plan) && file->state == checkpoint->state && !file->is_pending)
            return true;
    return false;
}

bool has_all_names(const struct checkpoint *checkpoint, enum level level,
                   const struct survey *survey)
{
    unsigned found = 0;
    for_each_file (file, survey)
        if (file->level == level && file->state == checkpoint->state && file->role == ORIGINAL &&
            !file->is_pending)
            found |= 1U << file->number;
    return found == (1U << checkpoint->files) - 1;
}

int restart_in_force(const struct plan *plan)
{
    return plan->requeues ? RESTART_UNSAID : plan->restart;
}

void doubt_local_level(struct model *model, enum answer at_most)
{
    for_each_checkpoint (each, model)
        each->counts[ON_NODE] = both(each->counts[ON_NODE], at_most);
}

void learn_of_lost_record(struct model *model)
{
    for (int step = 0; step < MAX_STEPS; step++)
        model->memory.is_spared[step] = both(model->memory.is_spared[step], PERHAPS);
    model->acted_batch = 0;
    doubt_local_level(model, NO); /* rule 7 */
}

void learn_of_older_record(struct model *model, const struct memory *memory)
{
    for (int step = 0; step < MAX_STEPS; step++)
        if (model->memory.is_spared[step] != memory->is_spared[step])
            model->memory.is_spared[step] = PERHAPS;
    model->memory.is_moving |= memory->is_moving;
    model->acted_batch = 0;
    for_each_checkpoint (each, model) {
        each->counts[ON_NODE] = PERHAPS;
        if (each->counts[IN_FOLDER] != YES || model->memory.is_moving)
            each->counts[IN_FOLDER] = PERHAPS;
    }
}

/* Rule 2: without a record, the steps above the one that was written last do not count. States
 * rise with the true time, but a generation is only as good as its clock. */
static enum answer counts_when_adopted(const struct model *model,
                                       const struct checkpoint *checkpoint,
                                       const struct survey *survey)
{
    const struct file *last = NULL;
    bool is_clear = true, has_lower = false;
    for_each_file (file, survey) {
        if (file->level != IN_FOLDER || !file->state)
            continue;
        is_clear &=
            !file->harm && !file->is_pending && !model->checkpoints[file->state].clock_error;
        has_lower |= file->step < checkpoint->step;
        last = !last || file->state > last->state ? file : last;
    }
    if (!has_lower)
        return YES;
    if (!is_clear)
        return PERHAPS;
    return last->step >= checkpoint->step ? YES : NO;
}

void learn_from_folder(struct model *model, const struct survey *survey)
{
    if (survey->record && survey->record != model->damaged_record)
        return;
    bool has_any = false;
    for_each_checkpoint (each, model)
        if (find_original(survey, IN_FOLDER, each->state, ANY_NUMBER) ||
            is_in_sight(each, IN_FOLDER, survey, NULL)) {
            each->counts[IN_FOLDER] = counts_when_adopted(model, each, survey);
            has_any = true;
        }
    count_event(AN_ADOPTION, has_any);
}

/* Rules 5 and 7: the steps above this one are off the line, or with PERHAPS may be. */
static void leave_line(struct model *model, int above, int before_state, enum answer surely)
{
    for_each_checkpoint (each, model)
        for (int level = 0; level < LEVELS; level++)
            if (each->step > above && each->state < before_state)
                each->counts[level] = both(each->counts[level], YES - surely);
    for (int step = above + 1; step < MAX_STEPS; step++)
        if (surely)
            model->memory.is_spared[step] = both(model->memory.is_spared[step], PERHAPS);
}

static struct checkpoint *add_checkpoint(struct model *model, const struct plan *plan,
                                         const struct save *save, const struct survey *after)
{
    REQUIRE(save->state < MAX_STATES && save->step < MAX_STEPS);
    struct checkpoint *added = &model->checkpoints[save->state];
    *added = (struct checkpoint){.state = save->state,
                                 .step = save->step,
                                 .files = files_of(plan),
                                 .scheme = plan->scheme,
                                 .level = plan->is_local ? ON_NODE : IN_FOLDER};
    for (int i = 0; i <= MAX_SAVES; i++)
        added->clock_error |= plan->clock_errors[i];
    for_each_file (file, after)
        if (save->end == HAS_SUCCEEDED && file->role == PARITY_FILE && !file->is_pending &&
            file->step == save->step && is_seen(file, added->level, plan))
            added->parity[file->number] = file->hash;
    return added;
}

/* A save that was cut short, or that has failed, is committed if its files have their names. */
static enum answer is_committed(const struct checkpoint *checkpoint, const struct save *save,
                                const struct survey *after)
{
    if (save->end == HAS_SUCCEEDED)
        return YES;
    if (save->end == NOT_CALLED)
        return NO;
    return save->end == UNDER_WAY && has_all_names(checkpoint, checkpoint->level, after) ? YES
                                                                                         : PERHAPS;
}

/* Rule 6. `previous` is the step before this one on the line, or -1. */
static enum answer is_milestone(int every, int previous, int step)
{
    if (!every)
        return NO;
    if (step % every == 0)
        return YES;
    if (previous < 0 || previous >= step)
        return PERHAPS;
    return step / every > previous / every ? YES : NO;
}

static void spare(struct model *model, int step, enum answer surely)
{
    model->memory.is_spared[step] = either(model->memory.is_spared[step], surely);
}

static enum level level_on_nodes(const struct plan *plan)
{
    return plan->setting.has_folder_on_nodes ? IN_FOLDER : ON_NODE;
}

/* An earlier save of the same step may live on, on the other level or on other nodes. */
static void replace_step(struct model *model, const struct checkpoint *newer,
                         const struct plan *plan)
{
    enum level level = level_on_nodes(plan);
    for_each_checkpoint (each, model)
        if (each->step == newer->step && each != newer)
            each->counts[level] = both(each->counts[level], PERHAPS);
}

static void learn_from_saves(struct model *model, const struct job *job, const struct survey *after)
{
    const struct plan *plan = &job->plan;
    const struct log *log = log_of(job);
    int began = log->restored.state ? log->restored.step : -1, previous = began;
    enum answer has_committed = NO, knows_previous = YES;
    for (const struct save *save = log->saves; save < log->saves + log->nsaves; save++) {
        struct checkpoint *added = add_checkpoint(model, plan, save, after);
        enum answer committed = is_committed(added, save, after);
        if (!committed)
            continue;
        if (restart_in_force(plan) >= 0 && !has_committed)
            spare(model, plan->restart, committed);
        leave_line(model, began, plan->number * STATES_PER_JOB, committed);
        /* The steps between the two go only after the commit. */
        leave_line(model, save->step, save->state, save->end == HAS_SUCCEEDED ? YES : PERHAPS);
        replace_step(model, added, plan);
        added->counts[added->level] = added->counts[IN_FOLDER] = committed;

        enum answer milestone = is_milestone(plan->milestone, previous, save->step);
        if (knows_previous != YES && plan->milestone)
            milestone = save->step % plan->milestone ? PERHAPS : YES;
        spare(model, save->step, both(milestone, committed));
        knows_previous = committed;
        previous = save->step;
        has_committed = either(has_committed, committed);
    }

    if (has_committed == YES && log->restored.state && restart_in_force(plan) >= 0)
        model->acted_batch = plan->batch;
}

/* A restart may rebuild a file on a disk that the run has been away from. There it does not count
 * until a job has taken that disk. */
static void doubt_rebuilt_files(struct model *model, const struct survey *before,
                                const struct survey *after)
{
    for_each_file (file, after) {
        enum answer *counts = model->checkpoints[file->state].counts;
        if (file->node != NO_NODE && file->level != SET_ASIDE && !is_unchanged_in(before, file))
            counts[file->level] = both(counts[file->level], PERHAPS);
    }
}

void learn_from_job(struct model *model, const struct job *job, const struct survey *before,
                    const struct survey *after)
{
    const struct plan *plan = &job->plan;
    const struct log *log = log_of(job);
    bool was_adopted = !before->record || before->record == model->damaged_record;
    if (restart_in_force(plan) == RESTART_NO) {
        leave_line(model, -1, MAX_STATES, log->open == HAS_SUCCEEDED ? YES : PERHAPS);
        model->acted_batch = 0;
    }
    if (restart_in_force(plan) >= 0)
        spare(model, plan->restart, PERHAPS);
    /* A job that adopts the folder says anew which of its steps are milestones. */
    for (int step = 0; was_adopted && step < MAX_STEPS; step++)
        spare(model, step, plan->milestone || before->record ? PERHAPS : NO);
    if (log->saves[0].begin != HAS_SUCCEEDED)
        doubt_rebuilt_files(model, before, after);
    learn_from_saves(model, job, after);

    bool is_smooth = log->close == HAS_SUCCEEDED && !job->met_mishap;
    if (!is_smooth || log->nsaves) {
        model->memory.is_moving = !is_smooth;
        model->may_lose_disk = is_smooth;
    }
}
