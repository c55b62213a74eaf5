/* The parts of such a drain are whole files. Each is verified in the folder before it counts. */
#include "series/queue.h"

#include <stdio.h>

#include "container/whole_file.h"
#include "os/process.h"
#include "os/thread.h"
#include "series/names.h"

struct copy {
    struct drain drain; /* its parts are the paths of the local files, as texts */
    int64_t step;
    int files;
    bool has_names; /* the root has freed the pending names, so what has them now is this copy's */
};

static int copy_file(struct drain *drain, const char *path)
{
    struct striping striping = ((const struct copy_queue *)drain->owner)->striping;
    struct part source, target = {0};
    struct index index = {0};
    struct location location = {0};
    int err = load_closed(&source, path, &index, true);
    if (!err && source.identity != drain->replacement.identity)
        err = fail_in(path, ESTALE, "another writer has replaced the file");
    int32_t number = file_number(&index.header);
    striping.writers = index.header.slots;
    striping.bytes = index.header.table_at;
    index.stamp.scheme = index.stamp.layers = 0; /* the folder is safe, and needs no redundancy */
    if (!err && !(err = fileset_locate(&drain->fileset, original(number), &location)) &&
        !(err = check_permit(drain->fileset.hints.permit)) &&
        !(err = create_pending(&target, &location, &striping, NULL)) &&
        !(err = file_copy(&source, &target, &index, drain_observer(drain))) &&
        !(err = path_sync_name(target.path)))
        err = drain_status_note_parts(drain_home(drain), drain->ticket, &number, 1);
    unload_closed(&source, &index);
    part_free(&target);
    location_free(&location);
    return err;
}

/* The root makes the status in its thread, so that the program never waits for the folder. */
static int make_status(struct drain *drain)
{
    struct copy *copy = (struct copy *)drain;
    struct team alone = solo_team();
    struct replacement replacement = drain->replacement;
    replacement.team = &alone;
    drain->fileset.hints.is_unused = !path_exists(drain_home(drain));
    int err = replacement_begin(&replacement, check_permit(drain->fileset.hints.permit));
    copy->has_names = !err;
    return err ? err : drain_status_create(drain_home(drain), drain->ticket, copy->files, false);
}

static int deliver(struct drain *drain)
{
    if (drain->rank == ROOT)
        ((struct copy_queue *)drain->owner)->began = read_clock(CLOCK_MONOTONIC);
    int err = drain->rank == ROOT ? make_status(drain) : drain_await_status(drain, true);
    for (struct reader rest = reader_of(&drain->parts); !err && rest.left;)
        err = copy_file(drain, take_text(&rest));
    return err;
}

static int conclude(struct drain *drain)
{
    struct copy_queue *queue = drain->owner;
    const struct copy *copy = (struct copy *)drain;
    if (drain->rank != ROOT)
        return 0;
    queue->longest = max64(queue->longest, read_clock(CLOCK_MONOTONIC) - queue->began);
    queue->on_arrival(
        queue->context, copy->step,
        &(struct summary){.stamp.identity = drain->replacement.identity, .files = copy->files});
    return 0;
}

/* A closed original that a member can read. */
struct offer {
    int64_t identity, generation;
    int64_t path_at; /* in that member's list */
    int32_t number, files, member, unused;
};

static int by_number_and_member(const void *left, const void *right)
{
    const struct offer *a = left, *b = right;
    return a->number != b->number ? compare64(a->number, b->number)
                                  : compare64(a->member, b->member);
}

static int pool_offers(struct team *team, int err, const struct buffer *originals,
                       struct buffer *offers)
{
    for (struct reader rest = reader_of(originals); !err && rest.left;) {
        const char *path = take_text(&rest);
        struct summary it;
        /* A pending file 0 was never committed. */
        if (!(err = summarize(path, &it)) && it.is_container && !it.is_open &&
            (it.number || !ends_with(path, PENDING)))
            put(offers,
                &(struct offer){it.stamp.identity, it.stamp.generation, path - originals->data,
                                it.number, it.files, team->rank, 0},
                sizeof(struct offer));
    }
    return team_pool(team, err, offers);
}

/* Each file is copied by the lowest member that has it. Sets *first to an offer of the newest
 * container, as a step that was written again may have files of two. */
static int deal_files(struct team *team, int err, const struct buffer *originals,
                      struct offer *first, struct buffer *paths)
{
    struct buffer offers = {0};
    err = pool_offers(team, err, originals, &offers);
    struct offer *all = (void *)offers.data;
    size_t count = err ? 0 : offers.size / sizeof *all;
    int32_t next = 0;
    sort(all, count, sizeof *all, by_number_and_member);
    *first = count ? *all : (struct offer){0};
    for (size_t i = 0; i < count; i++)
        *first = all[i].generation > first->generation ? all[i] : *first;
    for (size_t i = 0; i < count; i++) {
        if (all[i].number != next || all[i].identity != first->identity)
            continue;
        if (all[i].member == team->rank)
            put_text(paths, originals->data + all[i].path_at);
        next++;
    }
    buffer_free(&offers);
    if (!err && (!next || next != first->files))
        return fail(ENOENT, "its file %d is on none of the nodes", next);
    return first_error(err, buffer_status(paths));
}

