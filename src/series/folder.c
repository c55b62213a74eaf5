/* Listing a folder of checkpoints, and removing files by that list. Only names that a checkpoint's
 * files can have are looked at. */
#include "series/folder.h"

#include <stdio.h>

#include "os/lock.h"

#define PREFIX "step-"
#define NAME PREFIX "%010" PRId64 ".sion"

/* In the order in which they are removed. The files that a writer locks stand for all: a container
 * ends with the first, and a replacement has begun as long as the last is there. */
enum name_kind { FIRST_FILE, LATER_FILE, REBUILT_FILE, LEFTOVER, PENDING_FILE, PENDING_FIRST };

struct listed_name {
    int64_t step;
    enum name_kind kind;
    bool is_original;
    char *path;
};

int checkpoint_name(const char *folder, int64_t step, char **name)
{
    return print_new(name, "%s%s" NAME, folder, ends_with(folder, "/") ? "" : "/", step);
}

struct member_folder {
    int64_t folder, member;
};

int folder_open(struct folder *folder, struct team *team, int err, const char *working_folder,
                const char *name)
{
    struct member_folder own = {.member = team->rank}, other;
    struct buffer all = {0};
    char *inside = NULL;
    uint32_t host = 0;
    if (!err && (!name || !*name))
        err = refuse("the name of the folder is NULL or empty");
    if (!err && !(err = print_new(&folder->name, "%s", name)))
        err = path_anchor(working_folder, name, &folder->path);
    if (!err && !(err = folder_provide(folder->path)) && !(err = host_number(&host)))
        err = checkpoint_name(folder->path, 0, &inside);
    own.folder = err ? 0 : folder_number(inside, host);
    free(inside);

    put(&all, &own, sizeof own);
    err = team_pool(team, err, &all);
    folder->lists = folder->is_shared = true;
    for (struct reader rest = reader_of(&all); !err && rest.left;) {
        take(&rest, &other, sizeof other);
        folder->lists &= other.folder != own.folder || other.member >= own.member;
        folder->is_shared &= other.folder == own.folder;
    }
    buffer_free(&all);
    return err;
}

static void forget_list(struct folder *folder)
{
    while (folder->nnames)
        free(folder->names[--folder->nnames].path);
    free(folder->checkpoints);
    folder->checkpoints = NULL;
    folder->count = 0;
}

void folder_free(struct folder *folder)
{
    forget_list(folder);
    free(folder->names);
    free(folder->name);
    free(folder->path);
}

static bool parse_name(const char *base, struct listed_name *name)
{
    char usual[64];
    name->step = strtoll(base + strlen(PREFIX), NULL, 10);
    int length = snprintf(usual, sizeof usual, NAME, name->step);
    if (name->step < 0 || strncmp(base, usual, length) != 0)
        return false;
    const char *suffix = base + length;
    struct file_id id;
    bool pending;
    name->kind = LEFTOVER;
    if (!parse_suffix(suffix, &id, &pending))
        return !strcmp(suffix, PREVIOUS) || !strcmp(suffix, DRAIN_STATUS);
    bool is_first = !id.scheme && !id.number;
    name->is_original = !id.scheme;
    name->kind = strstr(suffix, REBUILT) ? REBUILT_FILE
                 : pending               ? (is_first ? PENDING_FIRST : PENDING_FILE)
                                         : (is_first ? FIRST_FILE : LATER_FILE);
    return true;
}

static int add_name(const char *path, void *context)
{
    struct folder *folder = context;
    struct listed_name name = {0};
    if (!parse_name(path_base(path), &name))
        return 0;
    int err = grow(&folder->names, &folder->names_room, folder->nnames + 1, sizeof name);
    if (!err && !(err = print_new(&name.path, "%s", path)))
        folder->names[folder->nnames++] = name;
    return err;
}

static int by_step_and_kind(const void *left, const void *right)
{
    const struct listed_name *a = left, *b = right;
    return a->step != b->step ? compare64(a->step, b->step) : compare64(a->kind, b->kind);
}

static size_t names_of_step(const struct folder *folder, size_t first)
{
    size_t end = first;
    while (end < folder->nnames && folder->names[end].step == folder->names[first].step)
        end++;
    return end - first;
}

