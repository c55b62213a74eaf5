/* sionrun at work. A *try* is one start of the command. */
#ifndef RUN_SUPERVISOR_H
#define RUN_SUPERVISOR_H

#include "series/watch.h"
#include "slurm.h"

struct supervisor {
    const char *folder;
    char **arguments; /* of the command */
    int most_tries;
    int64_t hang; /* 0: not given */

    struct watch_of_run watch;
    struct slurm slurm;
    int64_t started; /* in seconds since 1970 */
    int tries;
    int64_t longest_step;
    int end_signal;   /* the first that has asked sionrun to end, or 0 */
    bool had_signal;  /* any */
    bool is_orphaned; /* the first process has been killed, so nobody waits for the result */
};

/* try.c */

enum stop { NOT_STARTED, BY_ITSELF, FOR_HANGING, FOR_TIME };

struct
try {
    enum stop stop;
    int status;
    struct outcome outcome;
};

struct try run_try(struct supervisor *it);

/* Waits for at most so many nanoseconds, or until `command` ends or a signal comes, which it passes
 * on. `command` may be NULL. */
void attend(struct supervisor *it, struct command *command, int64_t time);

/* Whether less is left of a Slurm job than this part of the margin that a series keeps free. */
bool is_time_short(struct supervisor *it, int parts);

/* Whether the command is that program. */
bool command_is(const struct supervisor *it, const char *program);

/* decide.c. Gives the exit status. */
int supervise(struct supervisor *it);

#endif
