/* Intervals, deadlines and signals. */
#include "series/schedule.h"

#include "mode/syntax.h"
#include "os/thread.h"
#include "sion_series.h"

/* Before the deadline a tenth of the job's time is kept free, but no more than this. It is for a
 * first checkpoint, whose cost nobody knows, and for the program's own end. */
#define MOST_MARGIN (300 * SECOND)

static int64_t now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static int64_t process_start;

__attribute__((constructor)) static void note_process_start(void)
{
    process_start = now();
}

/* From the start of the process to the end that Slurm has set. */
static int ask_slurm(int64_t *length)
{
    const char *text = getenv("SLURM_JOB_END_TIME");
    if (!text)
        return refuse("walltime needs a duration, as SLURM_JOB_END_TIME is not set");
    int64_t end = number_in(trimmed((struct slice){text, (int)strnlen(text, 100)}));
    if (end <= 0)
        return refuse("SLURM_JOB_END_TIME is \"%.100s\", not the seconds since 1970", text);
    *length = min64(end, NEVER / SECOND - 1) * SECOND - read_clock(CLOCK_REALTIME) + now() -
              process_start;
    return 0;
}

int schedule_start(struct schedule *schedule, const struct series_words *words)
{
    *schedule = (struct schedule){
        .every = words->every, .deadline = NEVER, .arrivals = signal_arrivals(words->signals)};
    schedule->last_checkpoint = schedule->last_call = now();
    int64_t length = words->walltime;
    if (length == ASK_SLURM && ask_slurm(&length))
        return REFUSED;
    if (length != NEVER)
        schedule->deadline = process_start + length - max64(0, min64(length / 10, MOST_MARGIN));
    for (uint64_t rest = words->signals; rest; rest &= rest - 1) {
        int err = signal_watch(__builtin_ctzll(rest));
        if (err)
            return err;
        schedule->signals |= rest & -rest;
    }
    return 0;
}

int schedule_stop(struct schedule *schedule)
{
    int err = 0;
    for (; schedule->signals; schedule->signals &= schedule->signals - 1)
        err = first_error(err, signal_unwatch(__builtin_ctzll(schedule->signals)));
    return err;
}

/* If the answer is not LAST now, the next can reach the program only two steps from now. A third
 * step, and twice the longest checkpoint, allow for a slow day. */
static int own_answer(struct schedule *schedule)
{
    int64_t time = now();
    int64_t step = max64(schedule->longest_step, time - schedule->last_call);
    /* The time up to the first call includes the program's setup, so it counts only that once. */
    schedule->longest_step = schedule->was_asked ? step : 0;
    schedule->was_asked = true;
    schedule->last_call = time;
    int64_t needed = 3 * step + 2 * schedule->longest_checkpoint;
    if (time + needed >= schedule->deadline ||
        signal_arrivals(schedule->signals) != schedule->arrivals)
        return SION_DUE_LAST;
    return time - schedule->last_checkpoint >= schedule->every ? SION_DUE_NOW : SION_DUE_NOT;
}

/* A member's part in the maximum is its answer, and above that the time that it has waited. */
enum { ANSWERS = SION_DUE_LAST + 1, MILLISECOND = SECOND / 1000 };

static int collect(struct schedule *schedule, struct team *team, int64_t *answer)
{
    int64_t maximum = 0;
    int err = schedule->under_way ? team->ops->finish_maximum(team, &maximum) : 0;
    int64_t waited = maximum / ANSWERS - (schedule->under_way ? schedule->waited : 0);
    schedule->last_call = min64(schedule->last_call + waited * MILLISECOND, now());
    schedule->waited = schedule->under_way ? 0 : schedule->waited;
    schedule->under_way = false;
    *answer = maximum % ANSWERS;
    schedule->ending |= *answer == SION_DUE_LAST;
    return err;
}

int schedule_settle(struct schedule *schedule, struct team *team)
{
    return collect(schedule, team, &(int64_t){SION_DUE_NOT});
}

int schedule_ask(struct schedule *schedule, struct team *team, bool is_urgent, int *due)
{
    int64_t answer;
    int err = collect(schedule, team, &answer);
    int64_t own = max64(own_answer(schedule), is_urgent ? SION_DUE_NOW : SION_DUE_NOT);
    if (team->size == 1) {
        answer = own;
        schedule->ending |= own == SION_DUE_LAST;
    } else if (!err && !schedule->ending) {
        err = team->ops->start_maximum(team, schedule->waited * ANSWERS + own);
        schedule->under_way = !err;
    }
    *due = schedule->ending ? SION_DUE_LAST : (int)answer;
    return err;
}

void schedule_discount(struct schedule *schedule, int64_t waited)
{
    schedule->last_call += waited;
    /* A short wait is not worth hiding another member's answer for one call. */
    schedule->waited = waited > SECOND / 4 ? waited / MILLISECOND : 0;
}

void schedule_pause(struct schedule *schedule)
{
    schedule->began = now();
}

void schedule_resume(struct schedule *schedule, bool succeeded)
{
    int64_t time = now();
    schedule->longest_checkpoint = max64(schedule->longest_checkpoint, time - schedule->began);
    schedule->last_call = time;
    if (succeeded)
        schedule->last_checkpoint = time;
}
