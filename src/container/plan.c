/* The root's part of an open: from everyone's claims to a brief for each file's leader. */
#include "container/protocol.h"

#include "survival/append.h"
#include "survival/buddy.h"

static int check_terms(const struct plan *plan, const struct terms *terms, int member)
{
    const struct terms *own = &plan->terms;
    if (terms->base_name != own->base_name || terms->kind != own->kind)
        return refuse("task %d opens another name than task 0, or with another call", member);
    if (terms->placing != own->placing || terms->files != own->files)
        return refuse("task %d asks for %d files, but task 0 for %d", member, terms->files,
                      own->files);
    if (terms->fsblksize != own->fsblksize)
        return refuse("task %d asks for a block size of %d, but task 0 for %d", member,
                      terms->fsblksize, own->fsblksize);
    return 0;
}

int plan_collect(struct plan *plan, const struct messages *messages)
{
    size_t room = 0;
    for_each_message(message, messages)
    {
        struct reader text = message_body(message);
        struct terms terms;
        take(&text, &terms, sizeof terms);
        int err = check_terms(plan, &terms, message->from);
        if (!err && terms.nclaims > INT_MAX - plan->nclaims)
            err = refuse("more than %d streams are asked for", INT_MAX);
        if (!err)
            err = grow(&plan->claims, &room, max64(1, plan->nclaims + terms.nclaims),
                       sizeof *plan->claims);
        if (err)
            return err;
        take(&text, plan->claims + plan->nclaims, terms.nclaims * sizeof *plan->claims);
        plan->nclaims += terms.nclaims;
    }
    return 0;
}

static int plan_new(struct plan *plan)
{
    const struct mode *mode = &plan->container->mode;
    plan->overview.keyval = mode->keyval;
    plan->overview.big_endian_data = mode->big_endian;
    int err = place_claims(plan);
    if (!err && mode->buddy >= plan->overview.files)
        err = refuse("buddy=%d needs more than %d files, but there are %d", mode->buddy,
                     mode->buddy, plan->overview.files);
    if (!err)
        err = new_identity(&plan->mark, &plan->created);
    plan->mark |= MARK_OPEN | (plan->labels ? MARK_RELABELLED : 0);
    return err;
}

/* A leader writes one message for each run of claims by one member. */
static int by_file_and_member(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    if (a->file != b->file)
        return compare64(a->file, b->file);
    return a->member != b->member ? compare64(a->member, b->member) : compare64(a->order, b->order);
}

/* What the root knows of each file. */
struct summary {
    int32_t first_claim, nclaims;
    int32_t slots;
};

static int leader_of(const struct plan *plan, const struct summary *summaries, int file)
{
    bool is_head = plan->overview.exists && file == plan->head.number;
    return is_head ? ROOT : plan->claims[summaries[file].first_claim].member;
}

static void brief_leader(const struct plan *plan, const struct summary *summaries, int file,
                         struct messages *messages)
{
    const struct overview *overview = &plan->overview;
    const struct summary *summary = &summaries[plan->mapping ? file : 0];
    struct brief brief = {.identity = plan->identity,
                          .mark = plan->mark,
                          .created = plan->created,
                          .file = file,
                          .slots = summary->slots,
                          .nclaims = summary->nclaims,
                          .fsblksize = plan->terms.fsblksize,
                          .has_mapping = !overview->exists && !file && plan->mapping,
                          .has_labels = !overview->exists && !file && plan->labels,
                          .files = overview->files};

    struct buffer *text = message_to(messages, leader_of(plan, summaries, file));
    put(text, &brief, sizeof brief);
    put_text(text, overview->exists ? plan->head.index.header.prefix : plan->container->name);
    put(text, plan->claims + summary->first_claim, summary->nclaims * sizeof *plan->claims);
    if (brief.has_mapping)
        put(text, plan->mapping, overview->tasks * sizeof *plan->mapping);
    if (brief.has_labels)
        put(text, plan->labels, overview->tasks * sizeof *plan->labels);
    for (int copy = 0; copy < plan->container->mode.buddy; copy++) {
        int32_t host = leader_of(plan, summaries, buddy_host(file, copy, overview->files));
        put(text, &host, sizeof host);
    }
}

static int brief_leaders(struct plan *plan, struct messages *messages)
{
    /* Without a mapping there is one file, though it may be a later one, opened on its own. */
    int files = plan->mapping ? plan->overview.files : 1;
    struct summary *summaries;
    int err = ALLOCATE(summaries, files);
    if (err)
        return err;
    for (int task = 0; task < plan->overview.tasks; task++) {
        struct place place = plan->mapping ? plan->mapping[task] : (struct place){0, task};
        summaries[place.file].slots = (int32_t)max64(summaries[place.file].slots, place.slot + 1);
    }
    sort(plan->claims, plan->nclaims, sizeof *plan->claims,
         plan->terms.kind == PARALLEL ? by_file_and_slot : by_file_and_member);
    for (int i = plan->nclaims - 1; i >= 0; i--) {
        struct summary *summary = &summaries[plan->mapping ? plan->claims[i].file : 0];
        summary->first_claim = i;
        summary->nclaims++;
    }
    for (int i = 0; i < files; i++)
        if (summaries[i].nclaims)
            brief_leader(plan, summaries, plan->claims[summaries[i].first_claim].file, messages);
    free(summaries);
    return 0;
}

int plan_make(struct plan *plan, struct messages *messages)
{
    const struct mode *mode = &plan->container->mode;
    int err = plan_collect(plan, messages);
    bool exists = mode->reads;
    if (!err && mode->reads)
        err = lead_load_head(plan->container, &plan->head);
    if (!err && mode->appends && !(err = append_find(plan, &exists)) && exists)
        err = append_check(plan);
    if (!err)
        err = exists ? locate_claims(plan, messages) : plan_new(plan);
    messages_free(messages);
    return err ? err : brief_leaders(plan, messages);
}

/* An outline is small enough to reach every member as the root's maximum. */
int plan_announce(struct container *container, struct plan *plan, int err,
                  struct messages *messages)
{
    const struct overview *own = &plan->overview;
    int64_t bits = 0;
    if (!err && is_root(container))
        bits = (int64_t)own->tasks << 32 | (int64_t)own->files << 3 | own->exists << 2 |
               own->keyval << 1 | own->big_endian_data;
    err = team_exchange(container->team, err, messages, &bits);
    container->overview = (struct overview){(int)(bits >> 32), (int)((bits & UINT32_MAX) >> 3),
                                            bits & 4, bits & 2, bits & 1};
    if (own->files > 1) {
        container->mapping = plan->mapping;
        plan->mapping = NULL;
    }
    return err;
}

void plan_free(struct plan *plan)
{
    lead_free(&plan->head);
    free(plan->claims);
    free(plan->mapping);
    free(plan->labels);
    *plan = (struct plan){0};
}
