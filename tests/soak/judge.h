/* The demands on a job. Each that is not met fails the history. */
#ifndef TESTS_JUDGE_H
#define TESTS_JUDGE_H

#include "model.h"

/* A job, and how things stood at its start and at its end or halt. */
struct trial {
    const struct job *job;
    const struct model *knew, *knows;
    const struct survey *before, *after;
};

/* restarts.c: it has got the newest checkpoint that it could have, or was rightly refused. */
void judge_restart(const struct trial *trial);

/* removals.c: it has removed and moved only what the rules allow, and what they ask for. */
void judge_removals(const struct trial *trial);

/* outcomes.c: its calls have succeeded unless a mishap was in their way. */
void judge_outcomes(const struct trial *trial);

/* outcomes.c: a job that has run while `writer` stood still has been refused. */
void judge_rival(const struct job *rival, const struct job *writer);

/* outcomes.c: a job that was replaced while it was stopped has done no harm after it woke up.
 * `at_stop` is its log of that time, and the trial's surveys are from just before and after. */
void judge_late_waking(const struct trial *trial, const struct log *at_stop);

#endif