/* The locks that a writer of one step could hold: in place or after its commit, and before it. */
struct writers_locks {
    struct lock locks[2];
    bool seen, busy, unknown;
};

static int take_locks(const char *first, int acquire(struct lock *, const char *),
                      struct writers_locks *it)
{
    /* The pending file comes first, since a commit turns it into the other. */
    static const char *const ends[] = {PENDING, ""};
    int err = 0;
    *it = (struct writers_locks){0};
    for (int i = 0; !err && !it->busy && i < 2; i++) {
        struct path_facts facts = {0};
        char *path;
        if (!(err = print_new(&path, "%s%s", first, ends[i])) &&
            !(err = path_examine(path, &facts)) && facts.is_regular)
            err = acquire(&it->locks[i], path);
        free(path);
        it->seen |= facts.exists;
        it->unknown |= facts.exists && !it->locks[i].held;
        it->busy = err == -EBUSY;
    }
    if (err != -ENOMEM)
        error_forget();
    it->unknown |= err != 0;
    return err == -ENOMEM ? err : 0;
}

static void release_locks(struct writers_locks *it)
{
    lock_release(&it->locks[0]);
    lock_release(&it->locks[1]);
}

/* A file that cannot be read is a checkpoint all the same. Its time stands in for its generation,
 * but comes from another clock: it may be the newest, and so is not pruned. */
static int look_at(const char *path, struct checkpoint *it)
{
    struct path_facts facts;
    struct summary file = {0};
    int err = path_examine(path, &facts);
    if (err || !facts.exists)
        return err;
    if (facts.is_regular && (err = summarize(path, &file)) == -ENOMEM)
        return err;
    error_forget();
    it->must_stay |= err || !facts.is_regular ||
                     (!file.is_container && facts.size && facts.size < FIXED_HEADER_SIZE);
    it->exists |= facts.is_regular;
    if (err || !file.is_container) {
        it->generation = max64(it->generation, facts.changed);
        return 0;
    }
    it->generation = file.stamp.generation;
    it->identity = file.stamp.identity;
    it->files = file.files;
    it->is_closed = !file.is_open;
    it->is_protected = file.stamp.layers;
    it->must_stay = false;
    return 0;
}

static int probe_writer(const char *first, struct checkpoint *it)
{
    struct writers_locks locks;
    int err = take_locks(first, lock_probe_at, &locks);
    it->has_lock = locks.seen;
    it->may_be_live = locks.unknown;
    release_locks(&locks);
    return err;
}

static int examine_step(const struct folder *folder, const struct listed_name *names, size_t count,
                        struct checkpoint *it)
{
    char *first;
    *it = (struct checkpoint){.step = names->step, .is_local = folder->is_local};
    for (const struct listed_name *name = names; name < names + count; name++) {
        it->originals += name->is_original && name->kind != REBUILT_FILE;
        it->has_leftovers |= name->kind >= LEFTOVER;
        it->is_staged |= ends_with(name->path, DRAIN_STATUS);
    }
    /* The writer may have committed since the list was made. Once it is dead, nothing changes. */
    int err = checkpoint_name(folder->path, it->step, &first);
    if (!err && it->has_leftovers)
        err = probe_writer(first, it);
    if (!err)
        err = look_at(first, it);
    for (size_t i = 0; !err && !it->files && i < count; i++)
        if (names[i].kind == LATER_FILE)
            err = look_at(names[i].path, it);
    if (!err && it->files && !it->is_closed && !it->has_leftovers)
        err = probe_writer(first, it);
    free(first);
    return err;
}

static int list_own(struct folder *folder, struct buffer *found)
{
    char *prefix;
    int err = print_new(&prefix, "%s/" PREFIX, folder->path);
    if (!err)
        err = path_visit_alike(prefix, add_name, folder);
    free(prefix);
    sort(folder->names, folder->nnames, sizeof *folder->names, by_step_and_kind);
    for (size_t first = 0, count; !err && first < folder->nnames; first += count) {
        struct checkpoint checkpoint;
        count = names_of_step(folder, first);
        err = examine_step(folder, folder->names + first, count, &checkpoint);
        put(found, &checkpoint, sizeof checkpoint);
    }
    return err;
}

