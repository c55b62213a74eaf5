/* The steps of a copy in the background. */
#include "series/copier.h"

#include "container/whole_file.h"
#include "fileset/replace.h"
#include "os/thread.h"

#define LONGEST_PAUSE (SECOND / 4)

/* A file that another node has written and synced is in sight after this long, or never. */
#define PATIENCE (10 * SECOND)

struct copying {
    struct copier *copier;
    struct fileset from, to;
    struct lock lock;
    int64_t identity;
};

/* One file on its way. */
struct pair {
    struct part source, target;
    struct index index;
    struct location location; /* of the target */
};

static int check_not_cancelled(int64_t bytes, void *copier)
{
    (void)bytes;
    return ((struct copier *)copier)->is_cancelled ? fail(E_REJECTED, "another node has failed")
                                                   : 0;
}

static int has_begun(const char *pending, int64_t identity, bool *answer)
{
    struct summary file;
    int err = summarize(pending, &file);
    *answer = !err && file.stamp.identity == identity;
    return err;
}

/* A summary would not do: it shows a file as closed one write before it is. */
static int is_whole(const char *pending, int64_t identity, bool *answer)
{
    struct part part = {0};
    struct index index = {0};
    int err = has_begun(pending, identity, answer);
    if (err || !*answer)
        return err;
    err = load_closed(&part, pending, &index, true);
    *answer = !err && part.identity == identity;
    unload_closed(&part, &index);
    if (!is_absent_or_unsound(err))
        return err;
    error_forget();
    return 0;
}

static int await_pending(const struct copying *it, int number,
                         int test(const char *pending, int64_t identity, bool *answer))
{
    struct location location;
    char *pending = NULL;
    bool is_ready = false;
    int64_t pause = 0, waited = 0;
    int err = fileset_locate(&it->to, original(number), &location);
    if (!err)
        err = print_new(&pending, "%s" PENDING, location.home);
    while (!err && !(err = test(pending, it->identity, &is_ready)) && !is_ready) {
        waited += it->copier->may_go_on ? pause : 0;
        err = waited < PATIENCE ? check_not_cancelled(0, it->copier)
                                : fail_in(pending, ENOENT,
                                          "what a node has written is missing or damaged here; "
                                          "all must share the series' folder");
        back_off(&pause, LONGEST_PAUSE);
    }
    free(pending);
    location_free(&location);
    return err;
}

static int await_head(const struct copying *it)
{
    struct copier *copier = it->copier;
    for (int64_t pause = 0; copier->kind == AWAITED && !copier->may_go_on && !copier->is_cancelled;)
        back_off(&pause, LONGEST_PAUSE);
    int err = check_not_cancelled(0, copier);
    return err ? err : await_pending(it, 0, has_begun);
}

static int load_source(const struct copying *it, int number, struct pair *pair)
{
    struct location location;
    char *path = NULL;
    int err = fileset_locate(&it->from, original(number), &location);
    if (!err && !(err = fileset_find(&location, it->identity, &path)))
        err = load_closed(&pair->source, path, &pair->index, true);
    if (!err && pair->source.identity != it->identity)
        err = fail_in(path, ESTALE, "another writer has replaced the file");
    /* The folder is the safe place, so the redundancy stays behind. */
    pair->index.stamp.scheme = pair->index.stamp.layers = 0;
    free(path);
    location_free(&location);
    return err;
}

static int create_target(struct copying *it, int number, struct pair *pair)
{
    struct striping striping = it->copier->striping;
    striping.writers = pair->index.header.slots;
    striping.bytes = pair->index.header.table_at;
    int err = fileset_locate(&it->to, original(number), &pair->location);
    return err ? err
               : create_pending(&pair->target, pair->location.home, &striping,
                                number ? NULL : &it->lock);
}

static int for_later_files(const struct copying *it, int files, int64_t identity,
                           int step(const char *home, int64_t identity))
{
    int err = 0;
    for (int number = 1; !err && number < files; number++) {
        struct location location;
        if (!(err = fileset_locate(&it->to, original(number), &location)))
            err = step(location.home, identity);
        location_free(&location);
    }
    return err;
}

static int with_pending(const char *home, int action(const char *path))
{
    char *pending;
    int err = print_new(&pending, "%s" PENDING, home);
    if (!err)
        err = action(pending);
    free(pending);
    return err;
}

static int remove_pending(const char *home, int64_t identity)
{
    (void)identity;
    return with_pending(home, path_remove);
}

static int sync_pending(const char *home, int64_t identity)
{
    (void)identity;
    return with_pending(home, path_sync_name);
}

