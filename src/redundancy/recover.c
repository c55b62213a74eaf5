/* Recovery: before a container is read, every original is found and verified, or is made again.
 * Then lost redundancy files are made again too, so that the next loss is survived as well.
 *
 * Each step here ends with all members agreeing, so all have the same inventory and the same error.
 */
#include "redundancy/redundancy.h"

#include "container/whole_file.h"

enum { ANY_STATE = 1 << UNCHECKED | 1 << SOUND | 1 << UNSOUND };

static void hold(struct inventory *inventory, int number, int member)
{
    inventory->holders[number] = (struct holder){process_of(inventory, member)->node, member, 0};
}

static bool holds_at_most(const struct inventory *inventory, int member, int most)
{
    int64_t folder = process_of(inventory, member)->folder;
    for (int number = 0; most >= 0 && number < inventory->files; number++)
        most -= inventory->holders[number].member != NOBODY &&
                process_of(inventory, inventory->holders[number].member)->folder == folder;
    return most >= 0;
}

/* For a folder with at most so many originals. Those of the processes before this one have more. */
struct search {
    int most, process, folders;
};

/* A damaged file is replaced where it is. A lost one goes to a folder that has the fewest
 * originals, such as that of a new node, since those on one node would be lost together. */
static int new_holder(const struct inventory *inventory, int number, struct search *search)
{
    const struct team *team = inventory->container->team;
    int64_t damaged = inventory_instance(inventory, original(number), ANY_STATE);
    int likely = inventory_likely_leader(inventory, number);
    if (damaged >= 0)
        return inventory->instances[damaged].member;
    while (!holds_at_most(inventory, likely, search->most)) {
        for (; search->process < team->size / team->threads; search->process++) {
            const struct process *it = &inventory->processes[search->process];
            if (search->process && it->folder == it[-1].folder)
                continue;
            if (holds_at_most(inventory, search->process * team->threads, search->most))
                return search->process * team->threads;
            search->folders++;
        }
        /* A folder below its even share is good enough. */
        *search =
            (struct search){.most = (int)max64(search->most + 1,
                                               (inventory->files - 1) / max64(1, search->folders))};
    }
    return likely;
}

int inventory_place(struct inventory *inventory)
{
    struct search search = {0};
    int err = 0;
    for (int number = 0; number < inventory->files; number++) {
        if (inventory->holders[number].member != NOBODY)
            continue;
        hold(inventory, number, new_holder(inventory, number, &search));
        if (!err && inventory->holders[number].member == inventory->container->team->rank)
            err = inventory_new_file(inventory, original(number), &inventory->originals[number]);
    }
    return err;
}

/* Gives the number of originals that have no sound instance. */
static int hold_sound_originals(struct inventory *inventory)
{
    int lost = 0;
    for (int number = 0; number < inventory->files; number++) {
        int64_t sound = inventory_instance(inventory, original(number), 1 << SOUND);
        inventory->holders[number].member = NOBODY;
        lost += sound < 0;
        if (sound < 0)
            continue;
        hold(inventory, number, inventory->instances[sound].member);
        inventory->originals[number] = inventory->loaded[sound];
        inventory->loaded[sound] = NULL;
    }
    return lost;
}

static int list_lacking(struct inventory *inventory, struct wanted **wanted, size_t *count)
{
    const struct scheme_ops *scheme = scheme_ops_of(inventory->stamp.scheme);
    size_t room = 0;
    for (int layer = 0; layer < inventory->layers; layer++)
        for (int number = 0; number < inventory->files; number++) {
            struct file_id id = {inventory->stamp.scheme, layer, number};
            if (inventory_instance(inventory, id, 1 << UNCHECKED | 1 << SOUND) >= 0)
                continue;
            if (grow(wanted, &room, *count + 1, sizeof **wanted))
                return -ENOMEM;
            (*wanted)[(*count)++] = (struct wanted){id, scheme->keeper(inventory, id), NULL};
        }
    return 0;
}

