/* What the tests of `background` and of its servers have in common. All are collective. */
#ifndef TESTS_BACKGROUND_H
#define TESTS_BACKGROUND_H

#include "levels.h"

/* Writes data of all kinds with these words, and again with `background` too. */
void check_same_as_without(const struct task *task, const char *words, const char *background);

/* Mixes writes with calls that need the file itself. */
void check_other_calls(const struct task *task, const char *words);

/* Calls sion_series_due until the step is in FOLDER, for at most 20 s. */
bool asks_until_committed(const struct task *task, int run, int step);

/* The MiB by which the heap grows for checkpoints of 40 MiB. */
int growth_for_checkpoints(const struct task *task, const char *words);

#endif
