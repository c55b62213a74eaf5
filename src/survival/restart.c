/* The root's part of a restart: choosing a sound instance of every file.
 *
 * Scouts first look only where files belong, and everywhere if that is not enough. Only the newest
 * checkpoint that anything was found of counts: to fall back silently to an older one, or to mix
 * two, would be worse than to fail. */
#include "survival/buddy.h"

#include "survival/survey.h"

struct survey {
    struct plan *plan;
    int *scouts; /* by node */
    int nodes;
    bool looked_wide;
    struct instance *found;
    size_t count, room;
    struct buffer *labels; /* of the instances, as they were checked */
    size_t label_room;
    int *chosen; /* by file */
};

/* Nodes are what the program says they are. If it does not say, every process is one. */
static int find_scouts(struct survey *survey)
{
    struct plan *plan = survey->plan;
    int err = check_each_task_once(plan);
    if (!err)
        err = ALLOCATE(survey->scouts, plan->nclaims);
    if (err)
        return err;
    int threads = plan->container->team->threads;
    for (int task = 0; plan->terms.placing == BY_COUNT && task < plan->nclaims; task++) {
        plan->claims[task].file = task / threads;
        plan->claims[task].slot = task % threads;
    }
    place_in_parts(plan);
    sort(plan->claims, plan->nclaims, sizeof *plan->claims, by_file_and_slot);
    for (int i = 0; i < plan->nclaims; i++)
        if (!i || plan->claims[i].file != plan->claims[i - 1].file)
            survey->scouts[survey->nodes++] = plan->claims[i].member;
    return check_each_task_once(plan);
}

static void send_scouts(const struct survey *survey, enum errand errand, int files,
                        struct messages *messages)
{
    for (int node = 0; node < survey->nodes; node++) {
        struct buffer *text = message_to(messages, survey->scouts[node]);
        put32(text, errand);
        put32(text, node);
        put32(text, survey->nodes);
        put32(text, files);
    }
}

static int hear(struct survey *survey, struct reader *text)
{
    if (take32(text) == CHECK) {
        int number = take32(text);
        if (number < 0 || (size_t)number >= survey->count)
            return fail(EPROTO, "a scout has checked a file that it never found");
        survey->found[number].state = take32(text);
        put(&survey->labels[number], text->next, text->left);
        return buffer_status(&survey->labels[number]);
    }
    while (text->left) {
        if (grow(&survey->found, &survey->room, survey->count + 1, sizeof *survey->found) ||
            grow(&survey->labels, &survey->label_room, survey->count + 1, sizeof *survey->labels))
            return -ENOMEM;
        survey->labels[survey->count] = (struct buffer){0};
        take(text, &survey->found[survey->count++], sizeof *survey->found);
    }
    return 0;
}

/* A pending file counts only as a part of a checkpoint that has been committed. */
static const struct instance *newest(const struct survey *survey)
{
    const struct instance *best = NULL;
    for (size_t i = 0; i < survey->count; i++) {
        const struct instance *it = &survey->found[i];
        if (!it->pending && (!best || it->named_alike > best->named_alike ||
                             (it->named_alike == best->named_alike && it->created > best->created)))
            best = it;
    }
    return best;
}

/* One that is checked already; else the original; else the first copy; on its own node if it can
 * be. */
static int64_t preference(const struct instance *it)
{
    return (int64_t)(it->state != SOUND) << 40 | (int64_t)(it->copy + 1) << 1 |
           (it->node != it->file);
}

/* Gives the first file that has no instance, or the number of files. */
static int choose(struct survey *survey, const struct instance *generation)
{
    for (int file = 0; file < generation->files; file++)
        survey->chosen[file] = -1;
    for (size_t i = 0; i < survey->count; i++) {
        const struct instance *it = &survey->found[i];
        if (it->identity != generation->identity || it->files != generation->files ||
            it->state == UNSOUND)
            continue;
        int *chosen = &survey->chosen[it->file];
        if (*chosen < 0 || preference(it) < preference(&survey->found[*chosen]))
            *chosen = (int)i;
    }
    int file = 0;
    while (file < generation->files && survey->chosen[file] >= 0)
        file++;
    return file;
}

