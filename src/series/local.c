/* Choosing the local folder, and keeping the members' copiers in step. */
#include "series/local.h"

#include "format/crc.h"

#define CLAIM ".sion-series"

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

static void prune_folder(void *context, int64_t step, int files)
{
    const struct local *local = context;
    struct team alone = solo_team();
    struct folder folder = {.lists = true, .is_shared = true};
    (void)step, (void)files;
    if ((folder_list(&folder, &alone, print_new(&folder.path, "%s", local->copies.to)) ||
         prune(&local->retention, &folder, &alone)) &&
        !local->quiet)
        error_warn(-1);
    folder_free(&folder);
}

int local_open(struct local *local, struct team *team, const struct words *words,
               const char *working_folder, const struct folder *shared)
{
    char *name = NULL;
    int64_t series = 0;
    local->folder.is_local = true;
    local->copies = (struct copy_queue){shared->path, NULL, words->mode.striping, prune_folder,
                                        .context = local};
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

void local_free(struct local *local)
{
    folder_free(&local->folder);
    buffer_free(&local->copied);
}

int local_copy(struct local *local, struct team *team, const struct checkpoint *checkpoint,
               const struct retention *retention)
{
    struct buffer originals = {0};
    if (!local->copies.count)
        local->retention = *retention;
    local->identities[local->copies.count] = checkpoint->identity;
    folder_originals(&local->folder, checkpoint->step, &originals);
    int err = queue_add(&local->copies, team, 0, checkpoint->step, &originals);
    buffer_free(&originals);
    return err;
}

int local_collect(struct local *local, struct team *team, int most)
{
    int before = local->copies.count, err = queue_collect(&local->copies, team, most);
    int taken = before - local->copies.count;
    put(&local->copied, local->identities, (taken - (err != 0)) * sizeof(int64_t));
    memmove(local->identities, local->identities + taken, local->copies.count * sizeof(int64_t));
    return err || !taken ? err : team_agree(team, buffer_status(&local->copied));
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
        if (queue_has(&local->copies, it->step) ||
            (is_milestone(retention, it->step) && !local_is_copied(local, it->identity)))
            spare(it);
    return folder_remove(folder, team);
}
