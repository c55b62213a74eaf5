/* The open, as every member runs it. protocol.h has the overview. */
#include "container/protocol.h"

#include "container/handles.h"
#include "container/store.h"
#include "survival/append.h"
#include "survival/atomic.h"
#include "survival/buddy.h"
#include "survival/stage.h"

/* From the claims in the messages to leaders who have loaded, or named, their files. */
static int appoint_leaders(struct container *container, const struct request *request, int err,
                           struct messages *messages, int steps)
{
    struct plan plan = {.container = container};
    if (!err)
        plan.terms = terms_of(container, request);
    if (steps & STEP_RESTART) {
        err = buddy_restart(container, &plan, err, messages);
    } else {
        if (!err && is_root(container))
            err = plan_make(&plan, messages);
        err = plan_announce(container, &plan, err, messages);
        if (!err)
            err = leads_accept(container, messages, &plan.head);
    }
    plan_free(&plan);
    messages_free(messages);
    return err;
}

static int create_files(struct container *container)
{
    int err = 0;
    for (int i = 0; !err && i < container->nleads; i++) {
        struct lead *lead = &container->leads[i];
        struct header *header = &lead->index.header;
        err = lead_create(container, lead);
        if (!err && !header->fsblksize)
            err = part_block_size(&lead->part, &header->fsblksize);
        if (!err)
            err = lead_arrange(container, lead, mode_group_size(&container->mode, header->slots));
        if (!err)
            err = lead_rest(container, lead);
    }
    return err;
}

int seat_members(struct container *container, int err)
{
    struct messages messages = {0};
    for (int i = 0; !err && i < container->nleads; i++) {
        seats_send(container, &container->leads[i], &messages);
        if (container->mode.reads && !container->mode.buddy)
            index_drop_slots(&container->leads[i].index);
    }
    err = team_exchange(container->team, err, &messages, NULL);
    if (!err)
        err = seats_take(container, &messages);
    messages_free(&messages);
    return err;
}

static int clear_file(const struct part *part, const struct index *index)
{
    (void)index;
    return store_clear(part);
}

static int with_each_file(struct container *container, int err,
                          int step(const struct part *, const struct index *))
{
    for (int i = 0; !err && i < container->nleads; i++) {
        struct lead *lead = &container->leads[i];
        err = part_reopen(&lead->part);
        if (!err)
            err = step(&lead->part, &lead->index);
        if (!err)
            err = lead_rest(container, lead);
    }
    return err;
}

/* Only now, when every file could be created, is what they held given up. All are cleared before
 * any gets its header, so that a repair never meets a mix of two containers. */
int begin_files(struct container *container, int err)
{
    err = with_each_file(container, err, clear_file);
    if (container->overview.files > 1)
        err = team_agree(container->team, err);
    return with_each_file(container, err, store_header);
}

/* A mapped handle starts in its lowest file: a writer as its arrays go, a reader as slots go. */
static struct stream *first_stream(const struct container *container)
{
    struct stream *first = container->streams;
    if (container->kind != MAPPED)
        return first;
    first = stream_at(container, container->files->first_stream);
    for_each_stream_in (stream, container, container->files)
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
            return fail_in(file_of(stream)->name, ENODATA,
                           "%" PRId64 " bytes of task %d have no checksum, as the mode demands",
                           bare, stream->task);
    }
    return 0;
}

static int create(struct container *container, int err, int steps)
{
    const struct mode *mode = &container->mode;
    if (!err && mode->buddy)
        err = buddy_name_copies(container);
    if (steps & STEP_ATOMIC)
        err = atomic_begin(container, err);
    if (!err)
        err = create_files(container);
    err = begin_files(container, seat_members(container, err));
    if (!err && mode->buddy)
        err = buddy_name_roles(container);
    return err;
}

/* Also members without streams wait for the copy, and the root may be one. */
static int prepare_staging(struct container *container, int err)
{
    container->identity = !err && container->nleads ? container->leads->index.identity : 0;
    err = team_exchange(container->team, err, NULL, &container->identity);
    return err ? err : stage_prepare(container);
}

static int reopen(struct container *container, int err, int steps)
{
    const struct mode *mode = &container->mode;
    err = seat_members(container, err);
    if (steps & STEP_RESTART)
        err = buddy_fetch(container, err);
    if (!err && mode->appends)
        return append_secure(container);
    for (int i = 0; !err && *mode->stage && !mode->buddy && i < container->nfiles; i++)
        err = local_adopt(container, &container->files[i]);
    return err || !mode->checksum ? err : check_covered(container);
}

int container_open(struct opening *opening, struct team *team, const struct request *request,
                   int err)
{
    struct container *container = &opening->container;
    container_init(container, request->kind, team);
    container->quiet = request->quiet;
    if (!err)
        err = handle_reserve(&container->sid);

    struct messages messages = {0};
    err = send_claims(container, request, err, &messages, &opening->steps);
    err = appoint_leaders(container, request, err, &messages, opening->steps);
    if (!container->overview.tasks)
        return err; /* the root has no plan, as all know */
    if (container->overview.exists)
        err = reopen(container, err, opening->steps);
    else
        err = create(container, err, opening->steps);
    if (opening->steps & STEP_STAGE)
        err = prepare_staging(container, err);
    return err || !container->nstreams ? err : container_select(container, first_stream(container));
}

struct container *container_confirm(struct opening *opening, int err)
{
    struct container *container = &opening->container, *home = NULL;
    struct team *team = container->team, *team_home = NULL;
    if (!err && (ALLOCATE(home, 1) || allocate(&team_home, 1, team->ops->size)))
        err = -ENOMEM;
    if ((opening->steps & STEP_APPEND) && container->overview.exists)
        err = append_begin(container, err);
    if (team_agree(team, err) || !home || !team_home) {
        container_abandon(container);
        (void)team_release(team);
        container_clear(container);
        free(home);
        free(team_home);
        return NULL;
    }
    container->team = memcpy(team_home, team, team->ops->size);
    *home = *container;
    handle_publish(container->sid, home);
    return home;
}