/* Writes the next errands, or none if every file has a sound instance. */
static int direct(struct survey *survey, struct messages *messages)
{
    const struct instance *generation = newest(survey);
    int tasks = survey->plan->nclaims, files = generation ? generation->files : survey->nodes;
    if (files > tasks)
        return refuse("the container has %d files, but only %d tasks open it", files, tasks);
    int lacking = generation ? choose(survey, generation) : 0;

    /* A router must be asked for each file by one rank alone. */
    if (lacking < files && !survey->looked_wide && !has_router()) {
        survey->looked_wide = true;
        send_scouts(survey, LOOK_WIDE, files, messages);
        return 0;
    }
    if (lacking < files)
        return fail(ENOENT, "neither file %d nor a buddy copy of it survives, closed and undamaged",
                    lacking);
    survey->plan->overview.files = files;
    for (int file = 0; file < files; file++) {
        const struct instance *it = &survey->found[survey->chosen[file]];
        if (it->state == UNCHECKED) {
            struct buffer *text = message_to(messages, it->scout);
            put32(text, CHECK);
            put32(text, it->nth);
            put32(text, survey->chosen[file]);
        }
    }
    return 0;
}

/* The mapping may be lost with file 0, but the labels say the same. */
static int brief_scout(struct survey *survey, int file, struct messages *messages, int *seated)
{
    struct plan *plan = survey->plan;
    const struct instance *it = &survey->found[survey->chosen[file]];
    const struct buffer *labels = &survey->labels[survey->chosen[file]];
    struct reader reader = {.next = labels->data, .left = labels->size};
    plan->overview.keyval = take32(&reader);
    plan->overview.big_endian_data = take32(&reader);

    struct buffer *text = message_to(messages, it->scout);
    put32(text, it->nth);
    for (int slot = 0; reader.left; slot++) {
        int64_t task = take64(&reader);
        if (task < 0)
            continue;
        if (task >= plan->nclaims)
            return refuse("the container has more streams than the %d tasks that open it",
                          plan->nclaims);
        struct claim *claim = &plan->claims[task];
        if (claim->slots++)
            return fail(EBADMSG, "damaged: two streams belong to task %d", claim->task);
        claim->file = file;
        claim->slot = slot;
        plan->mapping[task] = (struct place){file, slot};
        put(text, claim, sizeof *claim);
        ++*seated;
    }
    return 0;
}

static int brief_scouts(struct survey *survey, struct messages *messages)
{
    struct plan *plan = survey->plan;
    int seated = 0, err = ALLOCATE(plan->mapping, plan->nclaims);
    plan->overview.exists = true;
    plan->overview.tasks = plan->nclaims;
    for (int task = 0; task < plan->nclaims; task++)
        plan->claims[task].slots = 0;
    for (int file = 0; !err && file < plan->overview.files; file++)
        err = brief_scout(survey, file, messages, &seated);
    if (!err && seated != plan->nclaims)
        err = refuse("the container has %d streams, but %d tasks open it", seated, plan->nclaims);
    return err;
}

static int accept_briefs(struct container *container, struct scout *scout,
                         const struct messages *messages)
{
    int err = ALLOCATE(container->leads, messages_count(messages));
    for_each_message(message, messages)
    {
        if (err)
            break;
        struct reader text = message_body(message);
        struct lead *lead = &container->leads[container->nleads++];
        scout_give(scout, take32(&text), lead);
        err = file_name(container->team, container->name, ORIGINAL, lead->number, &lead->name);
        if (!err)
            err = lead_take_claims(lead, &text, (int)(text.left / sizeof *lead->claims));
    }
    return err;
}

static void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        buffer_free(&survey->labels[i]);
    free(survey->labels);
    free(survey->found);
    free(survey->scouts);
    free(survey->chosen);
}

int buddy_restart(struct container *container, struct plan *plan, int err,
                  struct messages *messages)
{
    struct survey survey = {.plan = plan};
    struct scout scout = {0};
    bool directs = is_root(container);
    if (!err && directs)
        err = plan_collect(plan, messages);
    messages_free(messages);
    if (!err && directs && !(err = find_scouts(&survey)))
        err = ALLOCATE(survey.chosen, plan->nclaims);
    if (!err && directs)
        send_scouts(&survey, LOOK_NEAR, 0, messages);

    for (;;) {
        int64_t errands = !err && messages->bytes.size;
        err = first_error(err, team_exchange(container->team, err, messages, &errands));
        if (!errands)
            break;
        struct messages answers = {0};
        if (!err)
            err = scout_run(container, &scout, messages, &answers);
        messages_free(messages);
        err = first_error(err, team_exchange(container->team, err, &answers, NULL));
        for_each_message(message, &answers)
        {
            struct reader text = message_body(message);
            err = err ? err : hear(&survey, &text);
        }
        messages_free(&answers);
        if (!err && directs)
            err = direct(&survey, messages);
    }

    if (!err && directs)
        err = brief_scouts(&survey, messages);
    err = plan_announce(container, plan, err, messages);
    if (!err)
        err = accept_briefs(container, &scout, messages);
    survey_free(&survey);
    scout_free(&scout);
    return err;
}
