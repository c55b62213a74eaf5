/* Job follows job on one series, while jobs and disks meet with mishaps and a user meddles.
 *
 *     plan.c, job.c, user.c    draw and do all that
 *     survey.c                 sees what is on the disks
 *     model.c                  knows which checkpoints count, and which are kept for good
 *     judge.h                  holds each job against the rules of doc/series.md
 *
 * A seed fixes the choices. It does not fix how far the other ranks and the copying threads have
 * come at a kill, so a failure may need a few tries to show again. */
#include "history.h"
#include "judge.h"
#include "user.h"

enum { JOBS_PER_HISTORY = 30, QUICK_HISTORIES = 30, FULL_HISTORIES = 200 };

/* A rival must never take a busy machine for a silent writer. */
enum { PATIENT_LEASE_MS = 30000 };

static struct model model, earlier_model;
static struct survey before, after;
static struct plan last_plan;
static bool was_refused;

/* A step that is on one of the disks, or now and then one that is not. */
static int draw_step(void)
{
    take_survey(&before);
    int index = draw(0, 999) * before.count / 1000;
    return before.count ? before.files[index].step : draw(0, 9);
}

static struct plan draw_plan(void)
{
    struct plan previous = last_plan, plan = next_plan(&previous);
    if (previous.batch && previous.batch == model.acted_batch && one_in(2)) {
        plan.batch = previous.batch;
        plan.requeues = previous.requeues + 1;
        plan.restart = previous.restart;
    } else if (one_in(was_refused ? 2 : 25)) {
        plan.restart = RESTART_NO;
    } else if (one_in(was_refused ? 2 : 10)) {
        plan.restart = draw_step();
    } else if (one_in(10)) {
        plan.restart = RESTART_YES;
    }
    return last_plan = plan;
}

static struct job *start(const struct plan *plan)
{
    take_survey(&before);
    learn_from_folder(&model, &before);
    return launch_job(plan);
}

static void judge(const struct job *job)
{
    take_survey(&after);
    note_rebuilt(&before, &after);
    tell_survey(&after);
    earlier_model = model;
    learn_from_job(&model, job, &before, &after);
    const struct trial trial = {job, &earlier_model, &model, &before, &after};
    judge_restart(&trial);
    judge_outcomes(&trial);
    judge_removals(&trial);
    was_refused = log_of(job)->restart == HAS_FAILED;
}

/* Returns whether it has taken the run. */
static bool run_alone(enum mishap mishap)
{
    struct plan plan = draw_plan();
    plan_mishap(&plan, mishap);
    struct job *job = start(&plan);
    judge(job);
    bool has_taken_run = log_of(job)->saves[0].begin == HAS_SUCCEEDED;
    free_job(job);
    return has_taken_run;
}

static void run_with_rival(void)
{
    struct plan plan = draw_plan();
    plan_mishap(&plan, STANDS_STILL);
    struct job *writer = start(&plan);
    struct plan second = last_plan = next_plan(&plan);
    second.lease_ms = PATIENT_LEASE_MS;
    second.nsaves = draw(0, 1);
    second.restart = one_in(4) ? RESTART_NO : RESTART_UNSAID;
    if (!writer->has_ended && log_of(writer)->close == NOT_CALLED) {
        struct job *rival = launch_job(&second);
        judge_rival(rival, writer);
        free_job(rival);
    }
    if (!writer->has_ended)
        resume_job(writer);
    judge(writer);
    free_job(writer);
}

static void run_and_wake_late(void)
{
    struct plan plan = draw_plan();
    plan_mishap(&plan, IS_STOPPED);
    struct job *sleeper = start(&plan);
    judge(sleeper);
    struct log at_stop = *log_of(sleeper);
    if (!sleeper->has_ended && !has_failed() && run_alone(NO_MISHAP) && !has_failed()) {
        before = after;
        resume_job(sleeper);
        take_survey(&after);
        tell_survey(&after);
        judge_late_waking(&(struct trial){sleeper, &model, &model, &before, &after}, &at_stop);
    }
    free_job(sleeper);
}

static void run_next(void)
{
    int fate = draw(1, 20);
    if (fate <= 7) {
        run_alone(IS_KILLED);
        if (one_in(8))
            move_lease_elsewhere();
    } else if (fate <= 10) {
        run_alone(DISK_FILLS);
    } else if (fate <= 12) {
        run_and_wake_late();
    } else if (fate == 13) {
        run_with_rival();
    } else {
        run_alone(fate == 14 ? EXITS_UNCLOSED : NO_MISHAP);
    }
}

static bool history_passes(unsigned seed, bool wants_story)
{
    enter_new_folder();
    begin_history(seed);
    set_up_disks();
    memset(&model, 0, sizeof model);
    last_plan = (struct plan){0};
    last_plan.setting.clocks_jump = one_in(2);
    last_plan.setting.has_folder_on_nodes = one_in(5);
    if (last_plan.setting.has_folder_on_nodes)
        tell("Each node has a folder of its own");
    was_refused = false;
    while (last_plan.number < JOBS_PER_HISTORY && !has_failed()) {
        run_next();
        while (!has_failed() && one_in(2)) {
            take_survey(&before);
            meddle(&model, &before, last_plan.setting);
        }
    }
    return end_history(wants_story);
}

static unsigned number_in(const char *variable, unsigned usual)
{
    const char *text = getenv(variable);
    return text ? (unsigned)strtoul(text, NULL, 10) : usual;
}

KIND_TEST(a_series_keeps_its_rules_through_any_history, ON_GENERIC)
{
    (void)kind;
    if (getenv("SION_SOAK_SEED")) {
        CHECK(history_passes(number_in("SION_SOAK_SEED", 0), true));
        return;
    }
    unsigned first = number_in("SION_SOAK_FIRST", 1);
    unsigned count =
        number_in("SION_SOAK_HISTORIES", is_full_run() ? FULL_HISTORIES : QUICK_HISTORIES);
    for (unsigned seed = first; seed < first + count; seed++) {
        at_case("SION_SOAK_SEED=%u", seed);
        CHECK(history_passes(seed, false));
    }
    CHECK(report_events());
}
