/* The open, as every member runs it. protocol.h has the steps. */
#include "container/protocol.h"

#include "container/handles.h"
#include "os/thread.h"

/* A reader starts again each time that a writer's commit has overtaken it. */
enum { MAX_ATTEMPTS = 1000 };

/* A member that may need any file of a container opens them only as it does, beyond so many. */
enum { FEW_FILES = 4 };

/* From the claims in the messages to leaders who have loaded, or located, their files. */
static int appoint_leaders(struct container *container, const struct request *request, int err,
                           struct messages *messages)
{
    struct plan plan = {.container = container};
    if (!container->steps.writes && container->redundancy->recover) {
        stats_charge(&container->stats, OPENING);
        err = container->redundancy->recover(container, err, &plan.loaded);
        stats_charge(&container->stats, container->redundancy->scheme ? PROTECTION : OPENING);
    }
    if (!err && is_root(container)) {
        plan.terms = terms_of(container, request);
        err = plan_make(&plan, messages);
    }
    err = plan_announce(container, &plan, err, messages);
    if (!err)
        err = accept_plans(container, messages, &plan.loaded);
    plan_free(&plan);
    messages_free(messages);
    return err;
}

/* Of a file that is not read, the worst is assumed. It may be sound and have redundancy files: on
 * ZFS, one that has just been written looks archived. */
static void note_predecessor(struct container *container, const char *home)
{
    struct summary old;
    if (path_is_archived(home) || summarize(home, &old)) {
        error_forget();
        container->replaces_anonymous = container->replaces_protected = true;
        return;
    }
    container->replaces_anonymous |= old.is_container && !old.stamp.identity;
    container->generation = max64(container->generation, old.stamp.generation);
    container->replaces_protected |= old.stamp.layers > 0;
}

static int create_led_files(struct container *container)
{
    int err = 0;
    for (int i = 0; i < container->nowned; i++)
        note_predecessor(container, container->owned[i].location.home);
    for (int i = 0; !err && i < container->nled; i++) {
        struct owned_file *file = &container->owned[i];
        struct header *header = &file->index.header;
        if (!file->part.path)
            err = container->commit->create(container, file);
        if (!err && !header->fsblksize)
            err = part_block_size(&file->part, &header->fsblksize);
        if (!err)
            err = arrange_slots(container, file, mode_group_size(&container->mode, header->slots));
        if (!err)
            err = owned_rest(container, file);
    }
    return err;
}

static int create(struct container *container, int err)
{
    if (container->redundancy->plan)
        err = container->redundancy->plan(container, err);
    if (container->commit->begin)
        err = container->commit->begin(container, err);
    if (!err)
        err = create_led_files(container);
    return begin_files(container, err);
}

static int open_files(struct container *container)
{
    bool all = container->kind != ANY_RANKS || container->nfiles <= FEW_FILES;
    int err = 0;
    for (int i = 0; !err && i < (all ? container->nfiles : 1); i++) {
        struct channel *channel = &container->files[i].channel;
        err = container->files[i].out_of_reach ? 0 : part_reopen(&channel->part);
        if (!err && container->mode.async)
            err = async_open(&channel->async, container->mode.async);
        if (!err && i >= BUSY_FILES)
            err = channel_rest(channel);
    }
    return err;
}

/* A mapped handle starts in its lowest file: a writer at the stream that the program has listed
 * first, a reader at the lowest slot. */
static struct stream *first_stream(const struct container *container)
{
    if (container->kind != MAPPED)
        return container->streams;
    struct stream *first = container->files->first_stream;
    for_each_stream_in (stream, container->files)
        if (container->mode.writes ? stream->order < first->order : stream->slot < first->slot)
            first = stream;
    return first;
}

static int check_covered(const struct container *container)
{
    for (int i = 0; i < container->nstreams; i++) {
        const struct stream *stream = &container->streams[i];
        int64_t bare = contents_length(&stream->contents) - contents_covered(&stream->contents);
        if (bare)
            return fail_in(file_of(stream)->name, E_UNCOVERED,
                           "%" PRId64 " bytes of task %d have no checksum, as the mode demands",
                           bare, stream->task);
    }
    return 0;
}

static int make_plans(struct container *container, const struct request *request, int err)
{
    struct messages messages = {0};
    err = send_claims(container, request, err, &messages);
    return appoint_leaders(container, request, err, &messages);
}

int container_check_plan(struct team *team, const struct request *request, int err)
{
    struct container container;
    container_init(&container, request->kind, team);
    err = make_plans(&container, request, err);
    if (container.overview.tasks && container.redundancy->plan)
        err = container.redundancy->plan(&container, err);
    container_clear(&container);
    return team_agree(team, err);
}

