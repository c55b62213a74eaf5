/* Finding the claimed streams in a container that exists.
 *
 * A stream's position is its entry in the mapping, or its slot if there is one file. Most opens ask
 * by position; the mapped open asks by label, which is usually, but not always, the same. */
#include "container/protocol.h"

struct labelled {
    int64_t label;
    int position;
};

static int by_label(const void *left, const void *right)
{
    return compare64(((const struct labelled *)left)->label,
                     ((const struct labelled *)right)->label);
}

static int by_label_and_position(const void *left, const void *right)
{
    const struct labelled *a = left, *b = right;
    return a->label != b->label ? by_label(a, b) : compare64(a->position, b->position);
}

static int sort_labels(const struct plan *plan, struct labelled **result)
{
    const struct index *index = plan->head;
    int err = ALLOCATE(*result, plan->overview.tasks);
    if (err)
        return err;
    for (int i = 0; i < plan->overview.tasks; i++) {
        int64_t label = !plan->mapping  ? index->slots[i].label
                        : index->labels ? index->labels[i]
                                        : i;
        (*result)[i] = (struct labelled){label, i};
    }
    sort(*result, plan->overview.tasks, sizeof **result, by_label_and_position);
    return 0;
}

static void put_at(const struct plan *plan, struct claim *claim, int position)
{
    struct place alone = {file_number(&plan->head->header), position};
    struct place place = plan->mapping ? plan->mapping[position] : alone;
    claim->file = place.file;
    claim->slot = place.slot;
}

static int locate(const struct plan *plan, struct claim *claim, const struct labelled *labels)
{
    int tasks = plan->overview.tasks, position = claim->task;
    if (labels) {
        const struct labelled *found = bsearch(&(struct labelled){.label = claim->task}, labels,
                                               tasks, sizeof *labels, by_label);
        position = found ? found->position : -1;
    }
    if (position < 0 || position >= tasks)
        return refuse("there is no task %d among the container's %d", claim->task, tasks);
    put_at(plan, claim, position);
    return 0;
}

/* Writes the lists of members who left that to the root. */
static int deal(struct plan *plan, const struct messages *messages, const struct labelled *labels)
{
    int tasks = plan->overview.tasks, members = plan->container->team->size;
    size_t room = plan->nclaims;
    for_each_message (message, messages) {
        struct reader text = message_body(message);
        struct terms terms;
        take(&text, &terms, sizeof terms);
        if (terms.wants == AS_LISTED)
            continue;
        bool all = terms.wants == ALL_STREAMS;
        int first = all ? 0 : message->from * (tasks / members);
        int count = all || message->from == members - 1 ? tasks - first : tasks / members;
        if (count > INT_MAX - plan->nclaims)
            return refuse("more than %d streams are asked for", INT_MAX);
        int err = grow(&plan->claims, &room, plan->nclaims + count, sizeof *plan->claims);
        if (err)
            return err;
        for (int i = first; i < first + count; i++) {
            struct claim *claim = &plan->claims[plan->nclaims++];
            *claim = (struct claim){.task = labels ? (int32_t)labels[i].label : i,
                                    .member = message->from,
                                    .order = i - first};
            put_at(plan, claim, labels ? labels[i].position : i);
        }
    }
    return 0;
}

static int take_overview(struct plan *plan)
{
    const struct index *index = plan->head;
    int err = index->mapping ? ALLOCATE(plan->mapping, index->tasks) : 0;
    if (!err && index->mapping)
        memcpy(plan->mapping, index->mapping, index->tasks * sizeof *index->mapping);

    plan->overview = (struct overview){.identity = plan->overview.identity,
                                       .tasks = plan->mapping ? index->tasks : index->header.slots,
                                       .files = index->header.files,
                                       .exists = true,
                                       .keyval = header_is_keyval(&index->header),
                                       .big_endian_data = data_is_big_endian(&index->header)};
    return err;
}

int locate_claims(struct plan *plan, const struct messages *claims)
{
    int err = take_overview(plan);
    if (err)
        return err;
    if (plan->terms.kind == PARALLEL && plan->nclaims != plan->overview.tasks)
        return refuse("the container has %d streams, but %d tasks open it; "
                      "the mapped open takes any number",
                      plan->overview.tasks, plan->nclaims);

    struct labelled *labels = NULL;
    bool asks_by_label = plan->terms.kind == MAPPED || plan->container->mode.msa;
    err = asks_by_label ? sort_labels(plan, &labels) : 0;
    for (int i = 0; !err && i < plan->nclaims; i++)
        err = locate(plan, &plan->claims[i], labels);
    if (!err)
        err = deal(plan, claims, labels);
    free(labels);
    return err;
}
