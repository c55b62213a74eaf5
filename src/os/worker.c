/* The list of the process's workers. Calls on the default mutex and condition used here cannot
 * fail, so their results are not looked at. */
#include "os/worker.h"

#include "os/fork.h"
#include "os/thread.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static struct worker *workers; /* the latest first */
static _Thread_local bool is_worker;

static void forget_in_child(void)
{
    workers = NULL;
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    finished = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

AT_FORK(NULL, NULL, forget_in_child)

/* These four need the mutex. */

static void enlist(struct worker *worker)
{
    worker->next = workers;
    worker->forks = process_forks;
    worker->is_started = true;
    worker->is_done = false;
    workers = worker;
}

static void unlist(struct worker *worker)
{
    struct worker **link = &workers;
    while (*link != worker)
        link = &(*link)->next;
    *link = worker->next;
    worker->is_started = false;
}

static bool has_predecessor(const struct worker *worker)
{
    const struct worker *it = worker->next;
    while (it && (it->owner != worker->owner || it->is_done))
        it = it->next;
    return it && worker->owner;
}

/* Of all workers or of those without an owner, one with this key, which may be NULL for any. One
 * that is still running comes first. */
static struct worker *find(const char *key, bool with_owners)
{
    struct worker *found = NULL;
    for (struct worker *it = workers; it; it = it->next)
        if ((with_owners || !it->owner) && (!key || !strcmp(it->key, key)) &&
            (!found || !it->is_done))
            found = it;
    return found;
}

static void end(struct worker *worker, int err)
{
    worker->error = error_take();
    worker->error.code = err;
    pthread_mutex_lock(&mutex);
    worker->is_done = true;
    if (!err && !worker->owner) {
        unlist(worker);
        worker->dispose(worker);
    }
    pthread_cond_broadcast(&finished);
    pthread_mutex_unlock(&mutex);
}

static void take_turn_and_run(struct worker *worker)
{
    pthread_mutex_lock(&mutex);
    while (has_predecessor(worker))
        pthread_cond_wait(&finished, &mutex);
    pthread_mutex_unlock(&mutex);
    end(worker, worker->run(worker));
}

static void *be_worker(void *worker)
{
    is_worker = true;
    take_turn_and_run(worker);
    return NULL;
}

bool is_in_worker(void)
{
    return is_worker;
}

/* This is the last chance to tell of a failure. */
static void wait_at_exit(void)
{
    pthread_mutex_lock(&mutex);
    for (struct worker *it = workers; it; it = it->next)
        if (it->abandon && !it->is_done)
            it->abandon(it);
    for (const struct worker *it; (it = find(NULL, true)) && !it->is_done;)
        pthread_cond_wait(&finished, &mutex);
    for (const struct worker *it = workers; it; it = it->next)
        if (it->error.code && (it->tells_at_exit || !it->owner) && error_adopt(&it->error))
            error_report(NULL, -1, -1, 0, false);
    pthread_mutex_unlock(&mutex);
}

int worker_start(struct worker *worker)
{
    static bool watches_exit;
    pthread_t thread;
    pthread_mutex_lock(&mutex);
    if (!watches_exit)
        watches_exit = !atexit(wait_at_exit);
    enlist(worker);
    int err = watches_exit ? thread_start(&thread, be_worker, worker) : out_of_memory();
    if (err)
        unlist(worker);
    else
        (void)pthread_detach(thread); /* it is joinable, so this works */
    pthread_mutex_unlock(&mutex);
    return err;
}

static void enlist_now(struct worker *worker)
{
    pthread_mutex_lock(&mutex);
    enlist(worker);
    pthread_mutex_unlock(&mutex);
}

void worker_run_here(struct worker *worker)
{
    enlist_now(worker);
    take_turn_and_run(worker);
}

void worker_fail(struct worker *worker, int err)
{
    enlist_now(worker);
    end(worker, err);
}

bool worker_is_done(const struct worker *worker, bool *has_failed)
{
    pthread_mutex_lock(&mutex);
    bool is_done = worker->is_done;
    *has_failed = is_done && worker->error.code;
    pthread_mutex_unlock(&mutex);
    return is_done;
}

bool worker_is_of_parent(const struct worker *worker)
{
    return worker->forks != process_forks;
}

int worker_join(struct worker *worker)
{
    int err = 0;
    pthread_mutex_lock(&mutex);
    if (worker->is_started && !worker_is_of_parent(worker)) {
        while (!worker->is_done)
            pthread_cond_wait(&finished, &mutex);
        err = worker->error.code ? error_adopt(&worker->error) : 0;
        unlist(worker);
    }
    pthread_mutex_unlock(&mutex);
    return err;
}

int workers_wait(const char *key)
{
    struct worker *worker;
    pthread_mutex_lock(&mutex);
    while ((worker = find(key, false)) && !worker->is_done)
        pthread_cond_wait(&finished, &mutex);
    int err = worker ? error_adopt(&worker->error) : 0;
    if (worker) {
        unlist(worker);
        worker->dispose(worker);
    }
    pthread_mutex_unlock(&mutex);
    return err;
}

bool workers_are_listed(void)
{
    pthread_mutex_lock(&mutex);
    bool has_any = find(NULL, false);
    pthread_mutex_unlock(&mutex);
    return has_any;
}