static int not_copied(const struct copy_queue *queue, int64_t step)
{
    struct error why = error_take();
    return with_cause(
        why.cause, fail(-why.code,
                        "step %" PRId64
                        " was not copied to %.1000s, and is only on the nodes' own disks: %.1000s",
                        step, queue->to, why.text));
}

static int name_target(const struct copy_queue *queue, int64_t step, struct fileset *set)
{
    *set = (struct fileset){.folder = "", .hints = {queue->permit, .replaces_links = true}};
    return checkpoint_name(queue->to, step, &set->name);
}

static int make_copy(struct copy_queue *queue, int rank, int64_t step, const struct offer *first,
                     struct copy **copy)
{
    static const struct drain_ops ops = {deliver, conclude};
    struct fileset target;
    int err = name_target(queue, step, &target);
    if (!err && !(err = ALLOCATE(*copy, 1))) {
        **copy = (struct copy){{.ops = &ops, .owner = queue}, step, first->files, false};
        err = drain_init(&(*copy)->drain, &target, first->identity, rank, first->files);
        (*copy)->drain.replacement.how = UNLOCKED;
    }
    free(target.name);
    return err;
}

int queue_add(struct copy_queue *queue, struct team *team, int err, int64_t step,
              const struct buffer *originals)
{
    struct buffer paths = {0};
    struct offer first;
    struct copy *copy = NULL;
    /* An earlier attempt may have left the status of the same container. */
    int64_t ticket = 0;
    err = deal_files(team, first_error(err, buffer_status(originals)), originals, &first, &paths);
    if (!err && team->rank == ROOT)
        err = new_identity(&ticket, &(int64_t){0});
    if (!err && (team->rank == ROOT || paths.size))
        err = make_copy(queue, team->rank, step, &first, &copy);
    if (team_exchange(team, err, NULL, &ticket)) {
        buffer_free(&paths);
        if (copy)
            drain_free(&copy->drain);
        return not_copied(queue, step);
    }
    queue->entries[queue->count++] = (struct queued_copy){step, copy ? &copy->drain : NULL};
    if (copy) {
        copy->drain.parts = paths;
        copy->drain.ticket = ticket;
        drain_start(&copy->drain);
    }
    return 0;
}

/* Tells the member's thread if another has failed, and sets *busy if any is still at work. Without
 * the team, as after MPI_Finalize, the threads still have the status to go by. */
static int compare_notes(struct drain *drain, struct team *team, bool *busy)
{
    enum { BUSY, FAILED };
    bool has_failed = false;
    *busy = drain && !worker_is_done(&drain->worker, &has_failed);
    struct maxima any = {.of = {[BUSY] = *busy, [FAILED] = has_failed}};
    int err = team_exchange_many(team, 0, NULL, &any);
    if (drain) {
        drain->is_abandoned = err != 0;
        drain->is_cancelled = !err && any.of[FAILED];
    }
    *busy = !err && any.of[BUSY];
    return err;
}

/* At the root, once all threads have ended. What stays is cleared by the next job. */
static void remove_pending_files(const struct drain *drain)
{
    struct error cause = error_take();
    if (!check_permit(drain->fileset.hints.permit) && !drain->replacement.is_committed) {
        for (struct reader rest = reader_of(&drain->replacement.homes); rest.left;) {
            char *path;
            if (!pending_path(take_text(&rest), &path))
                (void)path_remove(path);
            free(path);
        }
        (void)drain_status_remove(drain_home(drain));
    }
    error_restore(&cause);
}

static int take_result(struct copy_queue *queue, struct team *team, int err)
{
    struct queued_copy it = *queue->entries;
    bool has_failed = false;
    memmove(queue->entries, queue->entries + 1, --queue->count * sizeof it);
    if (!err && it.drain && team->rank == ROOT && worker_is_done(&it.drain->worker, &has_failed) &&
        has_failed && ((struct copy *)it.drain)->has_names)
        remove_pending_files(it.drain);
    int own = it.drain ? drain_join(it.drain) : 0;
    if (err) {
        error_append("; it is not known whether step %" PRId64 " was copied", it.step);
        return err;
    }
    return team_agree(team, unless(E_ELSEWHERE, own)) ? not_copied(queue, it.step) : 0;
}

int queue_collect(struct copy_queue *queue, struct team *team, int most, int64_t *step)
{
    *step = -1;
    for (int64_t pause = 0; queue->count; back_off(&pause, SECOND / 50)) {
        bool busy;
        int err = compare_notes(queue->entries->drain, team, &busy);
        if (!busy) {
            *step = queue->entries->step;
            return take_result(queue, team, err);
        }
        if (queue->count <= most)
            break;
    }
    return 0;
}

int64_t queue_time_to_finish(const struct copy_queue *queue)
{
    int waiting = 0;
    for (int i = 0; queue->began && i < queue->count; i++)
        waiting += !worker_is_done(&queue->entries[i].drain->worker, &(bool){false});
    int64_t each = max64(queue->longest, waiting ? read_clock(CLOCK_MONOTONIC) - queue->began : 0);
    return waiting * each + each + each / 2;
}

bool queue_has(const struct copy_queue *queue, int64_t step)
{
    for (int i = 0; i < queue->count; i++)
        if (queue->entries[i].step == step)
            return true;
    return false;
}
