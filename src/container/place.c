/* Who goes where in a new container. */
#include "container/protocol.h"

static int by_task(const void *left, const void *right)
{
    return compare64(((const struct claim *)left)->task, ((const struct claim *)right)->task);
}

int by_file_and_slot(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    return a->file != b->file ? compare64(a->file, b->file) : compare64(a->slot, b->slot);
}

/* The threads of a process stay together, and the last file takes the remainder. */
static int place_by_count(struct plan *plan)
{
    int threads = plan->container->team->threads, files = plan->overview.files;
    if (files > plan->nclaims / threads)
        return refuse("%d files are more than the %d %s", files, plan->nclaims / threads,
                      threads > 1 ? "processes" : "tasks");
    int share = plan->nclaims / threads / files * threads;
    for (struct claim *claim = plan->claims; claim < plan->claims + plan->nclaims; claim++) {
        claim->file = (int32_t)min64(claim->task / share, files - 1);
        claim->slot = claim->task - claim->file * share;
    }
    return 0;
}

/* collmsa: the first ranks collect, each for one group, and groups are dealt to the files. */
static int place_by_collector(struct plan *plan)
{
    int files = plan->overview.files;
    int size = (int)min64(mode_group_size(&plan->container->mode, plan->nclaims), plan->nclaims);
    if (plan->terms.placing != BY_COUNT || size < 2)
        return refuse("collmsa needs `collective`, a collsize from 2 up, and a number of files");
    int groups = (int)divide_up(plan->nclaims, size);
    if (files > groups)
        return refuse("%d files are more than the %d groups of collmsa", files, groups);
    for (struct claim *claim = plan->claims; claim < plan->claims + plan->nclaims; claim++) {
        int sender = claim->task - groups;
        int group = sender < 0 ? claim->task : sender / (size - 1);
        claim->role = sender < 0 ? COLLECTS : SENDS;
        claim->file = group % files;
        claim->slot = group / files * size + (sender < 0 ? 0 : 1 + sender % (size - 1));
    }
    return 0;
}

static int by_sharers_and_task(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    return a->sharers != b->sharers ? compare64(a->sharers, b->sharers) : by_task(a, b);
}

/* Like a communicator, a node is named after its first task, with its tasks in order. */
static void name_nodes(struct claim *claims, int count)
{
    sort(claims, count, sizeof *claims, by_sharers_and_task);
    for (int first = 0, next; first < count; first = next) {
        int64_t node = claims[first].sharers;
        for (next = first; next < count && claims[next].sharers == node; next++) {
            claims[next].sharers = claims[first].task;
            claims[next].slot = next - first;
            claims[next].slots = 0;
        }
    }
}

/* The claims come in the order of their tasks. Other placings are left alone. */
static void place_with_sharers(struct plan *plan)
{
    struct claim *claims = plan->claims;
    if (plan->terms.placing != BY_COMMUNICATOR && plan->terms.placing != BY_NODE)
        return;
    for (int i = 1; i < plan->nclaims; i++)
        if (claims[i].sharers == WITH_PREVIOUS) {
            claims[i].sharers = claims[i - 1].sharers;
            claims[i].slot = claims[i - 1].slot + 1;
        }
    if (plan->terms.placing == BY_NODE)
        name_nodes(claims, plan->nclaims);
    sort(claims, plan->nclaims, sizeof *claims, by_sharers_and_task);
    for (int i = 0; i < plan->nclaims; i++)
        claims[i].file = i ? claims[i - 1].file + (claims[i].sharers != claims[i - 1].sharers) : 0;
    plan->overview.files = claims[plan->nclaims - 1].file + 1;
}

/* The files must be 0, 1, ... and so must the slots of each. */
static int check_places(struct plan *plan)
{
    const struct claim *claims = plan->claims;
    int file = -1;
    sort(plan->claims, plan->nclaims, sizeof *claims, by_file_and_slot);
    for (int first = 0, next; first < plan->nclaims; first = next) {
        if (claims[first].file < 0 || claims[first].file >= plan->overview.files)
            return refuse("task %d is put in file %d of %d", claims[first].task, claims[first].file,
                          plan->overview.files);
        if (claims[first].file != ++file)
            return refuse("no task is put in file %d", file);
        for (next = first; next < plan->nclaims && claims[next].file == file; next++)
            if (claims[next].slot != next - first)
                return refuse("the local ranks in file %d are not 0, 1, 2, ...: task %d has %d",
                              file, claims[next].task, claims[next].slot);
        for (int i = first; i < next; i++) {
            if (claims[i].slots && claims[i].slots != next - first)
                return refuse("file %d has %d tasks, but task %d says %d", file, next - first,
                              claims[i].task, claims[i].slots);
            if (claims[i].disk != claims[first].disk)
                return refuse("tasks %d and %d would share file %d, but see different disks under "
                              "this name; without files=N there is a file for each node",
                              claims[first].task, claims[i].task, file);
        }
    }
    return file + 1 == plan->overview.files ? 0 : refuse("no task is put in file %d", file + 1);
}

static int make_mapping(struct plan *plan)
{
    bool several = plan->overview.files > 1, relabelled = false;
    if (!several && plan->terms.kind != MAPPED)
        return 0;
    int err = ALLOCATE(plan->mapping, plan->nclaims);
    for (int i = 0; !err && i < plan->nclaims; i++) {
        const struct claim *claim = &plan->claims[i];
        plan->mapping[claim->task] = (struct place){claim->file, claim->slot};
        relabelled |= claim->label != claim->task;
    }
    if (err || !relabelled)
        return err;
    err = ALLOCATE(plan->labels, plan->nclaims);
    for (int i = 0; !err && i < plan->nclaims; i++)
        plan->labels[plan->claims[i].task] = plan->claims[i].label;
    return err;
}

int check_each_task_once(struct plan *plan)
{
    if (!plan->nclaims || plan->nclaims > MAX_TASKS)
        return refuse("a container has 1 to %d tasks, not %d", MAX_TASKS, plan->nclaims);
    sort(plan->claims, plan->nclaims, sizeof *plan->claims, by_task);
    for (int task = 0; task < plan->nclaims; task++)
        if (plan->claims[task].task != task)
            return refuse("the global ranks are not 0 to %d, each once: %d stands in place of %d",
                          plan->nclaims - 1, plan->claims[task].task, task);
    return 0;
}

int place_claims(struct plan *plan)
{
    plan->overview.tasks = plan->nclaims;
    plan->overview.files = plan->terms.files;
    int err = check_each_task_once(plan);
    if (err)
        return err;
    if (plan->container->mode.msa)
        err = place_by_collector(plan);
    else if (plan->terms.placing == BY_COUNT)
        err = place_by_count(plan);
    else
        place_with_sharers(plan);
    if (!err)
        err = check_places(plan);
    return err ? err : make_mapping(plan);
}
