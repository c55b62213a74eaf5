/* The open, as every member runs it. protocol.h has the outline. */
#include "container/protocol.h"

#include "container/handles.h"
#include "container/store.h"
#include "format/crc.h"

static int check_request(struct container *container, const struct request *request)
{
    struct mode *mode = &container->mode;
    if (!request->name || !*request->name)
        return refuse("the file name is NULL or empty");
    int err = print_new(&container->name, "%s", request->name);
    if (!err)
        err = mode_parse(mode, request->mode, request->kind);
    if (err || mode->reads)
        return err;

    if (mode->msa && !request->can_regroup)
        return refuse("collmsa works only with sion_paropen_mpi");
    if (mode->packed && request->cannot_pack) {
        mode->packed = mode->merge = false;
        if (is_root(container)) {
            error_note(-EINVAL, request->name, "not packed: the callbacks for that are missing");
            error_warn(ROOT);
        }
    }
    for (int i = 0; i < request->nclaims; i++)
        if (request->claims[i].request < 0)
            return refuse("task %d asks for a chunk size of %" PRId64, request->claims[i].task,
                          request->claims[i].request);
    return 0;
}

static struct terms terms_of(const struct container *container, const struct request *request)
{
    struct terms terms = {.base_name = crc_of_text(path_base(request->name)),
                          .kind = request->kind,
                          .wants = request->wants,
                          .nclaims = request->nclaims};
    if (container->mode.writes) {
        terms.placing = request->placing;
        terms.files = request->placing == BY_PART ? 0 : request->files;
        terms.fsblksize = (int32_t)max64(request->fsblksize, 0);
    }
    return terms;
}

static int send_claims(struct container *container, const struct request *request, int err,
                       struct mail *mail)
{
    struct team *team = container->team;
    if (!err) {
        struct terms terms = terms_of(container, request);
        struct buffer *text = mail_to(mail, ROOT);
        put(text, &terms, sizeof terms);
        for (int i = 0; i < request->nclaims; i++) {
            struct claim claim = request->claims[i];
            claim.member = team->rank;
            claim.order = i;
            put(text, &claim, sizeof claim);
        }
    }
    int64_t roots = !err && is_root(container) ? mode_signature(&container->mode) : 0;
    err = team_exchange(team, err, mail, &roots);
    if (!err && roots != mode_signature(&container->mode))
        err = refuse("task %d opens with another mode or environment than task 0", team->rank);
    return err;
}

/* An outline is small enough to reach every member as the root's ballot. */
static int64_t pack_outline(struct outline outline)
{
    return (int64_t)outline.tasks << 32 | (int64_t)outline.files << 3 | outline.exists << 2 |
           outline.keyval << 1 | outline.big_endian_data;
}

static struct outline unpack_outline(int64_t bits)
{
    return (struct outline){(int)(bits >> 32), (int)((bits & UINT32_MAX) >> 3), bits & 4, bits & 2,
                            bits & 1};
}

/* The mail holds the claims at first, and this member's briefs in the end. */
static int send_briefs(struct container *container, const struct request *request, int err,
                       struct mail *mail, struct lead *head)
{
    int64_t outline = 0;
    if (!err && is_root(container)) {
        struct plan plan = {.container = container, .terms = terms_of(container, request)};
        err = plan_make(&plan, mail);
        mail_free(mail);
        if (!err)
            err = plan_brief(&plan, mail);
        if (!err)
            outline = pack_outline(plan.outline);
        if (plan.outline.files > 1) {
            container->mapping = plan.mapping;
            plan.mapping = NULL;
        }
        *head = plan.head;
        plan.head = (struct lead){0};
        plan_free(&plan);
    }
    err = team_exchange(container->team, err, mail, &outline);
    container->outline = unpack_outline(outline);
    return err;
}

