/* The results of all phases of a run, kept by task 0 for the medians and for --json. */
#ifndef PARTEST_HISTORY_H
#define PARTEST_HISTORY_H

#include "job.h"
#include "result.h"

struct history;

/* NULL if memory is short. */
struct history *history_new(const struct options *options);
void history_free(struct history *history);

/* Takes over the text. True if it is news: the first mode in that direction, or another one. */
bool history_adopt_mode(struct history *history, enum direction direction, char *mode);
void history_add(struct history *history, enum direction direction, const struct result *total);

void history_print_medians(const struct history *history);
/* On stdout; false if that fails. */
bool history_print_json(const struct history *history, const struct job *job);

#endif
