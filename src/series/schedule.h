/* When a checkpoint is due. Each member goes by its own clock and signals, and the most urgent
 * answer counts. That maximum is started in one call and collected in the next, so nobody waits. */
#ifndef SERIES_SCHEDULE_H
#define SERIES_SCHEDULE_H

#include "mode/mode.h"
#include "team/team.h"

/* All times are those of a clock that is never set. */
struct schedule {
    int64_t every, deadline; /* or NEVER */
    uint64_t signals;        /* those that are being watched */
    unsigned arrivals;       /* of those, before the open */
    int64_t last_checkpoint, last_call, began;
    int64_t longest_step, longest_checkpoint;
    int64_t waited; /* in milliseconds, until the others have been told */
    bool was_asked;
    bool under_way; /* a maximum */
    bool ending;    /* the team knows that the job is about to end */
};

/* It must be stopped, even after an error. */
int schedule_start(struct schedule *schedule, const struct series_words *words);
int schedule_stop(struct schedule *schedule);

/* Collective: sets *due to a SION_DUE_ constant. One member that is urgent makes a checkpoint due.
 */
int schedule_ask(struct schedule *schedule, struct team *team, bool is_urgent, int *due);

/* At one member, before its next question: takes a time that the series itself has waited there out
 * of the step. The others, who have waited for that member, hear of it with its answer. */
void schedule_discount(struct schedule *schedule, int64_t waited);

/* Collective, before any other use of the team: collects the answer that is under way. */
int schedule_settle(struct schedule *schedule, struct team *team);

/* Around writing or reading a checkpoint. */
void schedule_pause(struct schedule *schedule);
void schedule_resume(struct schedule *schedule, bool succeeded);

/* signals.c. A handler stays installed as long as any series watches its signal. */
int signal_watch(int number);
int signal_unwatch(int number);
unsigned signal_arrivals(uint64_t signals);

#endif
