/* Listing a folder of checkpoints, and keeping the list. No checkpoint is opened for that. */
#include "series/folder.h"

#include <stdio.h>

#include "os/folders.h"

struct range_text range_in_words(struct range range)
{
    struct range_text it;
    if (range.low == range.high)
        (void)snprintf(it.text, sizeof it.text, "step %" PRId64, range.low);
    else
        (void)snprintf(it.text, sizeof it.text, "the steps %" PRId64 " to %" PRId64, range.low,
                       range.high);
    return it;
}

int folder_name(struct folder *folder, const char *working_folder, const char *name)
{
    free(folder->name);
    free(folder->path);
    folder->name = folder->path = NULL;
    folder->horizon = folder->lowest_horizon = NEVER;
    if (!name || !*name)
        return refuse("the name of the folder is NULL or empty");
    int err = print_new(&folder->name, "%s", name);
    return err ? err : path_anchor(working_folder, name, &folder->path);
}

int folder_fence(struct folder *folder, int64_t job)
{
    free(folder->fenced_path);
    free(folder->permit);
    folder->permit = NULL;
    int err = print_new(&folder->fenced_path, "%s/" LEASE ID "/..", folder->path, job);
    return err ? err : print_new(&folder->permit, "%s/" LEASE ID "/" HEARTBEAT, folder->path, job);
}

static void forget_files(struct folder *folder)
{
    while (folder->nfiles)
        free(folder->files[--folder->nfiles].name);
    buffer_free(&folder->leases);
    buffer_free(&folder->scratch);
    buffer_free(&folder->doubtful);
}

void folder_free(struct folder *folder)
{
    reclaim_wait(&folder->reclaim);
    forget_files(folder);
    free(folder->files);
    free(folder->checkpoints);
    free(folder->name);
    free(folder->path);
    free(folder->fenced_path);
    free(folder->permit);
}

/* The index of the first item whose step, with which it starts, is at least this one. */
static size_t first_from(const void *items, size_t count, size_t size, int64_t step)
{
    int64_t at;
    bisect(at, count, *(const int64_t *)(const void *)((const char *)items + at * size) < step);
    return at;
}

struct step_file *folder_files_from(const struct folder *folder, int64_t step)
{
    return folder->files ? folder->files + first_from(folder->files, folder->nfiles,
                                                      sizeof *folder->files, step)
                         : NULL;
}

struct checkpoint *folder_at_most(const struct folder *folder, int64_t step)
{
    size_t at = first_from(folder->checkpoints, folder->count, sizeof *folder->checkpoints, step);
    at += at < folder->count && folder->checkpoints[at].step == step;
    return at ? &folder->checkpoints[at - 1] : NULL;
}

struct checkpoint *folder_find(const struct folder *folder, int64_t step)
{
    struct checkpoint *found = folder_at_most(folder, step);
    return found && found->step == step ? found : NULL;
}

int64_t folder_highest_on_disk(const struct folder *folder, int64_t step, struct range aside)
{
    int64_t highest = -1;
    for_each_file_in (file, folder, ((struct range){0, step}))
        if (is_committed(file) && !is_within(aside, file->parsed.step))
            highest = file->parsed.step;
    return highest;
}

void folder_forget_superseded(struct folder *folder, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < folder->count; i++)
        if (!folder->checkpoints[i].is_superseded)
            folder->checkpoints[kept++] = folder->checkpoints[i];
    folder->count = kept;
}

static int add_file(struct folder *folder, struct step_file file, const char *name)
{
    int err = grow(&folder->files, &folder->files_room, folder->nfiles + 1, sizeof file);
    if (!err && !(err = print_new(&file.name, "%s", name)))
        folder->files[folder->nfiles++] = file;
    return err;
}

static int add_entry(const char *name, enum entry_type type, void *context)
{
    struct folder *folder = context;
    struct step_file file = {.is_link = type == A_LINK};
    if (parse_step_name(name, &file.parsed))
        return type == A_FOLDER ? 0 : add_file(folder, file, name);
    int64_t job = parse_lease_name(name);
    if (job)
        put(&folder->leases, &job, sizeof job);
    else if (!strncmp(name, SCRATCH, strlen(SCRATCH)))
        put_text(&folder->scratch, name);
    else if (type != A_FOLDER && checkpoint_likeness(name))
        put_text(&folder->doubtful, name);
    return first_error(
        buffer_status(&folder->leases),
        first_error(buffer_status(&folder->scratch), buffer_status(&folder->doubtful)));
}

