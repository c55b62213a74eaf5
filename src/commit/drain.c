/* The threads of the drains, and waiting for them. Calls on the default mutex and condition used
 * here cannot fail, so their results are not looked at. */
#include "commit/drain.h"

#include "os/fork.h"
#include "os/quirks.h"
#include "os/thread.h"

/* For so long a thread waits for the others after their last sign of life. One with an owner hears
 * from that if they have failed, so it counts the time only once it is abandoned. */
#define PATIENCE (600 * SECOND)
#define PATIENCE_IF_ABANDONED (30 * SECOND)
#define LONGEST_PAUSE (SECOND / 4)
enum { HEARTBEAT_SECONDS = 10 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static struct drain *drains; /* the latest first */

static int make_key(const char *name, char **key)
{
    char *target;
    *key = NULL;
    int err = print_new(&target, "%s", name);
    if (!err && !(err = path_follow(&target)))
        err = path_resolve(target, key);
    free(target);
    return err;
}

int drain_init(struct drain *drain, const struct fileset *set, int64_t identity, int rank,
               int files)
{
    drain->fileset = *set;
    drain->fileset.folder = NULL;
    drain->replacement = (struct replacement){&drain->fileset, .identity = identity};
    drain->ticket = identity;
    drain->rank = rank;
    drain->last_beat = time(NULL);
    int err = path_anchor(set->folder, set->name, &drain->fileset.name);
    if (!err && !(err = print_new(&drain->fileset.folder, "%s", set->folder)) && !drain->owner)
        err = make_key(drain->fileset.name, &drain->key);
    /* Now, since only the program's thread may call its function for the names. */
    return err ? err : replacement_add_originals(&drain->replacement, rank == ROOT ? files : 1);
}

void drain_free(struct drain *drain)
{
    fileset_free(&drain->fileset);
    free(drain->key);
    buffer_free(&drain->parts);
    buffer_free(&drain->replacement.homes);
    free(drain);
}

static int another_has_failed(const struct drain *drain)
{
    return fail_in(drain_home(drain), E_ELSEWHERE, "another task could not copy its part");
}

static int check_not_cancelled(const struct drain *drain)
{
    return drain->is_cancelled ? another_has_failed(drain) : 0;
}

static int show_life(int64_t bytes, void *context)
{
    struct drain *drain = context;
    time_t now = time(NULL);
    (void)bytes;
    if (llabs(now - drain->last_beat) < HEARTBEAT_SECONDS)
        return check_not_cancelled(drain);
    drain->last_beat = now;
    return drain_status_beat(drain_home(drain), (unsigned char)now);
}

struct observer drain_observer(struct drain *drain)
{
    return (struct observer){show_life, drain};
}

enum awaited { STATUS_MADE, ALL_PARTS, STATUS_GONE };

static int await(const struct drain *drain, enum awaited awaited)
{
    struct drain_status now, before = {0};
    for (int64_t pause = 500000, silence = 0;; pause = min64(pause + pause / 8, LONGEST_PAUSE)) {
        int err = drain_status_read(drain_home(drain), awaited == ALL_PARTS, &now);
        bool is_ours = now.ticket == drain->ticket;
        if (err ||
            (awaited == ALL_PARTS ? is_ours && !now.missing : is_ours == (awaited == STATUS_MADE)))
            return err;
        if (awaited == ALL_PARTS && !is_ours)
            return fail_in(drain_home(drain), ESTALE, "another writer has taken the name");
        if (is_ours && now.failed)
            return another_has_failed(drain);
        bool is_alive = now.heartbeat != before.heartbeat || now.missing != before.missing;
        silence = is_alive || (drain->owner && !drain->is_abandoned) ? 0 : silence + pause;
        if (silence > (drain->owner ? PATIENCE_IF_ABANDONED : PATIENCE))
            return fail_in(drain_home(drain), ETIMEDOUT, "the other tasks have stopped copying");
        if ((err = check_not_cancelled(drain)))
            return err;
        /* The others may have missed the status, and be waiting for it. */
        if (awaited == ALL_PARTS && !is_alive && pause == LONGEST_PAUSE)
            quirk_announce_name(drain_home(drain));
        before = now;
        nap(pause);
    }
}

int drain_await_status(const struct drain *drain, bool exists)
{
    return await(drain, exists ? STATUS_MADE : STATUS_GONE);
}

int check_not_superseded(const char *home)
{
    struct summary present, staged;
    int err = first_error(summarize(home, &present), summarize_pending(home, &staged));
    if (!err && staged.is_container && present.is_container &&
        present.stamp.generation > staged.stamp.generation)
        err = fail_in(home, ESTALE, "the staged container is older than the one that has the name");
    return err;
}

int drain_commit(struct drain *drain)
{
    struct team alone = solo_team();
    struct replacement it = drain->replacement;
    struct summary first = {0};
    it.team = &alone;
    /* An owner has the name to itself, and may well copy one container twice. */
    int err = drain->owner ? 0 : summarize(drain_home(drain), &first);
    if (!err && !is_closed_with(&first, it.identity))
        err = replacement_commit(&it, drain->owner ? 0 : check_not_superseded(drain_home(drain)));
    drain->replacement.is_committed = it.is_committed;
    if (!err && !(err = replacement_complete(&it)) && replacement_clear(&it))
        error_warn(-1);
    return err ? err : drain_status_remove(drain_home(drain));
}

static bool has_predecessor(const struct drain *drain)
{
    const struct drain *it = drain->next;
    while (it && (it->owner != drain->owner || it->done))
        it = it->next;
    return it && drain->owner;
}

static void unlist(const struct drain *drain)
{
    struct drain **link = &drains;
    while (*link != drain)
        link = &(*link)->next;
    *link = drain->next;
}

static void end(struct drain *drain, int err)
{
    drain->error = error_take();
    drain->error.code = err;
    lock_release(&drain->lock);
    pthread_mutex_lock(&mutex);
    drain->done = true;
    if (!err && !drain->owner) {
        unlist(drain);
        drain_free(drain);
    }
    pthread_cond_broadcast(&finished);
    pthread_mutex_unlock(&mutex);
}

static void *run(void *argument)
{
    struct drain *drain = argument;
    pthread_mutex_lock(&mutex);
    while (has_predecessor(drain))
        pthread_cond_wait(&finished, &mutex);
    pthread_mutex_unlock(&mutex);

    int err = drain->ops->deliver(drain);
    if (!err && drain->rank == ROOT && !(err = await(drain, ALL_PARTS)))
        err = drain_commit(drain);
    if (!err)
        err = drain->ops->conclude(drain);
    if (err)
        drain_status_note_failure(drain_home(drain), drain->ticket);
    if (err && !drain->owner) {
        struct error cause = error_take();
        error_note(err, drain_home(drain), "the staged copy did not arrive: %.4000s", cause.text);
    }
    end(drain, err);
    return NULL;
}

static void forget_in_child(void)
{
    drains = NULL;
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    finished = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

AT_FORK(NULL, NULL, forget_in_child)

/* Of all drains or of those without an owner, one with this key, which may be NULL for any. One
 * that is still running comes first. */
static struct drain *find(const char *key, bool with_owners)
{
    struct drain *found = NULL;
    for (struct drain *drain = drains; drain; drain = drain->next)
        if ((with_owners || !drain->owner) && (!key || !strcmp(drain->key, key)) &&
            (!found || !drain->done))
            found = drain;
    return found;
}

/* This is the last chance to tell of a failure. */
static void wait_at_exit(void)
{
    pthread_mutex_lock(&mutex);
    for (struct drain *drain = drains; drain; drain = drain->next)
        drain->is_abandoned = true;
    for (const struct drain *drain; (drain = find(NULL, true)) && !drain->done;)
        pthread_cond_wait(&finished, &mutex);
    pthread_mutex_unlock(&mutex);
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
    int err = watches_exit ? 0 : out_of_memory();
    pthread_mutex_unlock(&mutex);

    pthread_t thread;
    if (!err && !(err = thread_start(&thread, run, drain))) {
        (void)pthread_detach(thread); /* it is joinable, so this works */
    } else if (drain->owner) {
        end(drain, err);
    } else {
        error_forget();
        run(drain);
    }
}

/* Under the mutex. */
static int take_result(struct drain *drain)
{
    int err = drain->error.code ? error_adopt(&drain->error) : 0;
    unlist(drain);
    drain_free(drain);
    return err;
}

int drain_wait(const char *name)
{
    char *key = NULL;
    int err = name && drain_is_busy() ? make_key(name, &key) : 0;
    if (name && !key)
        return err;
    pthread_mutex_lock(&mutex);
    struct drain *drain;
    while ((drain = find(key, false)) && !drain->done)
        pthread_cond_wait(&finished, &mutex);
    err = drain ? take_result(drain) : 0;
    pthread_mutex_unlock(&mutex);
    free(key);
    return err;
}

bool drain_is_busy(void)
{
    pthread_mutex_lock(&mutex);
    bool busy = find(NULL, false);
    pthread_mutex_unlock(&mutex);
    return busy;
}

bool drain_is_done(const struct drain *drain, bool *has_failed)
{
    pthread_mutex_lock(&mutex);
    bool done = drain->done;
    *has_failed = done && drain->error.code;
    pthread_mutex_unlock(&mutex);
    return done;
}

int drain_join(struct drain *drain)
{
    pthread_mutex_lock(&mutex);
    while (!drain->done)
        pthread_cond_wait(&finished, &mutex);
    int err = take_result(drain);
    pthread_mutex_unlock(&mutex);
    return err;
}