static bool has_unsound(const struct inventory *inventory, enum scheme scheme)
{
    for (size_t i = 0; i < inventory->count; i++)
        if (inventory->instances[i].id.scheme == (int)scheme &&
            inventory->instances[i].state == UNSOUND)
            return true;
    return false;
}

/* Parity has checksums of its own, so damage in what it is made from would not show in it. That
 * does harm only if other parity could have mended the damage: that of a second layer, or that
 * which the new parity is to replace. Then the originals are verified first. */
static int verify_if_needed(const struct inventory *inventory)
{
    bool is_needed = inventory->trusts_data && inventory->stamp.scheme == PARITY &&
                     (inventory->layers > 1 || has_unsound(inventory, PARITY));
    int err = 0;
    for (int number = 0; !err && is_needed && number < inventory->files; number++) {
        struct owned_file *file = inventory->originals[number];
        err = file ? file_verify(&file->part, &file->index) : 0;
    }
    return err;
}

static int restore_protection(struct inventory *inventory)
{
    struct container *container = inventory->container;
    struct wanted *wanted = NULL;
    size_t count = 0;
    const struct scheme_ops *scheme = scheme_ops_of(inventory->stamp.scheme);
    int err = scheme->review ? scheme->review(inventory) : 0;
    err = team_agree(container->team, err ? err : list_lacking(inventory, &wanted, &count));
    container->rebuilt += (int)count;
    if (!err && count && container->mode.recovery != ONLY_COUNT) {
        err = verify_if_needed(inventory);
        for (size_t i = 0; !err && i < count; i++)
            if (wanted[i].keeper == container->team->rank)
                err = inventory_new_file(inventory, wanted[i].id, &wanted[i].file);
        err = scheme->encode(inventory, err, wanted, count);
        err = team_agree(container->team, err);
    }
    for (size_t i = 0; i < count; i++)
        inventory_free_file(wanted[i].file);
    free(wanted);
    return err;
}

static int refuse_lost(const struct inventory *inventory)
{
    int number = 0;
    while (inventory->holders[number].member != NOBODY)
        number++;
    return fail(ENOENT, "file %d is " LOST_FILE ", and the container has no redundancy", number);
}

/* A lost original may be made from data that has not been verified: it has its old checksums, so
 * the reads will tell. But a damaged one gives way only to what is known to be sound. And a second
 * layer could mend damage now that the reads may never come to, and that would spread. */
static bool must_verify_first(const struct inventory *inventory)
{
    for (int number = 0; inventory->layers > 1 && number < inventory->files; number++)
        if (inventory_instance(inventory, original(number), 1 << SOUND) < 0)
            return true;
    return has_unsound(inventory, NO_REDUNDANCY);
}

static int find_sound_originals(struct inventory *inventory)
{
    inventory->trusts_data = inventory->container->fileset.hints.trusts_data;
    int err = inventory_find_sound(inventory, 0, NO_REDUNDANCY, false, NULL);
    if (err || !inventory->trusts_data || !must_verify_first(inventory))
        return err;
    inventory->trusts_data = false;
    for (size_t i = 0; i < inventory->count; i++)
        if (inventory->instances[i].state == SOUND) {
            inventory->instances[i].state = UNCHECKED;
            inventory_free_file(inventory->loaded[i]);
            inventory->loaded[i] = NULL;
        }
    return inventory_find_sound(inventory, 0, NO_REDUNDANCY, false, NULL);
}

static int make_whole(struct inventory *inventory)
{
    struct container *container = inventory->container;
    enum recovery recovery = container->mode.recovery;
    int err = find_sound_originals(inventory);
    if (!err && recovery != AS_NEEDED)
        err = inventory_find_sound(inventory, 0, inventory->stamp.scheme, false, NULL);
    if (err)
        return err;
    container->rebuilt = hold_sound_originals(inventory);
    if (container->rebuilt && !inventory->layers)
        return refuse_lost(inventory);
    if (container->rebuilt)
        err = team_agree(container->team,
                         scheme_ops_of(inventory->stamp.scheme)->rebuild(inventory, 0));
    /* Copies without an identity could not be told from those of another container. */
    if (err || !inventory->stamp.identity || !inventory->layers)
        return err;

    /* A restart that cannot write, or whose router places no new files, can read all the same. */
    const struct fileset *set = &container->fileset;
    err = set->router || set->hints.changes_nothing ? 0 : restore_protection(inventory);
    if (!err || err == -ENOMEM || recovery != AS_NEEDED)
        return err;
    if (is_root(container) && !container->mode.quiet)
        warn(ROOT, container->fileset.name, "lost redundancy files are not restored: %.1000s",
             error_pending()->text);
    error_forget();
    return 0;
}

