/* When a checkpoint is due. Each member goes by its own clock and signals, and the most urgent
 * answer counts. That maximum is started in one call and collected in the next, so nobody waits. */
#ifndef SERIES_SCHEDULE_H
#define SERIES_SCHEDULE_H

#include "mode/mode.h"
#include "team/team.h"

/* Some signals, and how often they had arrived when that was last noted. */
struct watch {
    uint64_t signals;
    unsigned arrivals;
};

/* All times are those of a clock that is never set. */
struct schedule {
    int64_t every, deadline; /* or NEVER */
    uint64_t watched;        /* all signals for which it has a handler */
    struct watch to_end, to_save, to_continue;
    unsigned saves_at_pause; /* the arrivals of `to_save` that the open checkpoint will answer */
    int64_t last_checkpoint, last_call, began;
    int64_t longest_step, longest_checkpoint;
    int64_t waited; /* the time given to schedule_discount, until the next maximum has spread it */
    int answer;     /* that was collected last */
    bool was_asked, is_paused;
    bool extends;   /* a suspension moves the deadline */
    bool under_way; /* a maximum has been started and not collected */
    bool ending;    /* the team knows that the job is about to end */
};

/* Before a job's end a tenth of its time is kept free, but at most 5 minutes. That is for a first
 * checkpoint, whose cost nobody knows, and for the program's own end. */
static inline int64_t margin_before_end(int64_t time_of_job)
{
    return max64(0, min64(time_of_job / 10, 300 * SECOND));
}

/* Whether this process has had a signal that announces the job's end. */
bool schedule_was_warned(const struct schedule *schedule);

/* It must be stopped, even after an error. With `asks_slurm` the end that Slurm has set counts
 * whatever the words say. `name` is NULL, or that of a series that may warn. */
int schedule_start(struct schedule *schedule, const struct series_words *words, bool asks_slurm,
                   const char *name);
int schedule_stop(struct schedule *schedule);

/* What one member knows besides its clock and its signals. */
struct outlook {
    bool is_urgent;    /* a checkpoint is due */
    int64_t copy_time; /* for which the close would wait after one more checkpoint */
    bool is_ready;     /* its worker waits for a collective step */
};

/* The two halves of a question, which are collective. The first collects the answer that is under
 * way, and comes before any other use of the team. The second sets *due to a SION_DUE_ constant. */
int schedule_collect(struct schedule *schedule, struct team *team, bool *all_are_ready);
int schedule_ask(struct schedule *schedule, struct team *team, int err, struct outlook outlook,
                 int *due);

/* At one member, before its next schedule_ask: the library has waited so long there, which must not
 * count as part of the program's step. The other members, who had to wait for this one, subtract it
 * too when they collect the next answer. */
void schedule_discount(struct schedule *schedule, int64_t waited);

static inline int schedule_settle(struct schedule *schedule, struct team *team)
{
    return schedule_collect(schedule, team, &(bool){false});
}

/* Around writing or reading a checkpoint. Resuming what is not paused does nothing. */
void schedule_pause(struct schedule *schedule);
void schedule_resume(struct schedule *schedule, bool succeeded);

#endif