static int attempt(struct container *container, struct team *team, const struct request *request,
                   int err)
{
    container_init(container, request->kind, team);
    err = make_plans(container, request, err ? err : handle_reserve(&container->sid));
    if (!container->overview.tasks)
        return err; /* the root has no plan, as all know */
    if (!container->overview.exists)
        err = create(container, err);
    err = share_extents(container, err);

    if (!err && container->steps.writes && container->redundancy->choose_mirrors)
        container->redundancy->choose_mirrors(container);
    if (!container->steps.writes && container->redundancy->fetch)
        err = container->redundancy->fetch(container, err);
    if (container->commit->redirect)
        err = container->commit->redirect(container, err);
    if (!err)
        err = open_files(container);
    if (!err && container->mode.appends && container->overview.exists)
        err = append_secure(container);
    if (!err && container->mode.reads && container->mode.checksum)
        err = check_covered(container);
    return err || !container->nstreams ? err : container_select(container, first_stream(container));
}

/* At the root, after a failure: whether the name has come to mean another container. */
static bool was_overtaken(const struct container *container, int err, int64_t *last_seen)
{
    if (err != -ESTALE && err != -E_FOREIGN && err != -ENOENT)
        return false;
    struct error cause = error_take();
    struct location first = {0};
    struct summary now = {0};
    bool is_known = (container->overview.tasks || container->overview.identity) &&
                    !fileset_locate(&container->fileset, original(0), &first) &&
                    !summarize(first.home, &now);
    bool changed =
        is_known && (now.exists ? now.is_container && !now.is_open &&
                                      now.stamp.identity != container->overview.identity &&
                                      now.stamp.identity != *last_seen
                                : name_comes_back(first.home));
    *last_seen = now.stamp.identity;
    location_free(&first);
    error_restore(&cause);
    return changed;
}

/* The same for a `live` reader: whether it may have met the writer's open or close, which pass
 * through states that cannot be read. If so, it gives the writer time to finish. States that only a
 * writer causes get over a second in all, as the writer may have lost its core just then. */
static bool has_met_writer(const struct container *container, int err, int attempts, int64_t *pause)
{
    enum { IN_DOUBT = 8, BESIDE_WRITER = 40, LONGEST_PAUSE_NS = 50000000 };
    bool is_writers_doing = err == -ESTALE || (err == -ENOENT && container->overview.tasks);
    bool has_met = container->steps.live && attempts < (is_writers_doing            ? BESIDE_WRITER
                                                        : is_absent_or_unsound(err) ? IN_DOUBT
                                                                                    : 0);
    if (has_met)
        back_off(pause, LONGEST_PAUSE_NS);
    return has_met;
}

/* The same for an append, which may have found what a killed writer has left. */
static bool has_repaired(const struct container *container, const struct request *request, int err,
                         int attempts)
{
    return container->mode.appends && is_absent_or_unsound(err) && attempts == 1 &&
           request->repair && request->repair(container);
}

/* The edge's part, and the memory that the container is to be kept in. */
static int prepare(struct container *opening, const struct request *request, int err,
                   struct container **kept, struct team **kept_team)
{
    if (request->prepares_together && !opening->steps.writes)
        err = team_agree(opening->team, err);
    if (!err && request->prepare)
        err = request->prepare(opening, request->context);
    if (!err &&
        ((!*kept && ALLOCATE(*kept, 1)) || (!*kept_team && !request->borrows_team &&
                                            allocate(kept_team, 1, opening->team->ops->size))))
        err = -ENOMEM;
    return opening->steps.writes && opening->overview.exists ? append_begin(opening, err) : err;
}

struct container *container_open(struct team *team, const struct request *request, int err,
                                 bool *quiet)
{
    /* On the stack, so that a member with no memory can take part. */
    struct container opening, *kept = NULL;
    struct team *kept_team = NULL;
    int64_t last_seen = -1, pause = 0, again = true;
    for (int attempts = 1; again; attempts++) {
        int outcome = attempt(&opening, team, request, err);
        outcome = team_agree(team, prepare(&opening, request, outcome, &kept, &kept_team));
        if (!outcome && kept) {
            stats_charge(&opening.stats, OPENING);
            opening.borrows_team = request->borrows_team;
            if (kept_team)
                opening.team = memcpy(kept_team, team, team->ops->size);
            *kept = opening;
            handle_publish(kept->sid, kept);
            return kept;
        }
        if (opening.steps.writes && opening.commit->undo)
            opening.commit->undo(&opening);
        lock_release(&opening.lock);
        again = is_root(&opening) && attempts < MAX_ATTEMPTS &&
                (opening.steps.writes ? has_repaired(&opening, request, outcome, attempts)
                                      : has_met_writer(&opening, outcome, attempts, &pause) ||
                                            was_overtaken(&opening, outcome, &last_seen));
        /* This also keeps all from returning, and looking for the files, before they are gone. */
        if (team_exchange(team, 0, NULL, &again))
            again = false;
        if (again)
            error_forget();
        *quiet = opening.mode.quiet;
        container_clear(&opening);
    }
    if (!request->borrows_team)
        (void)team_release(team); /* the error that led here is the one to report */
    free(kept);
    free(kept_team);
    return NULL;
}