static int by_step_and_kind(const void *left, const void *right)
{
    const struct step_file *a = left, *b = right;
    return a->parsed.step != b->parsed.step   ? compare64(a->parsed.step, b->parsed.step)
           : a->parsed.kind != b->parsed.kind ? compare64(a->parsed.kind, b->parsed.kind)
                                              : strcmp(a->name, b->name);
}

int folder_scan(struct folder *folder)
{
    forget_files(folder);
    int err = folder->is_caretaker ? folder_visit(folder->path, add_entry, folder) : 0;
    sort(folder->files, folder->nfiles, sizeof *folder->files, by_step_and_kind);
    folder->exists = err != -ENOENT;
    return unless(ENOENT, err);
}

static int check_link(const struct folder *folder, const struct step_file *file, bool *is_dangling)
{
    char *path;
    int err = folder_path_of(folder, file->name, &path);
    *is_dangling |= !err && !path_exists(path);
    free(path);
    return err;
}

static int sum_up_steps(const struct folder *folder, struct range aside, struct buffer *steps)
{
    struct checkpoint *last = NULL;
    int err = 0;
    for_each_file_in (file, folder, ((struct range){0, folder->horizon})) {
        if (err || !is_committed(file) || is_within(aside, file->parsed.step))
            continue;
        if (!last || last->step != file->parsed.step) {
            if (!(last = buffer_extend(steps, sizeof *last)))
                return out_of_memory();
            memset(last, 0, sizeof *last);
            last->step = file->parsed.step;
        }
        last->is_protected |= file->parsed.id.scheme != NO_REDUNDANCY;
        last->has_links |= file->is_link;
        err = file->is_link ? check_link(folder, file, &last->is_dangling) : 0;
    }
    return err;
}

static int by_step(const void *left, const void *right)
{
    return compare64(((const struct checkpoint *)left)->step,
                     ((const struct checkpoint *)right)->step);
}

/* Tells all members of the disks that have a horizon. */
static int pool_horizons(struct folder *folder, struct team *team, int err)
{
    int64_t last = folder->nfiles ? folder->files[folder->nfiles - 1].parsed.step : -1;
    struct disk {
        int64_t caretaker, horizon, has_stale;
    } own = {team->rank, folder->horizon, last > folder->horizon};
    struct buffer all = {0};
    if (!folder->is_caretaker || !folder->exists)
        folder->horizon = NEVER;
    if (folder->horizon < NEVER)
        put(&all, &own, sizeof own);
    if ((err = team_pool(team, err, &all)))
        all.size = 0;
    folder->lowest_horizon = NEVER;
    folder->has_stale = false;
    for_each_item (const struct disk, it, all) {
        folder->lowest_horizon = min64(folder->lowest_horizon, it->horizon);
        folder->has_stale |= it->has_stale;
        if (it->caretaker == folder->caretaker)
            folder->horizon = it->horizon;
    }
    buffer_free(&all);
    return err;
}

int folder_pool(struct folder *folder, struct team *team, int err, struct range aside)
{
    struct buffer steps = {0};
    err = pool_horizons(folder, team, err);
    err = team_pool(team, err ? err : sum_up_steps(folder, aside, &steps), &steps);
    free(folder->checkpoints);
    struct checkpoint *all = folder->checkpoints = (void *)steps.data;
    folder->room = err ? 0 : steps.size / sizeof *all;
    folder->count = folder->spared = 0;
    sort(all, folder->room, sizeof *all, by_step);
    for (size_t i = 0; i < folder->room; i++) {
        if (!folder->count || all[folder->count - 1].step != all[i].step)
            all[folder->count++] = all[i];
        struct checkpoint *merged = &all[folder->count - 1];
        merged->is_protected |= all[i].is_protected;
        merged->has_links |= all[i].has_links;
        merged->is_dangling |= all[i].is_dangling;
    }
    return err;
}

/* At its owner. The message is the file without its name, and then the name. */
static int describe_file(const struct folder *folder, int64_t step, struct file_id id,
                         const struct summary *container, struct buffer *message)
{
    char *name, *path = NULL;
    struct inode_facts found = {0};
    int err = step_file_name(step, id, &name);
    if (!err && !(err = folder_path_of(folder, name, &path)) &&
        !(err = path_examine(path, &found))) {
        const struct stamp *stamp = &container->stamp;
        struct step_file file = {{step, id, id.scheme || id.number ? LATER_FILE : FIRST_FILE},
                                 .facts = {found.size, stamp->identity, stamp->generation,
                                           container->files, stamp->scheme, stamp->layers}};
        put(message, &file, sizeof file);
        put_text(message, name);
    }
    free(name);
    free(path);
    return err;
}

