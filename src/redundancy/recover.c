/* Recovery: before a container is read, every original is found and verified, or is made again.
 * Then lost redundancy files are made again too, so that the next loss is survived as well.
 *
 * Each step here ends with all members agreeing, so all have the same inventory and the same error.
 */
#include "redundancy/redundancy.h"

#include "container/store.h"
#include "container/whole_file.h"
#include "os/attributes.h"

enum { ANY_STATE = 1 << UNCHECKED | 1 << SOUND | 1 << UNSOUND };

/* The checkpoint's own folder was made to hold this much, but a new node may lack it. */
int make_temporary(const struct container *container, struct part *part)
{
    const char *folder = getenv("TMPDIR");
    char *beside, *elsewhere = NULL;
    int err = path_anchor(container->fileset.folder, container->fileset.name, &beside);
    if (!err && part_make_temporary(part, beside)) {
        error_forget();
        if (!(err = print_new(&elsewhere, "%s/sion", folder && *folder ? folder : "/tmp")))
            err = part_make_temporary(part, elsewhere);
    }
    free(beside);
    free(elsewhere);
    return err;
}

/* A rebuilt file takes the place only of what is of no use: never that of a newer container's file,
 * or of one that a writer has open or that sionrepair could still save. */
static int check_may_replace(const struct inventory *inventory, const char *home)
{
    struct summary there;
    int err = summarize(home, &there);
    /* As in discovery, a file that has lost its stamp is a damaged one of this container. */
    bool is_newer = there.stamp.generation > inventory->stamp.generation &&
                    !(there.lost_stamp && there.files == inventory->files);
    if (!err && there.is_container && there.stamp.identity != inventory->stamp.identity &&
        (there.is_open || is_newer))
        err = fail_in(home, EEXIST, "it is not rebuilt, as a newer file has its name");
    return err;
}

/* Several jobs may restart from one checkpoint at once, so the name has a random part. */
static int create_beside_home(const struct inventory *inventory, struct owned_file *file)
{
    char *path = NULL;
    int64_t random, now;
    const char *home = file->location.home;
    int err =
        home ? check_may_replace(inventory, home) : fail(ENOENT, "the file has no place here");
    if (!err && !(err = new_identity(&random, &now)))
        err = print_new(&path, "%s" REBUILT "%06x", home, (unsigned)(random >> 8) & 0xFFFFFF);
    if (!err)
        err = path_exists(home) ? part_create_like(&file->part, path, home, NULL)
                                : part_create(&file->part, path, 0,
                                              inventory->instances->summary.permissions | 0600);
    free(path);
    return err;
}

static void discard(struct owned_file *file)
{
    struct error cause = error_take();
    if (file->part.created && strcmp(file->part.path, file->location.home) != 0)
        (void)path_remove(file->part.path); /* nothing more can be done about it */
    part_free(&file->part);
    error_restore(&cause);
}

/* Where an original cannot be put under its name, as in a read-only folder, it is read all the
 * same, from a temporary file. */
static int create_rebuilt(const struct inventory *inventory, struct owned_file *file)
{
    const struct container *container = inventory->container;
    int err = create_beside_home(inventory, file);
    if (!err || file->id.scheme || container->mode.recovery != AS_NEEDED)
        return err;
    error_forget();
    discard(file);
    err = part_prepare(&file->part, container->fileset.name, READ_WRITE);
    return err ? err : make_temporary(container, &file->part);
}

int inventory_begin_file(struct inventory *inventory, struct owned_file *file)
{
    struct container *container = inventory->container;
    struct part *part = &file->part;
    file->index.header.flag2 = MARK_OPEN | file->index.stamp.identity;
    file->index.header.blocks = 0;
    file->index.header.table_at = 0;
    int err = inventory->recovering ? create_rebuilt(inventory, file)
                                    : container->commit->create(container, file);
    if (!err && !(err = part_empty(part)))
        err = store_header(part, &file->index);
    part_expect(part, file->index.stamp.identity);
    return err || part->temporary ? err : part_close(part);
}

int inventory_finish_file(struct inventory *inventory, struct owned_file *file)
{
    struct container *container = inventory->container;
    struct part *part = &file->part;
    if (!inventory->recovering)
        return container->commit->finish(container, file);
    int err = part_reopen(part);
    if (!err)
        err = store_tables(part, &file->index, NULL, false);
    if (err || part->temporary)
        return err;
    const char *home = file->location.home;
    err = part_sync(part);
    err = first_error(err, part_close(part));
    /* Most of a damaged file may be of use, so it gives way only to one that is known to be sound.
     * Elsewhere a restart leaves the check to its reads. */
    if (!err && !file->id.scheme && file->index.has_checksums &&
        (container->mode.recovery == THOROUGH || path_exists(home)))
        err = file_verify(part, &file->index);
    if (!err && !(err = check_may_replace(inventory, home)) &&
        !(err = path_restrict_like(part->path, home)) && !(err = path_rename(part->path, home))) {
        part_free(part);
        err = part_prepare(part, home, READ_ONLY);
        part_expect(part, inventory->stamp.identity);
    }
    return err;
}

static void hold(struct inventory *inventory, int number, int member)
{
    inventory->holders[number] = (struct holder){process_of(inventory, member)->node, member, 0};
}

static int new_file(const struct inventory *inventory, struct file_id id, struct owned_file **file)
{
    const struct fileset *set = &inventory->container->fileset;
    int err = ALLOCATE(*file, 1);
    if (err)
        return err;
    (*file)->id = id;
    err = fileset_locate(set, id, &(*file)->location);
    if (!err || err == -ENOMEM)
        return err;
    /* A router has no place for a file that it has lost. */
    error_forget();
    location_free(&(*file)->location);
    return fileset_name(set, id, &(*file)->location.name);
}

static void free_file(struct owned_file *file)
{
    if (file) {
        discard(file);
        owned_free(file);
    }
    free(file);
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
            err = new_file(inventory, original(number), &inventory->originals[number]);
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
        for (size_t i = 0; !err && i < count; i++)
            if (wanted[i].keeper == container->team->rank)
                err = new_file(inventory, wanted[i].id, &wanted[i].file);
        err = scheme->encode(inventory, err, wanted, count);
        err = team_agree(container->team, err);
    }
    for (size_t i = 0; i < count; i++)
        free_file(wanted[i].file);
    free(wanted);
    return err;
}

static int refuse_lost(const struct inventory *inventory)
{
    int number = 0;
    while (inventory->holders[number].member != NOBODY)
        number++;
    return fail(ENOENT, "file %d is lost or damaged, and the container has no redundancy", number);
}

static int make_whole(struct inventory *inventory)
{
    struct container *container = inventory->container;
    enum recovery recovery = container->mode.recovery;
    int err = inventory_find_sound(inventory, 0, NO_REDUNDANCY, false, NULL);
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
    err = container->fileset.router ? 0 : restore_protection(inventory);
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
    for_each_message(message, &messages)
    {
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
        free_file(inventory->originals[number]);
    for (size_t i = 0; inventory->loaded && i < inventory->count; i++)
        free_file(inventory->loaded[i]);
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
    if (!err && container->mode.recovery == ONLY_COUNT)
        err = fail(ECANCELED, "nothing was changed");
    if (!err && recovers)
        err = hand_over(&inventory, recovered);
    container->folder = recovers ? container->folder : 0;
    inventory_free(&inventory);
    return err;
}
