/* The threads that copy staged containers, and waiting for them. Calls on the default mutex and
 * condition used here cannot fail, so their results are not looked at. */
#include "survival/stage.h"

#include <time.h>

#include "container/names.h"
#include "os/fork.h"
#include "os/thread.h"
#include "survival/atomic.h"

/* For so long a thread waits for the others after their last sign of life. */
#define PATIENCE_SECONDS 600

struct staging {
    struct staging *next;
    char *home;
    int64_t identity;
    int rank;
    bool keep;
    struct buffer copies; /* texts: a local file, its target, a local file, ... */
    struct buffer names;  /* at the root, texts: the homes of all files */
    bool done;            /* a staging that is done stays listed only if it has failed */
    struct error error;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static struct staging *stagings;

static struct reader texts_of(const struct buffer *buffer)
{
    return (struct reader){.next = buffer->data, .left = buffer->size};
}

static void staging_free(struct staging *staging)
{
    free(staging->home);
    buffer_free(&staging->copies);
    buffer_free(&staging->names);
    free(staging);
}

static int put_resolved(struct buffer *texts, const char *name)
{
    char *path;
    int err = path_resolve(name, &path);
    if (!err)
        put_text(texts, path);
    free(path);
    return err;
}

static int put_home(const struct container *container, int file, struct buffer *texts)
{
    char *name;
    int err = file_name(container->team, container->name, ORIGINAL, file, &name);
    if (!err)
        err = put_resolved(texts, name);
    free(name);
    return err;
}

int stage_prepare(struct container *container)
{
    int err = ALLOCATE(container->staging, 1);
    if (err)
        return err;
    struct staging *staging = container->staging;
    staging->identity = container->identity;
    staging->rank = container->team->rank;
    staging->keep = container->mode.keep_staged;
    for (int i = 0; !err && i < container->nfiles; i++) {
        put_text(&staging->copies, container->files[i].channel.part.path);
        err = put_resolved(&staging->copies, container->files[i].name);
    }
    int files = is_root(container) ? container->overview.files : 1;
    for (int file = 0; !err && file < files; file++)
        err = put_home(container, file, &staging->names);
    if (err || (err = buffer_status(&staging->copies)) || (err = buffer_status(&staging->names)))
        return err;
    err = print_new(&staging->home, "%s", staging->names.data);
    if (!err && is_root(container))
        err = receipts_create(staging->home, staging->identity, container->overview.tasks,
                              container->mode.sync);
    return err;
}

/* After an error that has a message already, so those of the removals are of no interest. */
void stage_cancel(struct container *container)
{
    struct staging *staging = container->staging;
    for (int i = 0; i < container->nfiles; i++)
        if (container->files[i].channel.part.path)
            (void)path_remove(container->files[i].channel.part.path);
    if (staging && staging->home && staging->rank == ROOT)
        (void)receipts_remove(staging->home);
    if (staging)
        staging_free(staging);
    container->staging = NULL;
}

static int deliver(const struct staging *staging)
{
    int err = 0;
    for (struct reader copies = texts_of(&staging->copies); !err && copies.left;) {
        struct local local;
        err = local_load(&local, take_text(&copies));
        if (!err)
            err = receipts_deliver(&local, take_text(&copies), staging->home);
        local_free(&local);
    }
    return err;
}

/* Waits until the root may commit, or, at the others, until it has. */
static int await_others(const struct staging *staging, bool *may_commit)
{
    struct receipts now, before = {0};
    time_t changed = time(NULL);
    for (int64_t pause = 500000;; pause = min64(pause + pause / 8, 999999999)) {
        int err = receipts_read(staging->home, staging->rank == ROOT, &now);
        bool are_ours = !err && now.identity == staging->identity;
        *may_commit = are_ours && staging->rank == ROOT && !now.missing;
        if (!are_ours || *may_commit)
            return err;
        if (now.failed)
            return fail_in(staging->home, EIO, "another task could not copy its part");
        if (now.heartbeat != before.heartbeat || now.missing != before.missing)
            changed = time(NULL);
        if (time(NULL) - changed > PATIENCE_SECONDS)
            return fail_in(staging->home, ETIMEDOUT, "the other tasks have stopped copying");
        before = now;
        (void)nanosleep(&(struct timespec){.tv_nsec = pause},
                        NULL); /* a shorter nap does no harm */
    }
}

static int check_arrival(const struct staging *staging)
{
    int64_t found = 0;
    int err = 0;
    /* This node may go on showing the old file for a moment. */
    for (int tries = 0; !err && tries < 100; tries++) {
        err = identity_at(staging->home, &found);
        if (!err && found == staging->identity)
            return 0;
        (void)nanosleep(&(struct timespec){.tv_nsec = 1000000L * tries}, NULL);
    }
    return err ? err : fail_in(staging->home, ESTALE, "its receipts are gone, or another writer's");
}

static int carry_out(const struct staging *staging)
{
    bool may_commit = false;
    int err = deliver(staging);
    if (!err)
        err = await_others(staging, &may_commit);
    if (!err)
        err = may_commit ? receipts_commit(&staging->names, staging->identity)
                         : check_arrival(staging);
    if (err)
        receipts_note_failure(staging->home, staging->identity);
    for (struct reader copies = texts_of(&staging->copies);
         !err && !staging->keep && copies.left;) {
        if (path_remove(take_text(&copies)))
            error_warn(staging->rank);
        (void)take_text(&copies);
    }
    return err;
}

static void unlist(const struct staging *staging)
{
    struct staging **link = &stagings;
    while (*link != staging)
        link = &(*link)->next;
    *link = staging->next;
}

static void *run(void *argument)
{
    struct staging *staging = argument;
    if (carry_out(staging)) {
        struct error cause = error_take();
        error_note(cause.code, staging->home, "the staged copy did not arrive: %.4000s",
                   cause.text);
        staging->error = error_take();
    }
    pthread_mutex_lock(&mutex);
    staging->done = true;
    if (!staging->error.code) {
        unlist(staging);
        staging_free(staging);
    }
    pthread_cond_broadcast(&finished);
    pthread_mutex_unlock(&mutex);
    return NULL;
}

/* A child has none of the threads, and must not wait for them when it exits. */
static void forget_in_child(void)
{
    stagings = NULL;
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    finished = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

AT_FORK(NULL, NULL, forget_in_child)

void stage_start(struct container *container)
{
    static bool watches_exit;
    struct staging *staging = container->staging;
    container->staging = NULL;
    pthread_mutex_lock(&mutex);
    staging->next = stagings;
    stagings = staging;
    if (!watches_exit)
        watches_exit = !atexit(stage_finish);
    bool may_return = watches_exit;
    pthread_mutex_unlock(&mutex);

    pthread_t thread;
    if (may_return && !thread_start(&thread, run, staging)) {
        (void)pthread_detach(thread); /* it is joinable, so this works */
        return;
    }
    error_forget();
    run(staging);
}

/* One that is still running, if there is any. */
static struct staging *find(const char *home)
{
    struct staging *found = NULL;
    for (struct staging *staging = stagings; staging; staging = staging->next)
        if ((!home || !strcmp(staging->home, home)) && (!found || !staging->done))
            found = staging;
    return found;
}

int stage_wait(const char *name)
{
    char *home = NULL;
    int err = name && stage_is_busy() ? path_resolve(name, &home) : 0;
    if (name && !home)
        return err;

    pthread_mutex_lock(&mutex);
    struct staging *staging;
    while ((staging = find(home)) && !staging->done)
        pthread_cond_wait(&finished, &mutex);
    if (staging) {
        err = error_adopt(&staging->error);
        unlist(staging);
        staging_free(staging);
    }
    pthread_mutex_unlock(&mutex);
    free(home);
    return err;
}

bool stage_is_busy(void)
{
    pthread_mutex_lock(&mutex);
    bool busy = stagings != NULL;
    pthread_mutex_unlock(&mutex);
    return busy;
}

void stage_finish(void)
{
    while (stage_wait(NULL))
        error_report(NULL, -1, -1, 0, false);
}
