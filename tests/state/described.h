/* One job that saves or restores with a describing function, whose context is the task. */
#ifndef TESTS_DESCRIBED_H
#define TESTS_DESCRIBED_H

#include "../series/simulation.h"

#define DESCRIPTION(name)                                                                          \
    static void name##_for(int sid, const struct task *task);                                      \
    static void name(int sid, void *task)                                                          \
    {                                                                                              \
        name##_for(sid, task);                                                                     \
    }                                                                                              \
    static void name##_for(int sid, __attribute__((unused)) const struct task *task)

/* Saves step 1 of a new run. Gives the result of the step. */
static inline int save_with(const struct task *task, const char *words, sion_describe *describe)
{
    int run = open_series(task, FOLDER, path_of("restart=no,quiet,%s", words).text);
    CHECK_EQ(sion_series_restore(run, describe, (void *)task, NULL), 0);
    int result = sion_series_step(run, 1, true);
    return sion_series_close(run) ? result : -1;
}

static inline int restore_with(const struct task *task, sion_describe *describe)
{
    int run = open_series(task, FOLDER, "");
    int result = sion_series_restore(run, describe, (void *)task, NULL);
    CHECK_EQ(sion_series_close(run), result >= 0);
    return result;
}

#define CHECK_NOT_SAVED(task, describe, text)                                                      \
    (CHECK_FAILS(save_with(task, "", describe), -1, REJECTED, text), CHECK_HOLDS(task, ""),        \
     CHECK_FAILS(save_with(task, "background,complete=no", describe), -1, REJECTED, text))

#define CHECK_MISMATCH(task, describe, text)                                                       \
    CHECK_FAILS(restore_with(task, describe), -1, REJECTED, text)

#define CHECK_TOLD(text)                                                                           \
    check_that(strstr(sion_last_error(), text), text, sion_last_error(), __FILE__, __LINE__)

#endif
