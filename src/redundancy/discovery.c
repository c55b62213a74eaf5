/* Finding what is left of a container, wherever its files have been moved.
 *
 * Members that see the same folder need to look only once, so the first of them looks for all. */
#include "redundancy/redundancy.h"

#include "fileset/list.h"

/* Until some file has told how many there are, so many numbers are tried. */
enum { FIRST_FILES = 8 };

static int find_processes(struct inventory *inventory, int err)
{
    struct container *container = inventory->container;
    struct team *team = container->team;
    struct announcement {
        int64_t process;
        struct process it;
    } own = {.process = team->rank / team->threads};
    struct buffer all = {0};
    struct location first = {0};
    int64_t machine;
    err = first_error(err, find_machine(team, &machine));
    own.it.node = node_on(machine);
    if (!err && team->rank % team->threads == 0) {
        /* A router may give each process a place of its own. */
        if (container->fileset.router)
            own.it.folder = own.process + 1;
        else if (!(err = fileset_locate(&container->fileset, original(0), &first)))
            own.it.folder = folder_number(first.home, machine);
        put(&all, &own, sizeof own);
    }
    location_free(&first);
    err = team_pool(team, err, &all);
    if (!err)
        err = ALLOCATE(inventory->processes, team->size / team->threads);
    for (struct reader rest = reader_of(&all); !err && rest.left;) {
        take(&rest, &own, sizeof own);
        inventory->processes[own.process] = own.it;
    }
    buffer_free(&all);
    if (!err)
        container->folder = process_of(inventory, team->rank)->folder;
    return err;
}

static bool looks_for_its_folder(const struct inventory *inventory)
{
    const struct team *team = inventory->container->team;
    int first = 0;
    while (inventory->processes[first].folder != inventory->container->folder)
        first++;
    return team->rank == first * team->threads && !inventory->container->fileset.hints.is_stale;
}

static bool say_the_same(const struct summary *a, const struct summary *b)
{
    return a->files == b->files && a->stamp.identity == b->stamp.identity &&
           a->stamp.generation == b->stamp.generation && a->stamp.scheme == b->stamp.scheme &&
           a->stamp.layers == b->stamp.layers;
}

/* A summary is proven by the file's index, or by saying the same as the last
 * one that was. What has no stamp has no checksums either. */
static int prove(struct inventory *inventory, const char *path, struct instance *it)
{
    it->is_proven = !it->summary.lost_stamp &&
                    (!it->summary.stamp.identity || say_the_same(&it->summary, &inventory->proven));
    if (it->is_proven || it->summary.lost_stamp)
        return 0;
    int err = check_index(path);
    if ((it->is_proven = !err))
        inventory->proven = it->summary;
    return do_without(inventory, err);
}

static int look_for(struct inventory *inventory, struct file_id id, struct buffer *found)
{
    const struct container *container = inventory->container;
    struct location location;
    int err = fileset_locate(&container->fileset, id, &location);
    for (int pending = 0; !err && pending < 2; pending++) {
        struct instance it = {.id = id,
                              .pending = pending,
                              .folder = container->folder,
                              .member = container->team->rank};
        const char *path = pending ? location.pending : location.home;
        err = do_without(inventory, summarize(path, &it.summary));
        if (!err && it.summary.is_container && !it.summary.is_open &&
            it.summary.number == id.number && id.number < it.summary.files &&
            !(err = prove(inventory, path, &it)))
            put(found, &it, sizeof it);
    }
    location_free(&location);
    return do_without(inventory, err);
}

/* The files to look for: so many numbers, in the originals and in so many layers of each scheme. */
struct scope {
    int files;
    int layers[SCHEMES];
};

static int look_around(struct inventory *inventory, const struct scope *done,
                       const struct scope *scope, struct buffer *found)
{
    int err = 0;
    for (int scheme = 0; scheme < SCHEMES; scheme++)
        for (int layer = 0; layer < scope->layers[scheme]; layer++)
            for (int number = layer < done->layers[scheme] ? done->files : 0;
                 !err && number < scope->files; number++)
                err = look_for(inventory, (struct file_id){scheme, layer, number}, found);
    return err;
}

/* Collective. Parity lies beside its originals, so a lost node can take all the first numbers. */
static int look_further(struct inventory *inventory, struct scope *scope)
{
    struct summary any = {0};
    int err = looks_for_its_folder(inventory)
                  ? do_without(inventory, fileset_find_parity(&inventory->container->fileset, &any))
                  : 0;
    int64_t files = max64(scope->files, any.files);
    err = team_exchange(inventory->container->team, err, NULL, &files);
    scope->files = (int)files;
    return err;
}

/* Each file tells how many others there should be, so the scope grows until it takes in all. */
static int find_instances(struct inventory *inventory, int err, enum scheme scheme, int layers)
{
    struct scope done = {0}, scope = {.files = FIRST_FILES, .layers[NO_REDUNDANCY] = 1};
    struct buffer all = {0};
    scope.layers[scheme] = (int)min64(layers, FIRST_FILES); /* the stamps tell of further ones */
    scope.files += scope.layers[scheme];
    do {
        struct buffer found = {0};
        if (!err && looks_for_its_folder(inventory))
            err = look_around(inventory, &done, &scope, &found);
        err = team_pool(inventory->container->team, err, &found);
        bool is_first = !done.files;
        done = scope;
        for (struct reader rest = reader_of(&found); !err && rest.left;) {
            struct instance it;
            take(&rest, &it, sizeof it);
            const struct stamp *stamp = &it.summary.stamp;
            if (!it.is_proven && it.summary.files > MOST_UNPROVEN)
                continue;
            scope.files = (int)max64(scope.files, it.summary.files);
            scope.layers[stamp->scheme] = (int)max64(scope.layers[stamp->scheme], stamp->layers);
        }
        if (!err && is_first && !found.size)
            err = look_further(inventory, &scope);
        put(&all, found.data, found.size);
        buffer_free(&found);
    } while (!err && memcmp(&done, &scope, sizeof scope) != 0);
    inventory->instances = (void *)all.data;
    inventory->count = all.size / sizeof *inventory->instances;
    return first_error(err, buffer_status(&all));
}

