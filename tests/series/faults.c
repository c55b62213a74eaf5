/* Fails each system call and allocation of a job in turn, on the first rank and on the last. */
#include <errno.h>

#include "../support/fault.h"
#include "simulation.h"

enum { SAMPLE_STRIDE = 7, FAILED = -3 };

struct outcome {
    int restored;
    bool saved;
};

static struct outcome attempt(const struct task *task, const char *mode)
{
    int run = open_series(task, FOLDER, mode);
    if (run < 0)
        return (struct outcome){.restored = FAILED};
    struct outcome outcome = {.restored = restore(task, run)};
    outcome.saved = save_state(task, run, 2, 2);
    /* In the background, only the close tells. */
    outcome.saved &= sion_series_close(run) || !strstr(mode, "background");
    return outcome;
}

/* Returns whether there was a call number `nth`. */
static bool survives(const struct task *task, const char *words, bool is_first_job, int victim,
                     int nth)
{
    struct path mode = path_of("lease=40ms,keep=1,signal=USR2,files=%d,%s", task->size, words);
    enter_new_folder();
    if (!is_first_job)
        run_job(task, mode.text, "1");
    if (task->rank == victim)
        fault_arm(nth, EIO);
    struct outcome outcome = attempt(task, mode.text);
    const char *call = task->rank == victim ? fault_disarm() : NULL;
    at_case("job %d, call %d (%s) on task %d", !is_first_job, nth, call ? call : "", victim);

    bool hit = team_sum(task, call != NULL);
    int before = is_first_job ? SION_SERIES_EMPTY : 1;
    CHECK_EQ(team_sum(task, outcome.restored), outcome.restored * task->size);
    CHECK_EQ(team_sum(task, outcome.saved), outcome.saved * task->size);
    CHECK(outcome.restored == before || outcome.restored == NONE_USABLE ||
          outcome.restored == FAILED);
    CHECK(!outcome.saved || outcome.restored == before || is_first_job);
    CHECK(hit || outcome.saved);

    int found = restored_with(task, mode.text);
    CHECK(found == 2 || (found == before && !outcome.saved));
    run_job(task, mode.text, "3");
    CHECK_EQ(count_files(FOLDER "/*"), task->size);
    CHECK_EQ(count_files(FOLDER "/.sion-*"), 1);
    return hit;
}

static void fail_each_call(const struct task *task, const char *words)
{
    int stride = is_full_run() || task->size == 1 ? 1 : SAMPLE_STRIDE;
    allow_messages();
    for (int is_first_job = 0; is_first_job < 2; is_first_job++)
        for (int victim = 0; victim < task->size; victim += 2) {
            int nth = 1;
            while (survives(task, words, is_first_job, victim, nth))
                nth += stride;
            CHECK(nth > 1);
        }
}

SERIES_TEST(any_call_may_fail_and_a_checkpoint_is_left)
{
    fail_each_call(task, "");
}

SERIES_TEST(any_call_in_the_background_may_fail_and_a_checkpoint_is_left)
{
    fail_each_call(task, "background");
}
