/* The root's part of an open: from everyone's claims to a brief for each file's leader. */
#include "container/protocol.h"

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

static int collect_claims(struct plan *plan, const struct mail *mail)
{
    size_t room = 0;
    for_each_letter (letter, mail) {
        struct reader text = letter_text(letter);
        struct terms terms;
        take(&text, &terms, sizeof terms);
        int err = check_terms(plan, &terms, letter->from);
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

int plan_make(struct plan *plan, const struct mail *claims)
{
    const struct container *container = plan->container;
    int err = collect_claims(plan, claims);
    if (err)
        return err;
    if (container->mode.reads) {
        err = lead_load_head(container, &plan->head);
        return err ? err : locate_claims(plan, claims);
    }
    plan->outline.keyval = container->mode.keyval;
    plan->outline.big_endian_data = container->mode.big_endian;
    err = place_claims(plan);
    return err ? err : new_identity(&plan->identity, &plan->created);
}

/* A leader writes one letter for each run of claims by one member. */
static int by_file_and_member(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    if (a->file != b->file)
        return compare64(a->file, b->file);
    return a->member != b->member ? compare64(a->member, b->member) : compare64(a->order, b->order);
}

static void brief_leader(const struct plan *plan, struct brief brief, const struct claim *claims,
                         struct mail *mail)
{
    bool exists = plan->outline.exists;
    int leader = exists && brief.file == file_number(&plan->head.index.header) ? ROOT : INT_MAX;
    for (int i = 0; i < brief.nclaims; i++)
        leader = (int)min64(leader, claims[i].member);

    brief.identity = plan->identity;
    brief.created = plan->created;
    brief.files = plan->outline.files;
    brief.fsblksize = plan->terms.fsblksize;
    brief.relabelled = plan->labels != NULL;
    brief.has_mapping = !exists && !brief.file && plan->mapping;
    brief.has_labels = brief.has_mapping && plan->labels;

    struct buffer *text = mail_to(mail, leader);
    put(text, &brief, sizeof brief);
    put_text(text, exists ? plan->head.index.header.prefix : plan->container->name);
    put(text, claims, brief.nclaims * sizeof *claims);
    if (brief.has_mapping)
        put(text, plan->mapping, plan->outline.tasks * sizeof *plan->mapping);
    if (brief.has_labels)
        put(text, plan->labels, plan->outline.tasks * sizeof *plan->labels);
}

int plan_brief(struct plan *plan, struct mail *mail)
{
    int32_t *slots = NULL; /* by file, according to the mapping */
    int err = plan->mapping ? ALLOCATE(slots, plan->outline.files) : 0;
    if (err)
        return err;
    for (int task = 0; slots && task < plan->outline.tasks; task++) {
        struct place place = plan->mapping[task];
        slots[place.file] = (int32_t)max64(slots[place.file], place.slot + 1);
    }

    sort(plan->claims, plan->nclaims, sizeof *plan->claims,
         plan->terms.kind == PARALLEL ? by_file_and_slot : by_file_and_member);
    for (int first = 0, next; first < plan->nclaims; first = next) {
        int file = plan->claims[first].file;
        for (next = first; next < plan->nclaims && plan->claims[next].file == file;)
            next++;
        struct brief brief = {.file = file,
                              .slots = slots ? slots[file] : plan->outline.tasks,
                              .nclaims = next - first};
        brief_leader(plan, brief, plan->claims + first, mail);
    }
    free(slots);
    return 0;
}

void plan_free(struct plan *plan)
{
    lead_free(&plan->head);
    free(plan->claims);
    free(plan->mapping);
    free(plan->labels);
    *plan = (struct plan){0};
}