static int hand_over(struct inventory *inventory, struct recovered *recovered)
{
    struct team *team = inventory->container->team;
    struct messages messages = {0};
    if (inventory->originals[0])
        index_put(message_to(&messages, ROOT), &inventory->originals[0]->index);
    int err = team_exchange(team, 0, &messages, NULL);
    for_each_message (message, &messages) {
        struct reader body = message_body(message);
        err = index_take(&body, &recovered->head);
        recovered->head.stamp.identity = inventory->stamp.identity;
    }
    messages_free(&messages);

    int held = 0;
    for (int number = 0; number < inventory->files; number++)
        held += inventory->originals[number] != NULL;
    if (!err &&
        (ALLOCATE(recovered->leaders, inventory->files) || ALLOCATE(recovered->files, held)))
        err = -ENOMEM;
    for (int number = 0; !err && number < inventory->files; number++) {
        struct owned_file *file = inventory->originals[number];
        recovered->leaders[number] = inventory->holders[number].member;
        if (file) {
            recovered->files[recovered->count++] = *file;
            *file = (struct owned_file){0};
        }
    }
    return err;
}

static void inventory_free(struct inventory *inventory)
{
    for (int number = 0; inventory->originals && number < inventory->files; number++)
        inventory_free_file(inventory->originals[number]);
    for (size_t i = 0; inventory->loaded && i < inventory->count; i++)
        inventory_free_file(inventory->loaded[i]);
    free((void *)inventory->originals);
    free((void *)inventory->loaded);
    free(inventory->holders);
    free(inventory->instances);
    free(inventory->processes);
    buffer_free(&inventory->scheme_state);
}

static bool is_scattered(const struct inventory *inventory)
{
    const struct container *container = inventory->container;
    for (int member = 0;
         inventory->files && container->steps.for_all && member < container->team->size; member++)
        if (process_of(inventory, member)->folder != inventory->processes->folder)
            return !container->fileset.router;
    return false;
}

/* Collective. What could not be read may be sound, so the container is not called lost. */
static int blame_outage(struct inventory *inventory, int err)
{
    struct error loss = error_take();
    const struct error *outage = &inventory->outage;
    bool is_to_blame = outage->code && (!err || is_absent_or_unsound(err));
    int cause = team_agree(inventory->container->team, is_to_blame ? error_adopt(outage) : 0);
    if (!cause)
        error_restore(&loss);
    return first_error(cause, err);
}

int redundancy_recover(struct container *container, int err, struct recovered *recovered)
{
    enum scheme scheme = container->redundancy->scheme;
    struct inventory inventory = {.container = container, .recovering = true};
    err = inventory_discover(&inventory, err, scheme,
                             scheme_ops_of(scheme)->layers(&container->mode));
    container->overview.identity = inventory.stamp.identity; /* to tell whether it was overtaken */
    /* A container in one folder and without redundancy is opened as usual, and fails as usual. */
    bool recovers = !err && (inventory.layers || is_scattered(&inventory)) &&
                    !fileset_is_redundancy(&container->fileset);
    if (recovers)
        err = make_whole(&inventory);
    if (recovers ? err : !err && !inventory.files)
        err = blame_outage(&inventory, err);
    if (!err && !recovers && container->fileset.hints.is_stale)
        err = fail(ENOENT, "none of its files is left");
    if (!err && recovers && recovered)
        err = hand_over(&inventory, recovered);
    container->folder = recovers ? container->folder : 0;
    inventory_free(&inventory);
    return err;
}
