/* Fails each system call and allocation of a restore and a save in turn, and damages each list. */
#include <errno.h>

#include "../support/fault.h"
#include "program.h"

static const struct plan saved = {2, 1, 40, .has_ghosts = true};
static const struct plan moved = {2, 4, 40, .is_wide = true, .has_ghosts = true};

static int victim_call;
static const char *failed_call;

static void save_step(const struct task *task, const char *words, int step)
{
    struct program program;
    program_init(&program, task, saved);
    int run = open_series(task, FOLDER, words);
    CHECK(sion_series_restore(run, program_describe, &program, NULL) >= 0);
    program_compute(&program, step);
    CHECK_EQ(sion_series_step(run, step, true), 1);
    CHECK(sion_series_close(run));
    program_free(&program);
}

static int restored_step(const struct task *task)
{
    struct program program;
    sion_int64 step = -1;
    program_init(&program, task, moved);
    int run = open_series(task, FOLDER, "");
    if (sion_series_restore(run, program_describe, &program, &step) > 0)
        program_check(&program, (int)step);
    CHECK_EQ(sion_series_close(run), step >= 0);
    program_free(&program);
    return (int)step;
}

static void arm(void)
{
    if (victim_call)
        fault_arm(victim_call, EIO);
}

static void disarm(void)
{
    failed_call = victim_call ? fault_disarm() : NULL;
}

static void restore_with_fault(const struct task *task, const char *words)
{
    struct program program;
    program_init(&program, task, moved);
    int run = open_series(task, FOLDER, words);
    arm();
    int result = sion_series_restore(run, program_describe, &program, NULL);
    disarm();
    CHECK_EQ(team_sum(task, result), result * task->size);
    CHECK(result == 1 || (team_sum(task, failed_call != NULL) && result == -1));
    if (result == 1)
        program_check(&program, 2); /* a passing failure must not lead to the older one */
    CHECK_EQ(sion_series_close(run), result == 1);
    program_free(&program);
}

static void save_with_fault(const struct task *task, const char *words)
{
    struct program program;
    program_init(&program, task, moved);
    int run = open_series(task, FOLDER, path_of("restart=2,lease=40ms,%s", words).text);
    CHECK_EQ(sion_series_restore(run, program_describe, &program, NULL), 1);
    program_compute(&program, 3);
    arm();
    int result = sion_series_step(run, 3, true);
    bool is_saved = sion_series_close(run);
    disarm();
    CHECK_EQ(team_sum(task, result), result * task->size);
    CHECK(result == 1 || !is_saved);
    CHECK(team_sum(task, failed_call != NULL) || is_saved);
    int found = restored_step(task);
    CHECK(found == 3 || (found == 2 && !is_saved));
    if (found == 3)
        BY_HAND(task, CHECK(sion_remove(file_of(3, "").text)));
    program_free(&program);
}

static void fail_each_call(const struct task *task, const char *words,
                           void attempt(const struct task *task, const char *words))
{
    int stride = is_full_run() || task->size == 1 ? 1 : 11, nth = 1;
    allow_messages();
    for (bool is_hit = true; is_hit; nth += stride) {
        at_case("%s, call %d", words, nth);
        victim_call = is_last(task) ? nth : 0;
        attempt(task, words);
        is_hit = team_sum(task, failed_call != NULL);
    }
    CHECK(nth > 50);
}

SERIES_TEST(any_call_of_a_restore_or_a_save_may_fail)
{
    save_step(task, "", 1);
    save_step(task, "", 2);
    fail_each_call(task, "quiet", restore_with_fault);
    fail_each_call(task, "quiet", save_with_fault);
    fail_each_call(task, "quiet,background", save_with_fault);
}

SERIES_TEST(damage_anywhere_leads_to_the_older_checkpoint)
{
    struct path file = file_of(2, "");
    int fallbacks = 0;
    allow_messages();
    save_step(task, "", 1);
    save_step(task, "", 2);
    size_t size;
    unsigned char *bytes = load_file(file.text, &size);
    for (size_t at = 0, found = 0; at < size; at++) {
        if (!bytes[at] || found++ % (is_full_run() ? 7 : 61))
            continue;
        at_case("byte %zu", at);
        BY_HAND(task, flip_bit(file.text, (int64_t)at));
        int step = restored_step(task);
        fallbacks += step == 1;
        CHECK(step > 0 || sion_last_cause() == SION_CAUSE_TOO_NEW);
        BY_HAND(task, flip_bit(file.text, (int64_t)at));
    }
    free(bytes);
    CHECK(fallbacks > 10);
}