/* The pending names may still be those of the checkpoint that is to be replaced. */
static int free_pending_names(const struct copying *it, const char *home)
{
    struct summary previous;
    int err = summarize(home, &previous);
    if (!err)
        err = for_later_files(it, previous.files, previous.stamp.identity, complete_replacement);
    return err ? err : for_later_files(it, it->copier->checkpoint.files, 0, remove_pending);
}

static int copy_file(struct copying *it, int number)
{
    struct pair pair = {0};
    int err = load_source(it, number, &pair);
    if (!err && !(err = create_target(it, number, &pair)) && !number)
        err = free_pending_names(it, pair.location.home);
    if (!err && !(err = file_copy_begin(&pair.target, &pair.index)) && !number)
        err = part_sync(&pair.target);
    it->copier->has_begun = !err;
    if (!err)
        err = file_copy(&pair.source, &pair.target, &pair.index, check_not_cancelled, it->copier);
    /* After another failure the copy may look closed, so it is left to the head to commit or
     * remove. */
    if (err && pair.target.created && (!number || err == -E_REJECTED))
        (void)path_remove(pair.target.path); /* else it is cleared as a leftover */
    unload_closed(&pair.source, &pair.index);
    part_free(&pair.target);
    location_free(&pair.location);
    return err;
}

static int tidy_up(const struct copying *it, const char *home)
{
    struct summary own;
    int err = for_later_files(it, it->copier->checkpoint.files, it->identity, complete_replacement);
    if (!err && !(err = summarize(home, &own)))
        err = fileset_remove_leftovers(&it->to, &own);
    return err;
}

static int prune_folder(const struct copier *copier)
{
    struct team alone = solo_team();
    struct folder folder = {.lists = true, .is_shared = true};
    int err = folder_list(&folder, &alone, print_new(&folder.path, "%s", copier->to));
    if (!err)
        err = prune(&copier->retention, &folder, &alone);
    folder_free(&folder);
    return err;
}

/* At the head, once it has the lock. */
static int commit(struct copying *it, int err)
{
    struct location first = {0};
    int files = it->copier->checkpoint.files;
    bool committed = false;
    for (int number = 0; !err && number < files; number++)
        err = await_pending(it, number, is_whole);
    if (!err && !(err = for_later_files(it, files, 0, sync_pending)) &&
        !(err = fileset_locate(&it->to, original(0), &first)))
        err = commit_first_file(first.home, it->identity, it->lock.held ? 0 : UNLOCKED, &committed);

    struct error cause = error_take();
    if (!committed && !for_later_files(it, files, 0, remove_pending) &&
        (first.home || !fileset_locate(&it->to, original(0), &first)))
        (void)remove_pending(first.home, 0); /* else it is cleared as a leftover */
    /* From the commit on the copy stands, so what fails now is only worth a warning. */
    int untidy = err ? 0 : tidy_up(it, first.home);
    lock_release(&it->lock);
    if (!err && (untidy || prune_folder(it->copier)) && !it->copier->quiet)
        error_warn(-1);
    error_restore(&cause);
    location_free(&first);
    return err;
}

static int name_fileset(struct fileset *set, const char *folder, int64_t step)
{
    char *name;
    int err = checkpoint_name(folder, step, &name);
    if (!err)
        err = fileset_init(set, name, NULL, NULL);
    free(name);
    return err;
}

static int copy(struct copier *copier)
{
    struct copying it = {copier, .identity = copier->checkpoint.identity};
    const int32_t *numbers = (void *)copier->numbers.data;
    bool is_head = copier_is_head(copier), has_names = false;
    int err = name_fileset(&it.from, copier->from, copier->checkpoint.step);
    if (!err && !(err = name_fileset(&it.to, copier->to, copier->checkpoint.step)) && !is_head)
        err = await_head(&it);
    for (size_t i = 0; !err && i < copier->numbers.size / sizeof *numbers; i++) {
        err = copy_file(&it, numbers[i]);
        has_names |= is_head && copier->has_begun;
    }
    if (has_names)
        err = commit(&it, err);
    lock_release(&it.lock);
    fileset_free(&it.from);
    fileset_free(&it.to);
    return err;
}

void *copier_run(void *argument)
{
    struct copier *copier = argument;
    if (copier->has_predecessor) /* nobody else joins it, so this cannot fail */
        (void)pthread_join(copier->predecessor, NULL);
    int err = copy(copier);
    if (err && err != -E_REJECTED)
        copier->error = error_take();
    copier->has_failed = err != 0;
    copier->has_finished = true;
    return NULL;
}
