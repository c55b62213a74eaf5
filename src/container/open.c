/* The open, as every member runs it. protocol.h has the outline. */
#include "container/protocol.h"

#include "container/handles.h"
#include "container/store.h"
#include "format/crc.h"
#include "survival/atomic.h"
#include "survival/buddy.h"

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
    if (mode->packed && (request->cannot_pack || (mode->nodefiles && container->team->ops->join))) {
        mode->packed = mode->merge = false;
        if (is_root(container)) {
            error_note(-EINVAL, request->name,
                       "not packed: that needs its three callbacks, and groups that are the files");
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
    const struct mode *mode = &container->mode;
    struct terms terms = {.base_name = crc_of_text(path_base(request->name)),
                          .kind = request->kind,
                          .wants = request->wants,
                          .nclaims = request->nclaims};
    if (mode->writes || mode->buddy)
        terms.placing = mode->nodefiles ? BY_NODE : request->placing;
    if (mode->writes) {
        terms.files = terms.placing == BY_PART || terms.placing == BY_NODE ? 0 : request->files;
        terms.fsblksize = (int32_t)max64(request->fsblksize, 0);
    }
    return terms;
}

static void write_claims(const struct container *container, const struct request *request,
                         int64_t node, struct mail *mail)
{
    struct terms terms = terms_of(container, request);
    struct buffer *text = mail_to(mail, ROOT);
    put(text, &terms, sizeof terms);
    for (int i = 0; i < request->nclaims; i++) {
        struct claim claim = request->claims[i];
        claim.member = container->team->rank;
        claim.order = i;
        if (terms.placing == BY_NODE)
            claim.part = node;
        put(text, &claim, sizeof claim);
    }
}

/* Two members share a node if they agree on the host's name, and the team does not know better. */
static int find_node(struct team *team, int64_t *node)
{
    uint32_t host = 0;
    int err = team->ops->node ? team->ops->node(team, node) : 0;
    err = first_error(err, host_number(&host));
    *node = team->rank % team->threads ? WITH_PREVIOUS : *node << 32 | host;
    return err;
}

static int send_claims(struct container *container, const struct request *request, int err,
                       struct mail *mail, int *steps)
{
    struct team *team = container->team;
    if (!err)
        write_claims(container, request, 0, mail);
    int64_t roots = !err && is_root(container) ? mode_signature(&container->mode) : 0;
    err = team_exchange(team, err, mail, &roots);
    if (!err && roots != mode_signature(&container->mode))
        err = refuse("task %d opens with another mode or environment than task 0", team->rank);
    *steps = (int)(roots % STEP_LIMIT);
    if (!(*steps & STEP_NODES))
        return err;

    /* Finding the nodes is collective, so it had to wait until all knew that they would. */
    int64_t node = 0;
    err = first_error(err, find_node(team, &node));
    mail_free(mail);
    if (!err)
        write_claims(container, request, node, mail);
    return team_exchange(team, err, mail, NULL);
}

/* From the claims in the mail to leaders who have loaded, or named, their files. */
static int appoint_leaders(struct container *container, const struct request *request, int err,
                           struct mail *mail, int steps)
{
    struct plan plan = {.container = container};
    if (!err)
        plan.terms = terms_of(container, request);
    if (steps & STEP_RESTART) {
        err = buddy_restart(container, &plan, err, mail);
    } else {
        if (!err && is_root(container))
            err = plan_make(&plan, mail);
        err = plan_announce(container, &plan, err, mail);
        if (!err)
            err = leads_accept(container, mail, &plan.head);
    }
    plan_free(&plan);
    mail_free(mail);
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

static int seat_members(struct container *container, int err)
{
    struct mail mail = {0};
    for (int i = 0; !err && i < container->nleads; i++) {
        seats_send(container, &container->leads[i], &mail);
        if (container->mode.reads && !container->mode.buddy)
            index_drop_slots(&container->leads[i].index);
    }
    err = team_exchange(container->team, err, &mail, NULL);
    if (!err)
        err = seats_take(container, &mail);
    mail_free(&mail);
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
static int begin_files(struct container *container, int err)
{
    err = with_each_file(container, err, clear_file);
    if (container->outline.files > 1)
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
    int steps;
    err = send_claims(container, request, err, &mail, &steps);
    err = appoint_leaders(container, request, err, &mail, steps);
    bool creates = container->outline.tasks && !container->outline.exists;

    if (!err && creates && mode->buddy)
        err = buddy_name_copies(container);
    if (steps & STEP_ATOMIC)
        err = atomic_begin(container, err);
    if (!err && creates)
        err = create_files(container);
    err = seat_members(container, err);
    if (creates)
        err = begin_files(container, err);
    if (steps & STEP_RESTART)
        err = buddy_fetch(container, err);

    if (!err && creates && mode->buddy)
        err = buddy_name_roles(container);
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
            lead_discard(container, &container->leads[i]);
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
    err = begin_files(container, err);
    /* A collector that merges must keep room for its senders. */
    if (!err && !(container->mode.merge && container->senders))
        stream->limit = request;
    return team_agree(container->team, err);
}
