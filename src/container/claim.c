/* The first step of an open: members check what they were asked, send their claims to the root, and
 * come to one mode. */
#include "container/protocol.h"

#include "format/crc.h"
#include "mode/site.h"
#include "survival/stage.h"

static int check_request(struct container *container, const struct request *request)
{
    if (!request->name || !*request->name)
        return refuse("the file name is NULL or empty");
    for (int i = 0; i < request->nclaims; i++)
        if (request->claims[i].request < 0)
            return refuse("task %d asks for a chunk size of %" PRId64, request->claims[i].task,
                          request->claims[i].request);
    int err = print_new(&container->name, "%s", request->name);
    return err ? err
               : mode_parse(&container->mode, NULL, request->mode, request->kind, has_router());
}

/* Takes over the site's words. */
static int settle_mode(struct container *container, const struct request *request, char *site)
{
    struct mode *mode = &container->mode;
    int err = site || request->site ? mode_parse(mode, site ? site : request->site, request->mode,
                                                 request->kind, has_router())
                                    : 0;
    free(site);
    if (!err && is_root(container) && !request->quiet && !request->is_echo)
        mode_warn_of_unknown(request->mode, request->name, request->kind < PARALLEL ? -1 : ROOT);
    if (err || mode->reads)
        return err;

    if (mode->msa && !request->can_regroup)
        return refuse("collmsa works only with sion_paropen_mpi");
    /* The generic interface has made its groups for the files that the program asked for. */
    if (mode->packed && (request->cannot_pack || (mode->nodefiles && container->team->ops->join))) {
        mode->packed = mode->merge = false;
        if (is_root(container))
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
    terms.placing = (int32_t)(mode->nodefiles ? BY_NODE : request->placing);
    if (mode->writes) {
        terms.files =
            terms.placing == BY_COMMUNICATOR || terms.placing == BY_NODE ? 0 : request->files;
        terms.fsblksize = (int32_t)max64(request->fsblksize, 0);
    }
    return terms;
}

static void write_claims(const struct container *container, const struct request *request,
                         int64_t node, struct messages *messages)
{
    struct terms terms = terms_of(container, request);
    struct buffer *text = message_to(messages, ROOT);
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

/* Finding the nodes is collective, so it has to wait until all know that they will. */
static int send_claims_by_node(struct container *container, const struct request *request, int err,
                               struct messages *messages)
{
    int64_t node = 0;
    err = first_error(err, find_node(container->team, &node));
    messages_free(messages);
    if (!err)
        write_claims(container, request, node, messages);
    return team_exchange(container->team, err, messages, NULL);
}

int send_claims(struct container *container, const struct request *request, int err,
                struct messages *messages, int *steps)
{
    struct team *team = container->team;
    char *site = NULL;
    if (!err)
        err = check_request(container, request);
    if (!err)
        err = stage_wait(container->name);
    if (!err && is_root(container) && !request->site)
        err = site_post(team, container->name, messages, &site);
    if (is_root(container) && err)
        free(site);
    else if (is_root(container))
        err = settle_mode(container, request, site);
    if (!err)
        write_claims(container, request, 0, messages);

    int64_t roots = !err && is_root(container) ? mode_signature(&container->mode) : 0;
    err = team_exchange(team, err, messages, &roots);
    if (!err && !is_root(container)) {
        if (!(err = site_collect(messages, &site)))
            err = settle_mode(container, request, site);
        messages_free(messages);
    }
    if (!err && roots != mode_signature(&container->mode))
        err = refuse("task %d opens with another mode or environment than task 0", team->rank);
    *steps = (int)(roots % STEP_LIMIT);
    return *steps & STEP_NODES ? send_claims_by_node(container, request, err, messages) : err;
}