/* Sorts the files from `first` on. Of two with one name, the one of this container stays. */
static void merge_files(struct folder *folder, size_t first, int64_t identity)
{
    struct step_file *files = folder->files;
    size_t kept = first;
    if (first < folder->nfiles)
        sort(files + first, folder->nfiles - first, sizeof *files, by_step_and_kind);
    for (size_t i = first; i < folder->nfiles; i++) {
        struct step_file file = files[i];
        if (kept == first || by_step_and_kind(&files[kept - 1], &file)) {
            files[kept++] = file;
            continue;
        }
        if (file.facts.identity == identity) {
            files[kept - 1].facts = file.facts;
            files[kept - 1].is_link = false;
        }
        free(file.name);
    }
    folder->nfiles = kept;
}

static int remove_if_replaced(const struct step_file *file, const char *path, bool *is_gone,
                              void *container)
{
    *is_gone = is_committed(file) &&
               file->facts.identity != ((const struct summary *)container)->stamp.identity;
    return *is_gone ? path_remove(path) : 0;
}

static void add_checkpoint(struct folder *folder, struct checkpoint checkpoint)
{
    size_t at = first_from(folder->checkpoints, folder->count, sizeof checkpoint, checkpoint.step);
    if (!folder_find(folder, checkpoint.step)) {
        folder->checkpoints[folder->count++] = checkpoint;
        memmove(folder->checkpoints + at + 1, folder->checkpoints + at,
                (folder->count - 1 - at) * sizeof checkpoint);
    }
    folder->checkpoints[at] = checkpoint;
    folder->spared = min64((int64_t)folder->spared, (int64_t)at);
}

int folder_note(struct folder *folder, struct team *team, int64_t step,
                const struct summary *container, const struct buffer *ids)
{
    struct messages messages = {0};
    struct file_id id;
    int err = buffer_status(ids);
    for (struct reader rest = reader_of(ids); !err && rest.left;) {
        take(&rest, &id, sizeof id);
        err = describe_file(folder, step, id, container, message_to(&messages, folder->caretaker));
    }
    err = team_exchange(team, err, &messages, NULL);

    size_t first = first_from(folder->files, folder->nfiles, sizeof *folder->files, step);
    for_each_message (message, &messages) {
        struct reader body = message_body(message);
        struct step_file file;
        take(&body, &file, sizeof file);
        err = err ? err : add_file(folder, file, take_text(&body));
    }
    messages_free(&messages);
    merge_files(folder, first, container->stamp.identity);
    if (!err)
        err = folder_change(folder, only(step), remove_if_replaced, (void *)container);
    if (!err)
        err =
            grow(&folder->checkpoints, &folder->room, folder->count + 1, sizeof(struct checkpoint));
    if (!(err = team_agree(team, err)))
        add_checkpoint(folder, (struct checkpoint){step, .is_protected = container->stamp.layers});
    return err;
}

static int check_not_meant(const struct folder *folder, const char *name)
{
    char *path;
    struct summary file = {0};
    bool is_compressed = checkpoint_likeness(name) == LIKE_A_COMPRESSED_ONE;
    int err = folder_path_of(folder, name, &path);
    if (!err && !is_compressed)
        err = summarize(path, &file);
    if (!err && is_compressed)
        err = fail_in(path, E_REFUSED,
                      "the folder has no checkpoint but compressed ones; unpack them, or to start "
                      "afresh say restart=no");
    if (!err && (file.is_container || !file.exists))
        err = fail_in(path, E_REFUSED,
                      "the folder has no checkpoint, and this is not the name of one; rename it to "
                      "step-%010" PRId64 ".sion with sionmv, or to start afresh say restart=no",
                      step_in_name(name));
    free(path);
    return err;
}

int folder_check_empty(const struct folder *folder, struct team *team)
{
    int err = 0;
    for (struct reader rest = reader_of(&folder->doubtful); !err && rest.left;)
        err = check_not_meant(folder, take_text(&rest));
    return team_agree(team, err);
}
