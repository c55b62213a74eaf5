/* Threads meet at a barrier, thread 0 does the step for all, and they part at a second barrier.
 * OpenMP only introduces them: it cannot be asked for a barrier that outlives a parallel region. */
#include "openmp/team.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

/* What a thread brings to an exchange, and takes away. */
struct contribution {
    int err;
    const struct error *error;
    struct messages *messages;
    struct maxima maxima;
};

struct shared {
    pthread_barrier_t barrier;
    atomic_int present;
    struct team *processes;
    struct contribution *contributions;
    struct relayed_write *writes;
    struct error error; /* the outcome of the last exchange */
};

static void wait_for_all(const struct thread_team *self)
{
    /* It cannot fail on a barrier that was initialised. */
    (void)pthread_barrier_wait(&self->shared->barrier);
}

static void exchange_for_all(struct shared *shared, int threads)
{
    struct messages all = {0};
    struct maxima maxima = shared->contributions->maxima;
    int err = 0;
    for (struct contribution *contribution = shared->contributions;
         contribution < shared->contributions + threads; contribution++) {
        if (contribution->err && !err)
            err = contribution == shared->contributions ? contribution->err
                                                        : error_adopt(contribution->error);
        raise_maxima(&maxima, &contribution->maxima);
        put(&all.bytes, contribution->messages->bytes.data, contribution->messages->bytes.size);
        messages_free(contribution->messages);
    }
    err = first_error(err, buffer_status(&all.bytes));
    if (err)
        messages_free(&all);
    err = shared->processes->ops->exchange(shared->processes, err, &all, &maxima);
    if (err)
        messages_free(&all);

    for_each_message (message, &all)
        put(&shared->contributions[message->to % threads].messages->bytes, message,
            message_span(message));
    messages_free(&all);
    shared->error.code = 0;
    if (err)
        shared->error = *error_pending();
    for (int thread = 0; thread < threads; thread++)
        shared->contributions[thread].maxima = maxima;
}

static int exchange(struct team *team, int err, struct messages *messages, struct maxima *maxima)
{
    const struct thread_team *self = (struct thread_team *)team;
    struct shared *shared = self->shared;
    shared->contributions[self->thread] =
        (struct contribution){err, error_pending(), messages, *maxima};
    wait_for_all(self);
    if (!self->thread)
        exchange_for_all(shared, team->threads);
    wait_for_all(self);
    *maxima = shared->contributions[self->thread].maxima;
    if (shared->error.code)
        return first_error(err, error_adopt(&shared->error));
    return buffer_status(&messages->bytes);
}

/* The threads of a process are always in one group, and only thread 0 can be its collector. */
static void relay_for_all(const struct team *team, struct shared *shared, struct relay relay)
{
    relay.writes = shared->writes;
    for (int thread = 1; relay.group.collector == team->rank && thread < team->threads; thread++) {
        struct relayed_write *write = &relay.writes[thread];
        if (write->size)
            write->err = relay.store(&relay, write, 0, write->data, write->size, OWN_PROCESS);
    }
    if (shared->processes->ops->relay)
        shared->processes->ops->relay(shared->processes, &relay);
}

static void relay(struct team *team, const struct relay *relay)
{
    const struct thread_team *self = (struct thread_team *)team;
    self->shared->writes[self->thread] = *relay->writes;
    wait_for_all(self);
    if (!self->thread)
        relay_for_all(team, self->shared, *relay);
    wait_for_all(self);
    relay->writes->err = self->shared->writes[self->thread].err;
}

static int node(struct team *team, int64_t *node)
{
    struct team *processes = thread_team_processes((struct thread_team *)team);
    return processes && processes->ops->node ? processes->ops->node(processes, node) : 0;
}

static bool has_ended(const struct team *team)
{
    return team_has_ended(((const struct thread_team *)team)->shared->processes);
}

static void free_shared(struct shared *shared)
{
    free(shared->processes);
    free(shared->contributions);
    free(shared->writes);
    free(shared);
}

static int release(struct team *team)
{
    const struct thread_team *self = (struct thread_team *)team;
    struct shared *shared = self->shared;
    int err = self->thread ? 0 : team_release(shared->processes);
    if (atomic_fetch_sub(&shared->present, 1) == 1) {
        (void)pthread_barrier_destroy(&shared->barrier);
        free_shared(shared);
    }
    return err;
}

static const struct team_ops ops = {.size = sizeof(struct thread_team),
                                    .exchange = exchange,
                                    .relay = relay,
                                    .node = node,
                                    .has_ended = has_ended,
                                    .release = release};

static int agree_on_threads(struct team *processes, int threads, int err)
{
    int64_t most = threads;
    err = team_exchange(processes, err, NULL, &most);
    if (!err && most != threads)
        err = refuse("one process has %d threads and another %d", threads, (int)most);
    if (!err && threads > INT_MAX / processes->size)
        err = refuse("there are more than %d threads in all", INT_MAX);
    return team_agree(processes, err);
}

static int make_shared(struct shared **result, struct team *processes, int threads)
{
    struct shared *shared;
    int err = ALLOCATE(shared, 1);
    if (!err && (ALLOCATE(shared->contributions, threads) || ALLOCATE(shared->writes, threads) ||
                 allocate(&shared->processes, 1, processes->ops->size) ||
                 pthread_barrier_init(&shared->barrier, NULL, threads)))
        err = out_of_memory();
    bool ready = !err;
    err = agree_on_threads(processes, threads, err);
    if (!ready || err) {
        if (ready)
            (void)pthread_barrier_destroy(&shared->barrier);
        if (shared)
            free_shared(shared);
        return first_error(err, team_release(processes));
    }
    processes->threads = threads;
    memcpy(shared->processes, processes, processes->ops->size);
    shared->present = threads;
    *result = shared;
    return 0;
}

int thread_team_init(struct thread_team *self, struct team *processes, int err)
{
    /* Thread 0 must be the one to fill this in, and `single` may pick any. */
    struct welcome {
        struct shared *shared;
        const struct error *error;
    } mine = {0}, *common;
    int thread = omp_get_thread_num(), threads = omp_get_num_threads();

#pragma omp single copyprivate(common)
    common = &mine;
    if (!thread) {
        struct shared *called = NULL;
        if (err || make_shared(&called, processes, threads))
            common->error = error_pending();
        common->shared = called;
    }
#pragma omp barrier
    struct shared *shared = common->shared;
    err = shared ? 0 : error_adopt(common->error);
#pragma omp barrier
    if (!shared)
        return err;

    processes = shared->processes;
    *self = (struct thread_team){
        {&ops, processes->rank * threads + thread, processes->size * threads, threads, IN_OPEN},
        shared,
        thread};
    return 0;
}

struct team *thread_team_processes(const struct thread_team *self)
{
    return self->thread ? NULL : self->shared->processes;
}

int thread_team_check(struct team *team)
{
    if (team->ops != &ops || team->threads == omp_get_num_threads())
        return 0;
    return refuse("%d threads cannot close what %d opened", omp_get_num_threads(), team->threads);
}
