/* The root's part of an open: from everyone's claims to a plan for each file's leader. */
#include "container/protocol.h"

#include "fileset/list.h"
#include "os/process.h"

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

static int collect_claims(struct plan *plan, const struct messages *messages)
{
    size_t room = 0;
    for_each_message (message, messages) {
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
    if (!err)
        err = new_identity(&plan->overview.identity, &plan->created);
    plan->mark = plan->overview.identity | MARK_OPEN | (plan->labels ? MARK_RELABELLED : 0);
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
struct tally {
    int32_t first_claim, nclaims;
    int32_t slots;
};

static int leader_of(const struct plan *plan, const struct tally *tally, int file)
{
    if (plan->loaded.leaders)
        return plan->loaded.leaders[file];
    if (plan->head && file == file_number(&plan->head->header))
        return ROOT;
    if (plan->container->steps.for_all)
        return (int)((int64_t)file * plan->container->team->size / plan->overview.files);
    return plan->claims[tally->first_claim].member;
}

static int send_plan(const struct plan *plan, const struct tally *tally, struct messages *messages)
{
    const struct overview *overview = &plan->overview;
    const struct claim *claims = plan->claims + tally->first_claim;
    /* The members open the leader's path. After a recovery, they check whether they can. */
    for (int i = 1; i < tally->nclaims && !plan->loaded.leaders; i++)
        if (claims[i].name != claims->name)
            return refuse("task %d, which is in the same file as task %d, has given another name",
                          claims[i].member, claims->member);

    bool is_new_head = !overview->exists && !claims->file;
    struct file_plan file = {.identity = overview->identity,
                             .mark = plan->mark,
                             .created = plan->created,
                             .file = claims->file,
                             .slots = tally->slots,
                             .nclaims = tally->nclaims,
                             .fsblksize = plan->terms.fsblksize,
                             .has_mapping = is_new_head && plan->mapping,
                             .has_labels = is_new_head && plan->labels};
    struct buffer *body = message_to(messages, leader_of(plan, tally, claims->file));
    put(body, &file, sizeof file);
    put_text(body, overview->exists ? plan->head->header.prefix : plan->container->fileset.name);
    put(body, claims, tally->nclaims * sizeof *claims);
    if (file.has_mapping)
        put(body, plan->mapping, overview->tasks * sizeof *plan->mapping);
    if (file.has_labels)
        put(body, plan->labels, overview->tasks * sizeof *plan->labels);
    return 0;
}

static int send_plans(struct plan *plan, struct messages *messages)
{
    /* Without a mapping there is one file, though it may be a later one, opened on its own. */
    int files = plan->mapping ? plan->overview.files : 1;
    struct tally *tallies;
    int err = ALLOCATE(tallies, files);
    if (err)
        return err;
    for (int task = 0; task < plan->overview.tasks; task++) {
        struct place place = plan->mapping ? plan->mapping[task] : (struct place){0, task};
        tallies[place.file].slots = (int32_t)max64(tallies[place.file].slots, place.slot + 1);
    }
    sort(plan->claims, plan->nclaims, sizeof *plan->claims,
         plan->terms.kind == PARALLEL ? by_file_and_slot : by_file_and_member);
    for (int i = plan->nclaims - 1; i >= 0; i--) {
        struct tally *tally = &tallies[plan->mapping ? plan->claims[i].file : 0];
        tally->first_claim = i;
        tally->nclaims++;
    }
    for (int i = 0; !err && i < files; i++)
        if (tallies[i].nclaims)
            err = send_plan(plan, &tallies[i], messages);
    free(tallies);
    return err;
}

static int load_head(struct plan *plan, bool *exists)
{
    const struct container *container = plan->container;
    struct recovered *loaded = &plan->loaded;
    *exists = true;
    if (loaded->leaders) {
        plan->head = &loaded->head;
        plan->overview.identity = loaded->head.stamp.identity;
        return 0;
    }
    int err = ALLOCATE(loaded->files, 1);
    if (err)
        return err;
    struct owned_file *head = &loaded->files[loaded->count++];
    err = fileset_load_first(&container->fileset, &head->location, &head->part, &head->index,
                             container_verifies(container));
    head->id = original(file_number(&head->index.header));
    if (container->mode.appends)
        err = append_find(plan, err, exists);
    if (err || !*exists)
        return fileset_advise(&container->fileset, 0, err);
    plan->head = &head->index;
    plan->overview.identity = head->part.identity;
    return container->mode.appends ? append_check(plan) : 0;
}

int plan_make(struct plan *plan, struct messages *messages)
{
    const struct mode *mode = &plan->container->mode;
    bool exists = false;
    int err = collect_claims(plan, messages);
    if (!err && (mode->reads || mode->appends))
        err = load_head(plan, &exists);
    if (!err)
        err = exists ? locate_claims(plan, messages) : plan_new(plan);
    messages_free(messages);
    return err ? err : send_plans(plan, messages);
}

int plan_announce(struct container *container, struct plan *plan, int err,
                  struct messages *messages)
{
    if (!err)
        container->overview = plan->overview;
    err = TEAM_ANNOUNCE(container->team, err, messages, &container->overview);
    if (plan->overview.files > 1) {
        container->mapping = plan->mapping;
        plan->mapping = NULL;
    }
    return err;
}

void plan_free(struct plan *plan)
{
    for (int i = 0; i < plan->loaded.count; i++)
        owned_free(&plan->loaded.files[i]);
    free(plan->loaded.files);
    free(plan->loaded.leaders);
    index_free(&plan->loaded.head);
    free(plan->claims);
    free(plan->mapping);
    free(plan->labels);
    *plan = (struct plan){0};
}