int checkpoints_by_step(const void *left, const void *right)
{
    return compare64(((const struct checkpoint *)left)->step,
                     ((const struct checkpoint *)right)->step);
}

const struct checkpoint *folder_find(const struct folder *folder, int64_t step)
{
    return folder->count ? bsearch(&(struct checkpoint){.step = step}, folder->checkpoints,
                                   folder->count, sizeof *folder->checkpoints, checkpoints_by_step)
                         : NULL;
}

/* Of two sightings of one step, the newer container's counts, if both are containers. */
static void merge(struct checkpoint *into, struct checkpoint other)
{
    bool is_better =
        !into->files == !other.files ? other.generation > into->generation : other.files;
    if (is_better) {
        struct checkpoint worse = *into;
        *into = other;
        other = worse;
    }
    into->originals += other.identity == into->identity || !other.exists ? other.originals : 0;
    into->exists |= other.exists;
    into->has_leftovers |= other.has_leftovers;
    into->is_staged |= other.is_staged;
    into->has_lock |= other.has_lock;
    into->may_be_live |= other.may_be_live;
}

int folder_list(struct folder *folder, struct team *team, int err)
{
    struct buffer found = {0};
    forget_list(folder);
    if (!err && folder->lists)
        err = list_own(folder, &found);
    err = team_pool(team, err, &found);
    struct checkpoint *all = folder->checkpoints = (void *)found.data;
    size_t sightings = err ? 0 : found.size / sizeof *all;
    sort(all, sightings, sizeof *all, checkpoints_by_step);
    for (size_t i = 0; i < sightings; i++)
        if (folder->count && all[folder->count - 1].step == all[i].step)
            merge(&all[folder->count - 1], all[i]);
        else
            all[folder->count++] = all[i];
    return err;
}

void folder_originals(const struct folder *folder, int64_t step, struct buffer *paths)
{
    for (const struct listed_name *name = folder->names; name < folder->names + folder->nnames;
         name++)
        if (name->step == step && name->is_original && name->kind != REBUILT_FILE)
            put_text(paths, name->path);
}

/* After a commit that was cut short, pending files are a part of the checkpoint. */
static int remove_unless_committed(const char *path, const struct checkpoint *it)
{
    struct summary file;
    int err = summarize(path, &file);
    bool may_belong = it->exists && file.is_container && !file.is_open &&
                      (!it->identity || file.stamp.identity == it->identity);
    return err || may_belong ? err : path_remove(path);
}

static int remove_step(const struct folder *folder, const struct listed_name *names, size_t count,
                       const struct checkpoint *it)
{
    struct writers_locks locks = {0};
    char *first;
    int err = checkpoint_name(folder->path, it->step, &first);
    if (!err)
        err = take_locks(first, lock_take_at, &locks);
    bool is_dead = !locks.unknown && !it->may_be_live;
    bool goes = it->fate == REMOVE && !locks.busy && (is_dead || it->is_closed || !it->files);
    for (const struct listed_name *name = names; !err && name < names + count; name++)
        if (name->kind < LEFTOVER)
            err = goes ? path_remove(name->path) : 0;
        else if (is_dead)
            err = goes || name->kind == LEFTOVER ? path_remove(name->path)
                                                 : remove_unless_committed(name->path, it);
    release_locks(&locks);
    free(first);
    return err;
}

int folder_remove(struct folder *folder, struct team *team)
{
    struct error failure = {0};
    const struct checkpoint *it = folder->checkpoints;
    for (size_t first = 0, count; first < folder->nnames; first += count) {
        count = names_of_step(folder, first);
        while (it->step != folder->names[first].step)
            it++;
        bool has_work = it->fate == REMOVE || (it->fate == REMOVE_LEFTOVERS && !it->may_be_live);
        if (has_work && remove_step(folder, folder->names + first, count, it) && !failure.code)
            failure = *error_pending();
        error_forget();
    }
    return team_agree(team, failure.code ? error_adopt(&failure) : 0);
}
