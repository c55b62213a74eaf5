/* One timed pass over the data: open, write or read, close. */
#ifndef PARTEST_PHASE_H
#define PARTEST_PHASE_H

#include "result.h"
#include "task.h"

/* Collective, and succeeds on all tasks or none. The result is this task's own. */
bool phase_run(struct task *task, struct result *result);

#endif
