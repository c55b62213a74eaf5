/* Handing collective steps from one thread to the other. Calls on the default mutex and condition
 * used here cannot fail, so their results are not looked at. */
#include "team/proxy.h"

#include "os/thread.h"
#include "os/worker.h"

/* One call of a team's function, with its arguments. */
struct step {
    enum { EXCHANGE, BROADCAST, NODE, TRANSFER, RELAY } kind;
    int err; /* before and after */
    struct messages *messages;
    struct maxima *maxima;
    void *bytes; /* or the node, the transfers, or the relay */
    size_t size;
    struct error *error; /* the pending one of the worker */
};

static int take_step(struct team *team, const struct step *step)
{
    switch (step->kind) {
    case EXCHANGE:
        return team->ops->exchange(team, step->err, step->messages, step->maxima);
    case BROADCAST:
        return team->ops->broadcast(team, step->bytes, step->size);
    case NODE:
        return team->ops->node(team, step->bytes);
    case TRANSFER:
        return team->ops->transfer(team, step->bytes, step->size);
    default:
        team->ops->relay(team, step->bytes);
        return 0;
    }
}

static struct team *real_team(struct team *team)
{
    struct team *real = ((struct proxy *)team)->real;
    real->call = team->call;
    return real;
}

static int await_service(struct proxy *proxy, struct step *step)
{
    int64_t start = read_clock(CLOCK_MONOTONIC);
    step->error = error_pending();
    pthread_mutex_lock(&proxy->mutex);
    proxy->waiting = step;
    pthread_cond_broadcast(&proxy->changed);
    while (proxy->waiting && !proxy->is_abandoned)
        pthread_cond_wait(&proxy->changed, &proxy->mutex);
    bool is_served = !proxy->waiting;
    proxy->waiting = NULL;
    pthread_mutex_unlock(&proxy->mutex);
    proxy->idle += read_clock(CLOCK_MONOTONIC) - start;
    if (is_served)
        return step->err;
    if (step->maxima)
        *step->maxima = (struct maxima){0};
    return fail(ESHUTDOWN, "the program has ended without closing the series");
}

static int route(struct team *team, struct step step)
{
    struct proxy *proxy = (struct proxy *)team;
    if (proxy->second && (is_in_worker() || proxy->stands_in))
        return take_step(proxy->second, &step);
    return is_in_worker() ? await_service(proxy, &step) : take_step(real_team(team), &step);
}

static int exchange(struct team *team, int err, struct messages *messages, struct maxima *maxima)
{
    return route(team, (struct step){EXCHANGE, err, messages, .maxima = maxima});
}

static int broadcast(struct team *team, void *bytes, size_t size)
{
    return route(team, (struct step){BROADCAST, .bytes = bytes, .size = size});
}

static int node(struct team *team, int64_t *node)
{
    return route(team, (struct step){NODE, .bytes = node});
}

static int transfer(struct team *team, const struct transfer *transfers, size_t count)
{
    return route(team, (struct step){TRANSFER, .bytes = (void *)transfers, .size = count});
}

static void relay(struct team *team, const struct relay *relay)
{
    int err = route(team, (struct step){RELAY, .bytes = (void *)relay});
    relay->writes->err = first_error(relay->writes->err, err);
}

static int start_maxima(struct team *team, struct maxima values)
{
    return real_team(team)->ops->start_maxima(real_team(team), values);
}

static int finish_maxima(struct team *team, struct maxima *maxima)
{
    return real_team(team)->ops->finish_maxima(real_team(team), maxima);
}

static bool has_ended(const struct team *team)
{
    return !is_in_worker() && team_has_ended(((const struct proxy *)team)->real);
}

static int release(struct team *team)
{
    struct proxy *proxy = (struct proxy *)team;
    int err = proxy->second ? team_release(proxy->second) : 0;
    free(proxy->second);
    proxy->second = NULL;
    return first_error(err, team_release(proxy->real));
}

int proxy_init(struct proxy *proxy, struct team *real, int err)
{
    const struct team_ops *has = real->ops;
    *proxy = (struct proxy){
        *real,
        {sizeof *proxy, has->through_root, exchange, .broadcast = has->broadcast ? broadcast : NULL,
         .transfer = has->transfer ? transfer : NULL, .relay = has->relay ? relay : NULL,
         .node = has->node ? node : NULL, .start_maxima = start_maxima,
         .finish_maxima = finish_maxima, .has_ended = has_ended, .release = release},
        real,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER};
    proxy->team.ops = &proxy->ops;
    return has->duplicate ? has->duplicate(real, err, &proxy->second) : team_agree(real, err);
}

static void set_and_wake(struct proxy *proxy, bool *flag, bool value)
{
    pthread_mutex_lock(&proxy->mutex);
    *flag = value;
    pthread_cond_broadcast(&proxy->changed);
    pthread_mutex_unlock(&proxy->mutex);
}

void proxy_expect_steps(struct proxy *proxy, bool expects)
{
    set_and_wake(proxy, &proxy->expects_steps, expects && !proxy->second);
}

void proxy_abandon(struct proxy *proxy)
{
    set_and_wake(proxy, &proxy->is_abandoned, true);
}

/* NULL if none comes in time. */
static struct step *await_step(struct proxy *proxy, int64_t patience)
{
    int64_t end = patience == NEVER ? 0 : read_clock(CLOCK_MONOTONIC) + patience;
    int code = patience ? 0 : ETIMEDOUT;
    pthread_mutex_lock(&proxy->mutex);
    while (!code && !proxy->waiting && proxy->expects_steps)
        code = patience == NEVER
                   ? pthread_cond_wait(&proxy->changed, &proxy->mutex)
                   : pthread_cond_clockwait(&proxy->changed, &proxy->mutex, CLOCK_MONOTONIC,
                                            &(struct timespec){end / SECOND, end % SECOND});
    struct step *step = proxy->waiting;
    pthread_mutex_unlock(&proxy->mutex);
    return step;
}

bool proxy_has_step(struct proxy *proxy)
{
    return await_step(proxy, 0);
}

/* The worker's pending error is this thread's for the time of the step. */
static void serve(struct proxy *proxy, struct step *step)
{
    struct error own = error_take();
    error_restore(step->error);
    step->err = take_step(real_team(&proxy->team), step);
    *step->error = error_take();
    error_restore(&own);
    pthread_mutex_lock(&proxy->mutex);
    proxy->waiting = NULL;
    pthread_cond_broadcast(&proxy->changed);
    pthread_mutex_unlock(&proxy->mutex);
}

int proxy_serve(struct proxy *proxy, int64_t patience)
{
    /* All workers take the same steps, so all members know when they are amid transfers. */
    for (bool is_amid_transfers = false;;) {
        bool waits = is_amid_transfers || patience == NEVER;
        struct step *step = await_step(proxy, waits ? NEVER : patience);
        int64_t is_late = !step;
        int err = waits ? 0 : team_exchange(real_team(&proxy->team), 0, NULL, &is_late);
        if (err || is_late || !step)
            return err;
        is_amid_transfers = step->kind >= TRANSFER;
        serve(proxy, step);
    }
}