static int by_id(const void *left, const void *right)
{
    const struct instance *a = left, *b = right;
    int order = compare_ids(a->id, b->id);
    return order                      ? order
           : a->pending != b->pending ? a->pending - b->pending
                                      : a->member - b->member;
}

/* A file that has lost its stamp is taken for a damaged one of any container with as many files. */
static bool is_newer(const struct summary *it, const struct summary *best)
{
    if (it->lost_stamp != best->lost_stamp && it->files == best->files)
        return best->lost_stamp;
    return it->stamp.generation > best->stamp.generation;
}

/* A pending file counts only as a part of a container that has been committed. */
static const struct summary *newest(const struct inventory *inventory, bool of_originals)
{
    const struct summary *best = NULL;
    for (const struct instance *it = inventory->instances;
         it < inventory->instances + inventory->count; it++)
        if (!it->pending && !(of_originals && it->id.scheme) &&
            (!best || is_newer(&it->summary, best)))
            best = &it->summary;
    return best;
}

static bool has_all_originals(const struct inventory *inventory, const struct summary *container)
{
    int next = 0;
    for (const struct instance *it = inventory->instances;
         it < inventory->instances + inventory->count; it++)
        next += !it->id.scheme && it->id.number == next && !it->summary.lost_stamp &&
                belongs(&it->summary, it->id, container);
    return next == container->files;
}

static bool is_borne_out(const struct inventory *inventory, const struct summary *summary)
{
    for (size_t i = 0; i < inventory->count; i++)
        if (inventory->instances[i].is_proven &&
            say_the_same(summary, &inventory->instances[i].summary))
            return true;
    return false;
}

/* A file that disagrees with all that are proven is taken for a damaged one of the newest of those.
 */
static void doubt_unproven(struct inventory *inventory)
{
    struct instance *all = inventory->instances, *end = all + inventory->count;
    const struct summary *proven = NULL;
    for (const struct instance *it = all; it < end; it++)
        if (it->is_proven && (!proven || it->summary.stamp.generation > proven->stamp.generation))
            proven = &it->summary;
    for (struct instance *it = all; it < end; it++) {
        struct summary *summary = &it->summary;
        if (it->is_proven ||
            (proven ? is_borne_out(inventory, summary) : summary->files <= MOST_UNPROVEN))
            continue;
        summary->files = proven ? proven->files : it->id.number + 1;
        summary->stamp = (struct stamp){.generation = summary->stamp.generation};
        summary->lost_stamp = true;
    }
}

/* The newest originals are the container if they are all there. Otherwise only the newest container
 * of which anything is found counts: to fall back in silence to an older one, or to mix two, would
 * be worse than to fail. */
static void choose_container(struct inventory *inventory)
{
    sort(inventory->instances, inventory->count, sizeof *inventory->instances, by_id);
    doubt_unproven(inventory);
    const struct summary *best = newest(inventory, true);
    if (!best || best->lost_stamp || !has_all_originals(inventory, best))
        best = newest(inventory, false);
    if (!best)
        return;
    struct summary chosen = *best;
    chosen.prefix_sum = 0; /* it may be that of a redundancy file, which has its own */
    size_t kept = 0;
    for (const struct instance *it = inventory->instances;
         it < inventory->instances + inventory->count; it++) {
        if (!belongs(&it->summary, it->id, &chosen))
            continue;
        inventory->instances[kept++] = *it;
        /* Copies that were written before the stamp told of them show only by being there. */
        if (it->id.scheme && !it->summary.lost_stamp && it->id.layer >= chosen.stamp.layers &&
            it->id.layer < chosen.files - 1) {
            chosen.stamp.scheme = it->id.scheme;
            chosen.stamp.layers = it->id.layer + 1;
        }
    }
    inventory->count = kept;
    inventory->files = chosen.files;
    inventory->layers = chosen.stamp.layers;
    inventory->stamp = chosen.stamp;
}

int inventory_likely_leader(const struct inventory *inventory, int number)
{
    const struct team *team = inventory->container->team;
    int processes = team->size / team->threads;
    int process = processes >= inventory->files
                      ? number * (processes / inventory->files)
                      : (int)((int64_t)number * processes / inventory->files);
    return process * team->threads;
}

int inventory_discover(struct inventory *inventory, int err, enum scheme scheme, int layers)
{
    err = find_instances(inventory, find_processes(inventory, err), scheme, layers);
    if (!err)
        choose_container(inventory);
    /* The work of verifying is spread over the members that see a folder. */
    for (struct instance *it = inventory->instances;
         !err && inventory->files && it < inventory->instances + inventory->count; it++)
        if (process_of(inventory, inventory_likely_leader(inventory, it->id.number))->folder ==
            it->folder)
            it->member = inventory_likely_leader(inventory, it->id.number);
    if (!err && (ALLOCATE(inventory->holders, inventory->files) ||
                 allocate(&inventory->originals, inventory->files, sizeof(struct owned_file *)) ||
                 allocate(&inventory->loaded, inventory->count, sizeof(struct owned_file *))))
        err = -ENOMEM;
    return team_agree(inventory->container->team, err);
}
