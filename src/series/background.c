/* A checkpoint in the background. The program's writes go to a recorder. After the end, a worker
 * waits until those are replayed, and then runs the usual commit, on a proxy of the team. */
#include "series/series.h"

#include "os/thread.h"

/* A call waits for the workers' next collective step for this part of a program's step, so that
 * with long steps a commit needs few calls. */
enum { STEP_PER_PATIENCE = 50 };
#define LEAST_PATIENCE (SECOND / 5000)
#define MOST_PATIENCE (SECOND / 4)

static int64_t now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int series_open_background(struct series *series)
{
    struct background *it = &series->background;
    struct team *team = series->team;
    struct server_link *server = NULL;
    int64_t most = series->words.series.background;
    if (!most)
        return 0;
    int err = team->ops->connect ? team->ops->connect(team, most, &server) : 0;
    recorder_init(&it->recorder, most, server);
    if ((err = proxy_init(&it->proxy, team, err)))
        return err;
    /* The steps of a team of one need no communication. */
    if (team->size == 1 && !it->proxy.second && !(err = ALLOCATE(it->proxy.second, 1)))
        *it->proxy.second = solo_team();
    series->team = &it->proxy.team;
    return err;
}

static int commit(struct worker *worker)
{
    struct series *series = worker->owner;
    struct background *it = &series->background;
    struct container *container = it->container;
    int err = container->recorder ? recorder_finish(container) : 0;
    stats_charge(&container->stats, TRANSFER);
    if ((err = series_commit(series, container, err)))
        error_append("; so step %" PRId64 " has failed in the background", series->writing.step);
    it->longest = max64(it->longest, now() - it->waits.background_since - it->proxy.idle);
    proxy_expect_steps(&it->proxy, false);
    return err;
}

static void abandon(struct worker *worker)
{
    proxy_abandon(&((struct series *)worker->owner)->background.proxy);
}

/* If no thread can be had, the program's own does the work. That takes the collective steps by
 * itself, so it has to wait for a call in which all members wait. */
static void start_if_possible(struct series *series, bool waits)
{
    struct background *it = &series->background;
    if (it->is_started || (it->container->recorder && !recorder_hear_server(&it->recorder, waits)))
        return;
    it->worker =
        (struct worker){commit, abandon, .owner = series, .tells_at_exit = series_speaks(series)};
    proxy_expect_steps(&it->proxy, true);
    if ((it->is_started = !worker_start(&it->worker)))
        return;
    error_forget();
    proxy_expect_steps(&it->proxy, false);
    if ((it->is_started = waits)) {
        it->proxy.stands_in = true;
        worker_run_here(&it->worker);
        it->proxy.stands_in = false;
    }
}

void series_commit_later(struct series *series, struct container *container)
{
    struct background *it = &series->background;
    if (container->recorder)
        recorder_end_log(container->recorder);
    stats_charge(&container->stats, TRANSFER);
    it->waits = (struct waits){.standstill = container->stats.spent[OPENING] +
                                             container->stats.spent[TRANSFER],
                               .background_since = now(),
                               .idle = &it->proxy.idle};
    container->stats.waits = &it->waits;
    it->proxy.idle = 0;
    it->copy_time = queue_time_to_finish(&series->copies);
    it->container = container;
    it->is_started = false;
    start_if_possible(series, false);
}

static void join(struct background *it)
{
    struct error own = error_take();
    if (worker_join(&it->worker))
        it->failure = error_take();
    error_restore(&own);
    container_free(it->container);
    it->container = NULL;
}

static int serve(struct background *it, int64_t patience)
{
    it->waits.since = now();
    int err = proxy_serve(&it->proxy, patience);
    int64_t since = atomic_exchange(&it->waits.since, 0);
    it->waits.standstill += now() - since;
    return err;
}

/* A generous guess at the time until one more checkpoint would be committed. */
static int64_t time_to_finish(struct background *it)
{
    int64_t running = it->container ? now() - it->waits.background_since : 0;
    bool is_idle = it->container && proxy_has_step(&it->proxy);
    int64_t each = max64(it->longest, is_idle ? 0 : running - it->proxy.idle);
    return (it->container ? each : 0) + each + each / 2;
}

int series_attend_background(struct series *series, bool all_are_ready, struct outlook *outlook)
{
    struct background *it = &series->background;
    int64_t patience = series->schedule.longest_step / STEP_PER_PATIENCE;
    int err = 0;
    if (it->container)
        start_if_possible(series, false);
    if (all_are_ready)
        err = serve(it, max64(LEAST_PATIENCE, min64(patience, MOST_PATIENCE)));
    if (it->container && it->is_started && worker_is_done(&it->worker, &(bool){false}))
        join(it);
    outlook->is_urgent |= it->failure.code != 0;
    outlook->is_ready = it->container && proxy_has_step(&it->proxy);
    outlook->copy_time = time_to_finish(it) +
                         (it->container ? it->copy_time : queue_time_to_finish(&series->copies));
    return err;
}

void series_await_background(struct series *series)
{
    struct background *it = &series->background;
    if (!it->container)
        return;
    it->waits.since = now();
    start_if_possible(series, true);
    (void)proxy_serve(&it->proxy,
                      NEVER); /* it cannot fail; the worker hears of its steps' errors */
    join(it);
}

int series_finish_background(struct series *series)
{
    series_await_background(series);
    return series->background.failure.code ? error_adopt(&series->background.failure) : 0;
}

int series_clear_background(struct series *series)
{
    struct background *it = &series->background;
    if (it->is_told)
        it->failure.code = 0;
    int err = series_finish_background(series);
    it->is_told = err;
    return err;
}
