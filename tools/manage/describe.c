/* Describing a container by the indexes of its files. No lock is taken and no data is read. */
#include "describe.h"

#include "fileset/list.h"
#include "series/names.h"

/* For a file without a readable header: whether its name or its first bytes say that it was a
 * container. Text may start with the magic too, but has no NUL where the byte order is told. */
static int was_container(const char *path, int64_t size, bool *was)
{
    char start[sizeof MAGIC - 1 + sizeof(int32_t)];
    struct part part;
    *was = checkpoint_step(path) >= 0;
    if (*was || size < (int64_t)sizeof start)
        return 0;
    int err = part_open(&part, path, READ_ONLY);
    if (!err)
        err = part_read(&part, start, sizeof start, 0);
    *was = !err && !memcmp(start, MAGIC, strlen(MAGIC)) && memchr(start, 0, sizeof start);
    err = first_error(err, part_close(&part));
    part_free(&part);
    if (!is_absent_or_unsound(err))
        return err;
    error_forget();
    return 0;
}

int find_owner(const char *path, size_t *length)
{
    struct inode_facts facts;
    struct summary file = {0};
    struct file_id id;
    *length = 0;
    int err = path_examine(path, &facts);
    if (err == -ELOOP || err == -ENOTDIR) { /* a link that leads nowhere */
        error_forget();
        return 0;
    }
    if (err || !facts.is_regular)
        return err;
    bool pending = ends_with(path, PENDING);
    if (pending || !is_temporary_name(path))
        err = summarize(path, &file);
    bool is_headless = pending && !facts.size; /* a writer has only just made it */
    if (!err && file.exists && !file.is_container && !is_headless)
        err = was_container(path, facts.size, &is_headless);
    if (err)
        return err;
    const char *suffix = find_suffix(path, &id, &(bool){false});
    if (suffix && (is_headless || is_later_file(&file, id)))
        *length = suffix - path;
    else if (ends_with(path, PREVIOUS) || ends_with(path, DRAIN_STATUS))
        *length = strrchr(path, '.') - path;
    else if (is_headless || (file.is_container && !file.number))
        *length = strlen(path) - (pending ? strlen(PENDING) : 0);
    return 0;
}

int find_present_owner(const char *path, size_t *length)
{
    struct summary file, first;
    struct file_id id;
    char *name;
    int err = find_owner(path, length);
    if (err || !*length || !path[*length] || is_temporary_name(path))
        return err;
    if (!(err = print_new(&name, "%.*s", (int)*length, path)) && !(err = summarize(name, &first)))
        err = summarize(path, &file);
    free(name);
    if (!err && file.is_container && first.is_container && find_suffix(path, &id, &(bool){false}) &&
        !belongs(&file, id, &first))
        *length = 0;
    return err;
}

static void note_state(struct container_facts *facts, enum container_state state)
{
    if (state > facts->state)
        facts->state = state;
}

static int add_index(struct container_facts *facts, const struct listed_file *file)
{
    struct part part;
    struct index index = {0};
    int err = load_closed(&part, file->path, &index, true);
    if (!err && index.repaired)
        note_state(facts, IS_REPAIRED);
    if (!err && facts->tasks < 0 && file->id.scheme != PARITY && heads_a_set(&index.header))
        facts->tasks = index.tasks;
    if (!err && !facts->is_stamped && index.stamp.created > 0) {
        facts->written = index.stamp.created / SECOND;
        facts->is_stamped = true;
    }
    unload_closed(&part, &index);
    if (!is_absent_or_unsound(err))
        return err;
    error_forget();
    note_state(facts, err == -E_UNCLOSED ? IS_UNCLOSED : err == -ENOENT ? LACKS_FILES : IS_DAMAGED);
    return 0;
}

static int add_files(struct container_facts *facts, const struct listing *listing)
{
    int64_t slots = 0, originals = 0;
    int err = 0;
    for (size_t i = 0; !err && i < listing->count; i++) {
        const struct listed_file *file = &listing->files[i];
        if (!file->is_present)
            continue;
        facts->size += file->inode.size;
        facts->allocated += file->inode.allocated;
        if (!facts->is_stamped)
            facts->written = max64(facts->written, file->inode.changed.tv_sec);
        originals += !file->id.scheme;
        slots += file->id.scheme ? 0 : file->summary.slots;
        if (file->summary.is_open)
            note_state(facts, IS_UNCLOSED);
        else
            err = add_index(facts, file);
    }
    facts->exists = true;
    facts->files = listing->container.files;
    facts->missing = (int64_t)listing->lost;
    facts->scheme = listing->container.stamp.scheme;
    facts->layers = listing->container.stamp.layers;
    if (originals == facts->files)
        facts->tasks = slots;
    if (facts->missing)
        note_state(facts, LACKS_FILES);
    return err;
}

/* For a container of which only files with high numbers are left. */
static int find_by_witness(struct listing *listing, const struct fileset *set, const char *witness)
{
    struct summary file;
    if (ends_with(witness, PREVIOUS))
        return 0;
    int err = summarize(witness, &file);
    file.prefix_sum = 0; /* a redundancy file has its own */
    return err || !file.is_container ? err : listing_find_by(listing, set, &file);
}

static int add_headless(struct container_facts *facts, const char *name)
{
    struct inode_facts inode;
    int err = inode_examine(name, &inode);
    if (!err && inode.is_regular)
        err = was_container(name, inode.size, &facts->exists);
    facts->state = IS_DAMAGED;
    facts->size = inode.size;
    facts->allocated = inode.allocated;
    facts->written = max64(inode.changed.tv_sec, 0);
    facts->files = -1;
    return err;
}

int describe(const char *name, const char *witness, struct container_facts *facts)
{
    struct fileset set;
    struct listing listing = {0};
    *facts = (struct container_facts){.tasks = -1, .step = checkpoint_step(name)};
    int err = fileset_init(&set, name, NULL, NULL);
    if (!err)
        err = listing_find(&listing, &set, !witness);
    if (!err && !listing.count && !(err = listing_find_pending(&listing, &set)) && listing.count)
        facts->state = IS_PENDING;
    if (!err && !listing.count && witness)
        err = find_by_witness(&listing, &set, witness);
    if (!err)
        err = listing.count ? add_files(facts, &listing) : add_headless(facts, name);
    listing_free(&listing);
    fileset_free(&set);
    return err;
}
