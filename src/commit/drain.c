/* The threads that copy staged containers, and waiting for them. Calls on the default mutex and
 * condition used here cannot fail, so their results are not looked at. */
#include "commit/drain.h"

#include <time.h>

#include "commit/drain_status.h"
#include "os/fork.h"
#include "os/thread.h"

/* For so long a thread waits for the others after their last sign of life. */
#define PATIENCE_SECONDS 600

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static struct drain *drains;

void drain_free(struct drain *drain)
{
    fileset_free(&drain->fileset);
    free(drain->key);
    buffer_free(&drain->copies);
    buffer_free(&drain->homes);
    free(drain);
}

int drain_key(const char *name, char **key)
{
    char *target;
    *key = NULL;
    int err = print_new(&target, "%s", name);
    if (!err && !(err = path_follow(&target)))
        err = path_resolve(target, key);
    free(target);
    return err;
}

static const char *home_of(const struct drain *drain)
{
    return drain->homes.data;
}

static int deliver(const struct drain *drain)
{
    int err = 0;
    for (struct reader copies = reader_of(&drain->copies); !err && copies.left;) {
        struct staged_file staged;
        err = staged_file_load(&staged, take_text(&copies));
        if (!err)
            err = drain_file(&staged, take_text(&copies), home_of(drain));
        staged_file_free(&staged);
    }
    return err;
}

/* Waits until the root may commit, or, at the others, until it has. */
static int await_others(const struct drain *drain, bool *may_commit)
{
    struct drain_status now, before = {0};
    time_t changed = time(NULL);
    for (int64_t pause = 500000;; pause = min64(pause + pause / 8, 999999999)) {
        int err = drain_status_read(home_of(drain), drain->rank == ROOT, &now);
        bool are_ours = !err && now.identity == drain->identity;
        *may_commit = are_ours && drain->rank == ROOT && !now.missing;
        if (!are_ours || *may_commit)
            return err;
        if (now.failed)
            return fail_in(home_of(drain), EIO, "another task could not copy its part");
        if (now.heartbeat != before.heartbeat || now.missing != before.missing)
            changed = time(NULL);
        if (time(NULL) - changed > PATIENCE_SECONDS)
            return fail_in(home_of(drain), ETIMEDOUT, "the other tasks have stopped copying");
        before = now;
        (void)nanosleep(&(struct timespec){.tv_nsec = pause},
                        NULL); /* a shorter nap does no harm */
    }
}

static int check_arrival(const struct drain *drain)
{
    struct summary found;
    int err = 0;
    /* This node may go on showing the old file for a moment. */
    for (int tries = 0; !err && tries < 100; tries++) {
        err = summarize(home_of(drain), &found);
        if (!err && is_closed_with(&found, drain->identity))
            return 0;
        (void)nanosleep(&(struct timespec){.tv_nsec = 1000000L * tries}, NULL);
    }
    return err ? err : fail_in(home_of(drain), ESTALE, "another writer has taken the name");
}

static int carry_out(const struct drain *drain)
{
    bool may_commit = false;
    int err = deliver(drain);
    if (!err)
        err = await_others(drain, &may_commit);
    if (!err)
        err = may_commit ? drain_commit(&drain->fileset, &drain->homes, drain->identity)
                         : check_arrival(drain);
    if (err)
        drain_status_note_failure(home_of(drain), drain->identity);
    for (struct reader copies = reader_of(&drain->copies); !err && !drain->keep && copies.left;) {
        if (path_remove(take_text(&copies)))
            error_warn(drain->rank);
        (void)take_text(&copies);
    }
    return err;
}

static void unlist(const struct drain *drain)
{
    struct drain **link = &drains;
    while (*link != drain)
        link = &(*link)->next;
    *link = drain->next;
}

static void *run(void *argument)
{
    struct drain *drain = argument;
    if (carry_out(drain)) {
        struct error cause = error_take();
        error_note(cause.code, home_of(drain), "the staged copy did not arrive: %.4000s",
                   cause.text);
        drain->error = error_take();
    }
    lock_release(&drain->lock);
    pthread_mutex_lock(&mutex);
    drain->done = true;
    if (!drain->error.code) {
        unlist(drain);
        drain_free(drain);
    }
    pthread_cond_broadcast(&finished);
    pthread_mutex_unlock(&mutex);
    return NULL;
}

/* A child has none of the threads, and must not wait for them when it exits. */
static void forget_in_child(void)
{
    drains = NULL;
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    finished = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

AT_FORK(NULL, NULL, forget_in_child)

/* This is the last chance to tell of a failure. */
static void wait_at_exit(void)
{
    while (drain_wait(NULL))
        error_report(NULL, -1, -1, 0, false);
}

void drain_start(struct drain *drain)
{
    static bool watches_exit;
    pthread_mutex_lock(&mutex);
    drain->next = drains;
    drains = drain;
    if (!watches_exit)
        watches_exit = !atexit(wait_at_exit);
    bool may_return = watches_exit;
    pthread_mutex_unlock(&mutex);

    pthread_t thread;
    if (may_return && !thread_start(&thread, run, drain)) {
        (void)pthread_detach(thread); /* it is joinable, so this works */
        return;
    }
    error_forget();
    run(drain);
}

/* One that is still running, if there is any. */
static struct drain *find(const char *key)
{
    struct drain *found = NULL;
    for (struct drain *drain = drains; drain; drain = drain->next)
        if ((!key || !strcmp(drain->key, key)) && (!found || !drain->done))
            found = drain;
    return found;
}

int drain_wait(const char *name)
{
    char *key = NULL;
    int err = name && drain_is_busy() ? drain_key(name, &key) : 0;
    if (name && !key)
        return err;

    pthread_mutex_lock(&mutex);
    struct drain *drain;
    while ((drain = find(key)) && !drain->done)
        pthread_cond_wait(&finished, &mutex);
    if (drain) {
        err = error_adopt(&drain->error);
        unlist(drain);
        drain_free(drain);
    }
    pthread_mutex_unlock(&mutex);
    free(key);
    return err;
}

bool drain_is_busy(void)
{
    pthread_mutex_lock(&mutex);
    bool busy = drains != NULL;
    pthread_mutex_unlock(&mutex);
    return busy;
}
