/* Choosing the local folder, and keeping the members' copiers in step. */
#include "series/local.h"

#include "format/crc.h"
#include "os/thread.h"

#define CLAIM ".sion-series"
#define LONGEST_PAUSE (SECOND / 50)

static int number_of_folder(const char *path, int64_t *number)
{
    char *inside, *resolved = NULL;
    int err = print_new(&inside, "%s/" CLAIM, path);
    if (!err && !(err = path_resolve(inside, &resolved)))
        *number = number_of_text(resolved);
    free(inside);
    free(resolved);
    return err;
}

/* Two series must never take each other's checkpoints for their own. So the first one to use a
 * local folder claims it, and others get a folder within it. A series is known by its own folder.
 */
static int choose_name(const char *given, const char *working_folder, int64_t series, char **name)
{
    char *path, *claim = NULL;
    int64_t number = 0;
    bool is_own = false;
    int err = path_anchor(working_folder, given, &path);
    if (!err && !(err = folder_provide(path)) && !(err = number_of_folder(path, &number)) &&
        number == series)
        err = refuse("local=%.200s is the series' own folder", given);
    if (!err && !(err = print_new(&claim, "%s/" CLAIM, path)) &&
        !(err = path_claim(claim, series, &is_own)))
        err = is_own ? print_new(name, "%s", given)
                     : print_new(name, "%s/series-%016" PRIx64, given, series);
    free(path);
    free(claim);
    return err;
}

int local_open(struct local *local, struct team *team, const struct words *words,
               const char *working_folder, const struct folder *shared)
{
    char *name = NULL;
    int64_t series = 0;
    local->folder.is_local = true;
    local->shared_path = shared->path;
    local->striping = words->mode.striping;
    for (const struct checkpoint *it = shared->checkpoints;
         it < shared->checkpoints + shared->count; it++)
        if (looks_whole(it))
            put(&local->copied, &it->identity, sizeof it->identity);
    int err = team->rank == ROOT ? number_of_folder(shared->path, &series) : 0;
    err = team_exchange(team, first_error(err, buffer_status(&local->copied)), NULL, &series);
    if (!err)
        err = choose_name(words->series.local, working_folder, series, &name);
    err = folder_open(&local->folder, team, err, working_folder, name);
    free(name);
    return err;
}

static void copier_free(struct copier *copier)
{
    if (copier)
        buffer_free(&copier->numbers);
    free(copier);
}

static void drop_oldest(struct local *local)
{
    struct copier *oldest = local->queue;
    local->queue = oldest->next;
    local->queued--;
    copier_free(oldest);
}

void local_free(struct local *local)
{
    while (local->queue)
        drop_oldest(local);
    folder_free(&local->folder);
    buffer_free(&local->copied);
}

struct offer {
    int32_t file, member;
};

static int by_file_and_member(const void *left, const void *right)
{
    const struct offer *a = left, *b = right;
    return a->file != b->file ? a->file - b->file : a->member - b->member;
}

/* Each file is copied by the lowest member that has listed it. */
static int deal_files(const struct local *local, struct team *team, int err,
                      const struct checkpoint *checkpoint, struct buffer *numbers)
{
    struct buffer offers = {0};
    if (!err)
        err = folder_originals(&local->folder, checkpoint, numbers);
    for (size_t i = 0; !err && i < numbers->size / sizeof(int32_t); i++)
        put(&offers, &(struct offer){((int32_t *)numbers->data)[i], team->rank},
            sizeof(struct offer));
    err = team_pool(team, err, &offers);

    struct offer *all = (void *)offers.data;
    size_t count = err ? 0 : offers.size / sizeof *all;
    int32_t next = 0;
    sort(all, count, sizeof *all, by_file_and_member);
    numbers->size = 0;
    for (size_t i = 0; i < count; i++) {
        if (all[i].file == next && all[i].member == team->rank)
            put(numbers, &next, sizeof next);
        next += all[i].file == next;
    }
    buffer_free(&offers);
    return err || (next && next == checkpoint->files)
               ? err
               : fail(ENOENT, "its file %d is on none of the nodes", next);
}

static void start(struct local *local, struct copier *copier)
{
    pthread_t thread;
    copier->has_predecessor = local->has_thread;
    copier->predecessor = local->thread;
    if (!copier->numbers.size) {
        copier->has_finished = true;
    } else if (thread_start(&thread, copier_run, copier)) {
        copier->error = error_take();
        copier->has_failed = copier->has_finished = true;
    } else {
        local->thread = thread;
        local->has_thread = true;
    }
}

