/* Threads meet at a barrier, thread 0 does the step for all, and they part at a second barrier.
 * OpenMP only introduces them: it cannot be asked for a barrier that outlives a parallel region. */
#include "openmp/team.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

/* What a thread brings to an exchange, and takes away. */
struct desk {
    int err;
    const struct error *error;
    struct mail *mail;
    int64_t ballot;
};

struct meeting {
    pthread_barrier_t barrier;
    atomic_int present;
    struct team *processes;
    struct desk *desks;
    struct parcel *parcels;
    struct error error; /* the outcome of the last exchange */
};

static void meet(const struct thread_team *self)
{
    /* It cannot fail on a barrier that was initialised. */
    (void)pthread_barrier_wait(&self->meeting->barrier);
}

static void exchange_for_all(struct meeting *meeting, int threads)
{
    struct mail all = {0};
    int64_t ballot = 0;
    int err = 0;
    for (struct desk *desk = meeting->desks; desk < meeting->desks + threads; desk++) {
        if (desk->err && !err)
            err = desk == meeting->desks ? desk->err : error_adopt(desk->error);
        ballot = max64(ballot, desk->ballot);
        put(&all.bytes, desk->mail->bytes.data, desk->mail->bytes.size);
        mail_free(desk->mail);
    }
    err = first_error(err, buffer_status(&all.bytes));
    if (err)
        mail_free(&all);
    err = meeting->processes->ops->exchange(meeting->processes, err, &all, &ballot);
    if (err)
        mail_free(&all);

    for_each_letter (letter, &all)
        put(&meeting->desks[letter->to % threads].mail->bytes, letter, letter_span(letter));
    mail_free(&all);
    meeting->error.code = 0;
    if (err)
        meeting->error = *error_pending();
    for (int thread = 0; thread < threads; thread++)
        meeting->desks[thread].ballot = ballot;
}

static int exchange(struct team *team, int err, struct mail *mail, int64_t *ballot)
{
    const struct thread_team *self = (struct thread_team *)team;
    struct meeting *meeting = self->meeting;
    meeting->desks[self->thread] = (struct desk){err, error_pending(), mail, *ballot};
    meet(self);
    if (!self->thread)
        exchange_for_all(meeting, team->threads);
    meet(self);
    *ballot = meeting->desks[self->thread].ballot;
    if (meeting->error.code)
        return first_error(err, error_adopt(&meeting->error));
    return buffer_status(&mail->bytes);
}

/* The threads of a process are always in one group, and only thread 0 can be its collector. */
static void relay_for_all(const struct team *team, struct meeting *meeting, struct relay relay)
{
    relay.parcels = meeting->parcels;
    for (int thread = 1; relay.group.collector == team->rank && thread < team->threads; thread++) {
        struct parcel *parcel = &relay.parcels[thread];
        if (parcel->size)
            parcel->err = relay.store(&relay, parcel, 0, parcel->data, parcel->size, OWN_PROCESS);
    }
    if (meeting->processes->ops->relay)
        meeting->processes->ops->relay(meeting->processes, &relay);
}

static void relay(struct team *team, const struct relay *relay)
{
    const struct thread_team *self = (struct thread_team *)team;
    self->meeting->parcels[self->thread] = *relay->parcels;
    meet(self);
    if (!self->thread)
        relay_for_all(team, self->meeting, *relay);
    meet(self);
    relay->parcels->err = self->meeting->parcels[self->thread].err;
}

static int node(struct team *team, int64_t *node)
{
    struct team *processes = thread_team_processes((struct thread_team *)team);
    return processes && processes->ops->node ? processes->ops->node(processes, node) : 0;
}

static bool has_ended(const struct team *team)
{
    return team_has_ended(((const struct thread_team *)team)->meeting->processes);
}

static void free_meeting(struct meeting *meeting)
{
    free(meeting->processes);
    free(meeting->desks);
    free(meeting->parcels);
    free(meeting);
}

static int release(struct team *team)
{
    const struct thread_team *self = (struct thread_team *)team;
    struct meeting *meeting = self->meeting;
    int err = self->thread ? 0 : team_release(meeting->processes);
    if (atomic_fetch_sub(&meeting->present, 1) == 1) {
        (void)pthread_barrier_destroy(&meeting->barrier);
        free_meeting(meeting);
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

static int call_meeting(struct meeting **result, struct team *processes, int threads)
{
    struct meeting *meeting;
    int err = ALLOCATE(meeting, 1);
    if (!err && (ALLOCATE(meeting->desks, threads) || ALLOCATE(meeting->parcels, threads) ||
                 allocate(&meeting->processes, 1, processes->ops->size) ||
                 pthread_barrier_init(&meeting->barrier, NULL, threads)))
        err = out_of_memory();
    bool ready = !err;
    err = agree_on_threads(processes, threads, err);
    if (!ready || err) {
        if (ready)
            (void)pthread_barrier_destroy(&meeting->barrier);
        if (meeting)
            free_meeting(meeting);
        return first_error(err, team_release(processes));
    }
    processes->threads = threads;
    memcpy(meeting->processes, processes, processes->ops->size);
    meeting->present = threads;
    *result = meeting;
    return 0;
}

int thread_team_init(struct thread_team *self, struct team *processes, int err)
{
    /* Thread 0 must be the one to fill this in, and `single` may pick any. */
    struct welcome {
        struct meeting *meeting;
        const struct error *error;
    } mine = {0}, *common;
    int thread = omp_get_thread_num(), threads = omp_get_num_threads();

#pragma omp single copyprivate(common)
    common = &mine;
    if (!thread) {
        struct meeting *called = NULL;
        if (err || call_meeting(&called, processes, threads))
            common->error = error_pending();
        common->meeting = called;
    }
#pragma omp barrier
    struct meeting *meeting = common->meeting;
    err = meeting ? 0 : error_adopt(common->error);
#pragma omp barrier
    if (!meeting)
        return err;

    processes = meeting->processes;
    *self = (struct thread_team){
        {&ops, processes->rank * threads + thread, processes->size * threads, threads},
        meeting,
        thread};
    return 0;
}

struct team *thread_team_processes(const struct thread_team *self)
{
    return self->thread ? NULL : self->meeting->processes;
}

int thread_team_check(struct team *team)
{
    if (team->ops != &ops || team->threads == omp_get_num_threads())
        return 0;
    return refuse("%d threads cannot close what %d opened", omp_get_num_threads(), team->threads);
}
