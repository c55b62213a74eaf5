/* The list of schemes, and what a writer does with any of them. */
#include "redundancy/redundancy.h"

#define MIRRORS_OF_NODE (256 * MiB)

static const struct scheme_ops *const schemes[SCHEMES] = {
    [BUDDY] = &buddy_scheme, [PARITY] = &parity_scheme};

const struct scheme_ops *scheme_ops_of(enum scheme scheme)
{
    return schemes[scheme];
}

struct announcement {
    int64_t file;
    struct holder holder;
};

/* Leaves the holders of all files in the container's redundancy state, on every member. */
static int find_holders(struct container *container, int err)
{
    struct buffer led = {0};
    int64_t machine;
    err = first_error(err, find_machine(container->team, &machine));
    for (int i = 0; !err && i < container->nled; i++) {
        struct announcement own = {container->owned[i].id.number,
                                   {node_on(machine), container->team->rank, 0}};
        put(&led, &own, sizeof own);
    }
    err = team_pool(container->team, err, &led);
    struct holder *holders = err ? NULL
                                 : buffer_extend(&container->redundancy_state,
                                                 container->overview.files * sizeof *holders);
    for (struct reader rest = reader_of(&led); holders && rest.left;) {
        struct announcement theirs;
        take(&rest, &theirs, sizeof theirs);
        holders[theirs.file] = theirs.holder;
    }
    buffer_free(&led);
    return first_error(err, buffer_status(&container->redundancy_state));
}

static struct inventory writers_inventory(struct container *container)
{
    return (struct inventory){.container = container,
                              .files = container->overview.files,
                              .layers = container->layers,
                              .holders = (void *)container->redundancy_state.data,
                              .stamp.scheme = container->redundancy->scheme};
}

static struct file_id nth_redundancy_file(const struct inventory *inventory, int64_t nth)
{
    return (struct file_id){inventory->stamp.scheme, (int32_t)(nth / inventory->files),
                            (int32_t)(nth % inventory->files)};
}

static int plan(struct container *container, int err)
{
    const struct scheme_ops *scheme = schemes[container->redundancy->scheme];
    err = find_holders(container, err);
    if (err)
        return err;
    container->layers = scheme->layers(&container->mode);
    struct inventory inventory = writers_inventory(container);
    err = scheme->check(&inventory);
    for (int64_t i = 0; !err && i < (int64_t)inventory.layers * inventory.files; i++) {
        struct file_id id = nth_redundancy_file(&inventory, i);
        if (scheme->keeper(&inventory, id) == container->team->rank &&
            !(err = container_own(container, id)))
            err = fileset_locate(&container->fileset, id,
                                 &container->owned[container->nowned - 1].location);
    }
    return err;
}

/* Only the holder of a file reads it back, so only a stream of its own is worth a mirror. The
 * holders on a node share the memory for them. */
static void choose_mirrors(struct container *container)
{
    if (!container->nled)
        return;
    const struct holder *holders = writers_inventory(container).holders;
    int64_t node = holders[container->owned->id.number].node, on_node = 0;
    for (int file = 0; file < container->overview.files; file++)
        on_node += holders[file].node == node;
    for (struct file *it = container->files; it < container->files + container->nfiles; it++) {
        struct owned_file *led = container_find_led(container, it->number);
        if (led && it->first_stream) {
            it->first_stream->mirror.room = MIRRORS_OF_NODE / max64(on_node, 1);
            led->mirrored = it->first_stream;
        }
    }
}

static int protect(struct container *container, int err)
{
    const struct scheme_ops *scheme = schemes[container->redundancy->scheme];
    struct inventory inventory = writers_inventory(container);
    struct wanted *wanted = NULL;
    int64_t count = (int64_t)inventory.layers * inventory.files;
    if (!err && (ALLOCATE(wanted, count) ||
                 allocate(&inventory.originals, inventory.files, sizeof(struct owned_file *))))
        err = -ENOMEM;
    for (int i = 0; !err && i < container->nled; i++)
        inventory.originals[container->owned[i].id.number] = &container->owned[i];
    for (int64_t i = 0, kept = container->nled; !err && i < count; i++) {
        struct file_id id = nth_redundancy_file(&inventory, i);
        wanted[i] = (struct wanted){id, scheme->keeper(&inventory, id), NULL};
        if (wanted[i].keeper == container->team->rank)
            wanted[i].file = &container->owned[kept++];
    }
    err = scheme->encode(&inventory, err, wanted, err ? 0 : count);
    for (int i = 0; i < container->nled; i++)
        err = first_error(err, part_close(&container->owned[i].part));
    free(wanted);
    free((void *)inventory.originals);
    buffer_free(&inventory.scheme_state);
    return err;
}

const struct redundancy_ops *redundancy_of(enum scheme scheme)
{
#define OPS(scheme)                                                                                \
    [scheme] = { scheme, plan, choose_mirrors, protect, redundancy_recover, redundancy_fetch }
    static const struct redundancy_ops tables[SCHEMES] = {OPS(BUDDY), OPS(PARITY)};
#undef OPS
    return &tables[scheme];
}