static int not_copied(const struct local *local, int64_t step, int err)
{
    struct error why = error_take();
    return with_cause(
        why.cause, fail(-err,
                        "step %" PRId64
                        " was not copied to %.1000s, and is only on the nodes' own disks: %.1000s",
                        step, local->shared_path, why.text));
}

int local_copy(struct local *local, struct team *team, const struct checkpoint *checkpoint,
               const struct retention *retention, enum copy_kind kind)
{
    struct buffer numbers = {0};
    struct copier *copier, **last = &local->queue;
    int err = deal_files(local, team, ALLOCATE(copier, 1), checkpoint, &numbers);
    if (err || !copier) {
        buffer_free(&numbers);
        free(copier);
        return not_copied(local, checkpoint->step, err);
    }
    *copier = (struct copier){.from = local->folder.path,
                              .to = local->shared_path,
                              .checkpoint = *checkpoint,
                              .numbers = numbers,
                              .retention = *retention,
                              .striping = local->striping,
                              .kind = kind,
                              .quiet = local->quiet};
    while (*last)
        last = &(*last)->next;
    *last = copier;
    local->queued++;
    start(local, copier);
    return 0;
}

/* Passes on to each thread what the others have done, and sets *busy if any is still at work. */
static int compare_notes(struct copier *copier, struct team *team, bool *busy)
{
    enum { FAILED, HEAD_HAS_BEGUN, OTHER_IS_BUSY, HEAD_IS_BUSY };
    bool is_head = copier_is_head(copier), finished = copier->has_finished;
    struct maxima any = {.of = {[FAILED] = copier->has_failed,
                                [HEAD_HAS_BEGUN] = is_head && copier->has_begun,
                                [OTHER_IS_BUSY] = !is_head && !finished,
                                [HEAD_IS_BUSY] = is_head && !finished}};
    int err = team_exchange_many(team, 0, NULL, &any);
    /* Without the team, as after MPI_Finalize, the threads still have the files to go by. */
    copier->is_cancelled = !err && any.of[FAILED];
    copier->may_go_on = err || (is_head ? !any.of[OTHER_IS_BUSY] : any.of[HEAD_HAS_BEGUN]);
    *busy = err ? !finished : any.of[OTHER_IS_BUSY] || any.of[HEAD_IS_BUSY];
    if (*busy)
        error_forget();
    return *busy ? 0 : err;
}

static int take_result(struct local *local, struct team *team, int err)
{
    const struct copier *copier = local->queue;
    if (err) {
        error_append("; it is not known whether step %" PRId64 " was copied",
                     copier->checkpoint.step);
    } else if ((err = team_agree(team, copier->error.code ? error_adopt(&copier->error) : 0))) {
        err = not_copied(local, copier->checkpoint.step, err);
    } else {
        put(&local->copied, &copier->checkpoint.identity, sizeof copier->checkpoint.identity);
        err = team_agree(team, buffer_status(&local->copied));
    }
    drop_oldest(local);
    if (!local->queue && local->has_thread) {
        (void)pthread_join(local->thread, NULL); /* nobody else joins it, so this cannot fail */
        local->has_thread = false;
    }
    return err;
}

int local_collect(struct local *local, struct team *team, int most)
{
    int err = 0;
    for (int64_t pause = 0; !err && local->queue;) {
        bool busy;
        err = compare_notes(local->queue, team, &busy);
        if (!busy)
            err = take_result(local, team, err);
        else if (local->queued > most)
            back_off(&pause, LONGEST_PAUSE);
        else
            break;
    }
    return err;
}

bool local_is_queued(const struct local *local, int64_t step)
{
    const struct copier *copier = local->queue;
    while (copier && copier->checkpoint.step != step)
        copier = copier->next;
    return copier;
}

bool local_is_copied(const struct local *local, int64_t identity)
{
    const int64_t *all = (void *)local->copied.data;
    size_t left = local->copied.size / sizeof *all;
    while (left && all[left - 1] != identity)
        left--;
    return left;
}

int local_prune(struct local *local, struct team *team, const struct retention *retention)
{
    struct folder *folder = &local->folder;
    decide_fates(retention, folder);
    for (struct checkpoint *it = folder->checkpoints; it < folder->checkpoints + folder->count;
         it++)
        if (local_is_queued(local, it->step) ||
            (is_milestone(retention, it->step) && !local_is_copied(local, it->identity)))
            spare(it);
    return folder_remove(folder, team);
}
