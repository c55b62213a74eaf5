/* What the workers of the drains do, and waiting for them. */
#include "commit/drain.h"

#include "os/quirks.h"
#include "os/thread.h"

/* For so long a thread waits for the others after their last sign of life. One with an owner hears
 * from that if they have failed, so it counts the time only once it is abandoned. */
#define PATIENCE (600 * SECOND)
#define PATIENCE_IF_ABANDONED (30 * SECOND)
#define LONGEST_PAUSE (SECOND / 4)
enum { HEARTBEAT_SECONDS = 10 };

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

static int run(struct worker *worker)
{
    struct drain *drain = (struct drain *)worker;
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
    lock_release(&drain->lock);
    return err;
}

static void abandon(struct worker *worker)
{
    ((struct drain *)worker)->is_abandoned = true;
}

static void dispose(struct worker *worker)
{
    drain_free((struct drain *)worker);
}

void drain_start(struct drain *drain)
{
    drain->worker = (struct worker){run, abandon, drain->owner, drain->key, .dispose = dispose};
    int err = worker_start(&drain->worker);
    if (err && drain->owner) {
        worker_fail(&drain->worker, err);
    } else if (err) {
        error_forget();
        worker_run_here(&drain->worker);
    }
}

int drain_wait(const char *name)
{
    char *key = NULL;
    int err = name && drain_is_busy() ? make_key(name, &key) : 0;
    if (!name || key)
        err = workers_wait(key);
    free(key);
    return err;
}

bool drain_is_busy(void)
{
    return workers_are_listed();
}

int drain_join(struct drain *drain)
{
    int err = worker_join(&drain->worker);
    drain_free(drain);
    return err;
}
