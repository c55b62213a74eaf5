/* The first step of an open: members check what they were asked, send their claims to the root, and
 * come to one mode. */
#include "container/protocol.h"

#include "format/crc.h"
#include "mode/site.h"
#include "os/process.h"

/* Takes over the site's words, which may be NULL. */
static int parse_mode(struct container *container, const struct request *request, char *site)
{
    struct words words;
    struct circumstances open = {request->kind, request->router, request->any_size, false};
    int err = request->resolved ? 0 : words_resolve(&words, site, request->mode, open);
    free(site);
    container->mode = request->resolved ? *request->resolved : words.mode;
    container->mode.quiet |= request->quiet || mode_is_quiet(request->mode);
    return err;
}

static int check_request(struct container *container, const struct request *request)
{
    int err = fileset_init(&container->fileset, request->name, request->namer, request->router);
    container->fileset.hints = request->hints;
    if (!err && request->working_folder) {
        free(container->fileset.folder);
        err = print_new(&container->fileset.folder, "%s", request->working_folder);
    }
    for (int i = 0; !err && i < request->nclaims; i++)
        if (request->claims[i].request < 0)
            err = refuse("task %d asks for a chunk size of %" PRId64, request->claims[i].task,
                         request->claims[i].request);
    return err ? err : parse_mode(container, request, NULL);
}

static int settle_mode(struct container *container, const struct request *request, char *site)
{
    struct mode *mode = &container->mode;
    int err = site ? parse_mode(container, request, site) : 0;
    bool warns = is_root(container) && !mode->quiet;
    if (!err && warns)
        mode_warn(mode, request->mode, request->name, request->kind < PARALLEL ? -1 : ROOT);
    if (err || mode->reads)
        return err;

    if (mode->files && !mode->any_size && mode->files != request->files)
        return refuse(
            "files=%d does not combine with this open, which decides the number of files itself",
            mode->files);
    if (mode->msa && !request->can_regroup)
        return refuse("collmsa works only with sion_paropen_mpi");
    /* The generic interface has made its groups for the files that the program asked for. */
    if (mode->packed && (request->cannot_pack || (mode->nodefiles && container->team->ops->join))) {
        mode->packed = mode->merge = false;
        if (warns && mode->said[WORD_COLLECTIVE].is_on)
            warn(ROOT, request->name,
                 "not packed: that needs its three callbacks, and groups that are the files");
    }
    return 0;
}

struct terms terms_of(const struct container *container, const struct request *request)
{
    const struct mode *mode = &container->mode;
    struct terms terms = {.base_name = crc_of_text(path_base(request->name)),
                          .kind = request->kind,
                          .wants = request->wants,
                          .nclaims = request->nclaims};
    if (mode->writes) {
        terms.placing = (int32_t)(mode->nodefiles ? BY_NODE : request->placing);
        terms.files =
            terms.placing == BY_COMMUNICATOR || terms.placing == BY_NODE ? 0 : request->files;
        /* The same mode must do for a restart on fewer ranks. */
        if (mode->any_size && mode->files)
            terms.files = (int32_t)min64(mode->files, container->team->size);
        terms.fsblksize = (int32_t)max64(request->fsblksize, 0);
    }
    return terms;
}

static void put_claims(const struct container *container, const struct request *request,
                       int64_t node, struct messages *messages)
{
    struct terms terms = terms_of(container, request);
    struct buffer *body = message_to(messages, ROOT);
    uint32_t name = crc_of_text(request->name);
    put(body, &terms, sizeof terms);
    for (int i = 0; i < request->nclaims; i++) {
        struct claim claim = request->claims[i];
        claim.member = container->team->rank;
        claim.order = i;
        claim.name = name;
        if (terms.placing == BY_NODE)
            claim.sharers = node;
        put(body, &claim, sizeof claim);
    }
}

int find_machine(struct team *team, int64_t *machine)
{
    uint32_t host = 0;
    *machine = 0;
    int err = team->ops->node ? team->ops->node(team, machine) : 0;
    err = first_error(err, host_number(&host));
    *machine = *machine << 32 | host;
    return err;
}

int64_t node_on(int64_t machine)
{
    const char *named = getenv(VARIABLE("NODE"));
    return named && *named ? number_of_text(named) : machine;
}

/* Finding the nodes is collective, so it has to wait until all know that they will. */
static int send_claims_by_node(struct container *container, const struct request *request, int err,
                               struct messages *messages)
{
    struct team *team = container->team;
    int64_t machine;
    err = first_error(err, find_machine(team, &machine));
    messages_free(messages);
    if (!err)
        put_claims(container, request,
                   team->rank % team->threads ? WITH_PREVIOUS : node_on(machine), messages);
    return team_exchange(team, err, messages, NULL);
}

int send_claims(struct container *container, const struct request *request, int err,
                struct messages *messages)
{
    struct team *team = container->team;
    char *site = NULL;
    container->mode.quiet = request->quiet || mode_is_quiet(request->mode);
    if (!err)
        err = check_request(container, request);
    if (!err && is_root(container) && !request->resolved)
        err = site_post(team, request->name, messages, &site);
    if (err)
        free(site);
    else if (is_root(container))
        err = settle_mode(container, request, site);
    if (!err)
        put_claims(container, request, 0, messages);

    if (!err && is_root(container))
        container->steps = mode_steps(&container->mode, request->kind);
    err = TEAM_ANNOUNCE(team, err, messages, &container->steps);
    request->choose_policies(container);
    if (!err && !is_root(container)) {
        if (request->resolved || !(err = site_collect(messages, &site)))
            err = settle_mode(container, request, site);
        messages_free(messages);
    }
    if (!err && container->steps.signature != mode_steps(&container->mode, request->kind).signature)
        err =
            refuse("task %d opens with another mode, call or environment than task 0", team->rank);
    return container->steps.by_node ? send_claims_by_node(container, request, err, messages) : err;
}