static int seat_members(struct container *container, int err)
{
    struct mail mail = {0};
    for (int i = 0; !err && i < container->nleads; i++) {
        seats_send(container, &container->leads[i], &mail);
        if (container->mode.reads)
            index_drop_slots(&container->leads[i].index);
    }
    err = team_exchange(container->team, err, &mail, NULL);
    if (!err)
        err = seats_take(container, &mail);
    mail_free(&mail);
    return err;
}

/* Only now, when every file could be created, is what they held given up. */
static int begin_files(struct container *container)
{
    int err = 0;
    for (int i = 0; !err && i < container->nleads; i++) {
        struct lead *lead = &container->leads[i];
        err = part_reopen(&lead->part);
        if (!err)
            err = store_header(&lead->part, &lead->index);
        if (!err)
            err = lead_rest(container, lead);
    }
    return err;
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

int container_open(struct opening *opening, struct team *team, const struct request *request,
                   int err)
{
    struct container *container = &opening->container;
    const struct mode *mode = &container->mode;
    container_init(container, request->kind, team);
    container->quiet = request->quiet;
    opening->home = NULL;
    opening->team_home = NULL;
    if (!err)
        err = check_request(container, request);
    if (!err && (ALLOCATE(opening->home, 1) || allocate(&opening->team_home, 1, team->ops->size)))
        err = -ENOMEM;
    if (!err)
        err = handle_reserve(&container->sid);

    struct mail mail = {0};
    struct lead head = {0};
    err = send_claims(container, request, err, &mail);
    err = send_briefs(container, request, err, &mail, &head);
    if (!err)
        err = leads_accept(container, &mail, &head);
    mail_free(&mail);
    lead_free(&head);
    err = seat_members(container, err);

    if (!err && mode->writes)
        err = begin_files(container);
    if (!err && mode->reads && mode->checksums == CHECKSUMS_ALL)
        err = check_covered(container);
    if (!err && container->nstreams)
        err = container_select(container, first_stream(container));
    container->relays = mode->packed;
    return err;
}

struct container *container_confirm(struct opening *opening, int err)
{
    struct container *container = &opening->container;
    struct team *team = container->team;
    if (team_agree(team, err)) {
        for (int i = 0; i < container->nleads; i++)
            if (container->leads[i].part.created)
                (void)path_remove(container->leads[i].part.path);
        /* Nobody returns, and looks for the files, before they are gone. */
        (void)team_agree(team, error_pending()->code);
        (void)team_release(team);
        container_clear(container);
        free(opening->home);
        free(opening->team_home);
        return NULL;
    }
    container->team = memcpy(opening->team_home, team, team->ops->size);
    *opening->home = *container;
    handle_publish(container->sid, opening->home);
    return opening->home;
}

static int rearrange(struct container *container, const struct mail *requests)
{
    struct lead *lead = container->leads;
    for_each_letter (letter, requests) {
        struct reader text = letter_text(letter);
        int slot = take32(&text);
        lead->claims[slot].request = take64(&text);
    }
    /* Packing starts from the size of the first group so far. */
    int group_size = 1;
    while (lead->roles && group_size < lead->nclaims && lead->roles[group_size] == SENDS)
        group_size++;
    return lead_arrange(container, lead, group_size);
}

int container_reinit(struct container *container, int err, int64_t request)
{
    struct stream *stream = container->current;
    if (!err && request < 0)
        err = refuse("task %d asks for a chunk size of %" PRId64, stream->task, request);
    if (!err && (stream->chunk || stream_fill(stream) || container->outline.exists))
        err = refuse("task %d cannot change its chunk size once it has written", stream->task);

    struct mail mail = {0};
    struct buffer *text = mail_to(&mail, file_of(stream)->leader);
    put32(text, stream->slot);
    put64(text, request);
    err = team_exchange(container->team, err, &mail, NULL);
    if (!err && container->nleads)
        err = rearrange(container, &mail);
    mail_free(&mail);

    err = seat_members(container, err);
    if (!err)
        err = begin_files(container);
    /* A collector that merges must keep room for its senders. */
    if (!err && !(container->mode.merge && container->senders))
        stream->limit = request;
    return team_agree(container->team, err);
}
