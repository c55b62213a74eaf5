/* The lines on stderr. Scripts parse them, so their wording and spacing are SIONlib's. */
#ifndef PARTEST_REPORT_H
#define PARTEST_REPORT_H

#include "result.h"
#include "task.h"

void report_banner(const struct job *job);

void report_mode(const struct task *task);

/* Collective. Prints the lines of a phase, and returns the result of all tasks together. */
struct result report_phase(const struct task *task, struct result own);

void report_removal(const struct job *job, double seconds);

#endif
