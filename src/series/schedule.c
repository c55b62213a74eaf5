/* Intervals, deadlines and signals. */
#include "series/schedule.h"

#include <signal.h>

#include "mode/syntax.h"
#include "os/process.h"
#include "os/thread.h"
#include "series/signals.h"
#include "sion_series.h"

static int64_t now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static int64_t loaded_at;

__attribute__((constructor)) static void note_loading(void)
{
    loaded_at = now();
}

/* A process may run for long before it loads the library, as an interpreter does. */
static int64_t process_start(void)
{
    return min64(loaded_at, now() - process_age());
}

/* Sets *end to that which Slurm has set, or to NEVER. */
static int ask_slurm(const struct series_words *words, const char *name, int64_t *end)
{
    const char *text = getenv("SLURM_JOB_END_TIME");
    *end = NEVER;
    if (!text && !words->signals)
        return refuse(
            "walltime needs a duration, as SLURM_JOB_END_TIME is not set; write one, as in "
            "walltime=12h, or give a signal=NAME");
    if (!text && name)
        warn(ROOT, name,
             "SLURM_JOB_END_TIME is not set, so only the signal tells of the job's end");
    if (!text)
        return 0;
    int64_t seconds = number_in(trimmed((struct slice){text, (int)strnlen(text, 100)}));
    if (seconds <= 0)
        return refuse("SLURM_JOB_END_TIME is \"%.100s\", not the seconds since 1970", text);
    *end = min64(seconds, NEVER / SECOND / 2) * SECOND - read_clock(CLOCK_REALTIME) + now();
    return 0;
}

static int set_deadline(struct schedule *schedule, const struct series_words *words,
                        bool asks_slurm, const char *name)
{
    int64_t end = NEVER;
    asks_slurm = words->walltime == ASK_SLURM || (asks_slurm && getenv("SLURM_JOB_END_TIME"));
    if (words->walltime == NEVER && !asks_slurm)
        return 0;
    int64_t start = process_start();
    int err = asks_slurm ? ask_slurm(words, name, &end) : 0;
    if (words->walltime != ASK_SLURM && words->walltime != NEVER)
        end = min64(end, start + words->walltime);
    if (!err && end != NEVER)
        schedule->deadline = end - margin_before_end(end - start);
    schedule->extends = asks_slurm || getenv("SLURM_JOB_ID");
    return err;
}

static struct watch watch_of(uint64_t signals)
{
    return (struct watch){signals, signal_arrivals(signals)};
}

static bool has_arrived(const struct watch *watch)
{
    return signal_arrivals(watch->signals) != watch->arrivals;
}

int schedule_start(struct schedule *schedule, const struct series_words *words, bool asks_slurm,
                   const char *name)
{
    *schedule = (struct schedule){.every = words->every,
                                  .deadline = NEVER,
                                  .to_end = watch_of(words->signals),
                                  .to_save = watch_of(words->save_signals)};
    schedule->last_checkpoint = schedule->last_call = now();
    int err = set_deadline(schedule, words, asks_slurm, name);
    if (schedule->deadline != NEVER && signal_is_free(SIGCONT))
        schedule->to_continue = watch_of((uint64_t)1 << SIGCONT);
    for (uint64_t rest = words->signals | words->save_signals | schedule->to_continue.signals;
         !err && rest; rest &= rest - 1)
        if (!(err = signal_watch(__builtin_ctzll(rest))))
            schedule->watched |= rest & -rest;
    return err;
}

bool schedule_was_warned(const struct schedule *schedule)
{
    return has_arrived(&schedule->to_end);
}

int schedule_stop(struct schedule *schedule)
{
    bool is_ending = schedule->ending || has_arrived(&schedule->to_end);
    int err = 0;
    schedule_resume(schedule, false);
    for (; schedule->watched; schedule->watched &= schedule->watched - 1)
        err = first_error(err, signal_unwatch(__builtin_ctzll(schedule->watched), is_ending));
    return err;
}

/* Takes the time of a step or a checkpoint into account, unless the process was suspended in it.
 * For how long is then known only roughly: no less than what exceeds twice the usual time. */
static void note_duration(struct schedule *schedule, int64_t duration, int64_t *longest)
{
    if (!has_arrived(&schedule->to_continue))
        *longest = max64(*longest, duration);
    else if (schedule->extends && *longest)
        schedule->deadline += max64(0, duration - 2 * *longest);
    schedule->to_continue = watch_of(schedule->to_continue.signals);
}

/* If the answer is not LAST now, the next can reach the program only two steps from now. A third
 * step, and twice the longest checkpoint, allow for a slow day. */
static int own_answer(struct schedule *schedule, struct outlook outlook)
{
    int64_t time = now();
    /* The time up to the first call is mostly that of the program's setup. */
    note_duration(schedule, time - schedule->last_call,
                  schedule->was_asked ? &schedule->longest_step : &(int64_t){0});
    schedule->was_asked = true;
    schedule->last_call = time;
    signals_note_step();
    int64_t needed =
        3 * schedule->longest_step + 2 * schedule->longest_checkpoint + outlook.copy_time;
    if (time + needed >= schedule->deadline || has_arrived(&schedule->to_end))
        return SION_DUE_LAST;
    return outlook.is_urgent || has_arrived(&schedule->to_save) ||
                   time - schedule->last_checkpoint >= schedule->every
               ? SION_DUE_NOW
               : SION_DUE_NOT;
}

enum { ANSWER, WAITED, IS_LATE };

int schedule_collect(struct schedule *schedule, struct team *team, bool *all_are_ready)
{
    struct maxima most = {.of[IS_LATE] = true};
    int err = schedule->under_way ? team->ops->finish_maxima(team, &most) : 0;
    int64_t waited = most.of[WAITED] - (schedule->under_way ? schedule->waited : 0);
    schedule->last_call = min64(schedule->last_call + waited, now());
    schedule->waited = schedule->under_way ? 0 : schedule->waited;
    schedule->under_way = false;
    schedule->answer = (int)most.of[ANSWER];
    schedule->ending |= schedule->answer == SION_DUE_LAST;
    *all_are_ready = !err && !most.of[IS_LATE];
    return err;
}

int schedule_ask(struct schedule *schedule, struct team *team, int err, struct outlook outlook,
                 int *due)
{
    int own = own_answer(schedule, outlook);
    if (team->size == 1) {
        schedule->answer = own;
        schedule->ending |= own == SION_DUE_LAST;
    } else if (!err && !schedule->ending) {
        err = team->ops->start_maxima(
            team,
            (struct maxima){
                {[ANSWER] = own, [WAITED] = schedule->waited, [IS_LATE] = !outlook.is_ready}});
        schedule->under_way = !err;
    }
    *due = schedule->ending ? SION_DUE_LAST : schedule->answer;
    return err;
}

void schedule_discount(struct schedule *schedule, int64_t waited)
{
    schedule->last_call += waited;
    schedule->waited = waited;
}

void schedule_pause(struct schedule *schedule)
{
    schedule->began = now();
    schedule->saves_at_pause = signal_arrivals(schedule->to_save.signals);
    if (!schedule->is_paused)
        signals_note_work(true);
    schedule->is_paused = true;
}

void schedule_resume(struct schedule *schedule, bool succeeded)
{
    int64_t time = now();
    if (!schedule->is_paused)
        return;
    schedule->is_paused = false;
    signals_note_work(false);
    note_duration(schedule, time - schedule->began, &schedule->longest_checkpoint);
    schedule->last_call = time;
    if (succeeded) {
        schedule->last_checkpoint = time;
        schedule->to_save.arrivals = schedule->saves_at_pause;
    }
}
