/* What writers have left that were killed or replaced. The job that has taken the run knows that
 * none of them will go on, so it needs no locks to tell. */
#include "series/folder.h"

#include "fileset/replace.h"
#include "os/folders.h"

static bool has_file(const struct folder *folder, int64_t step, enum file_kind kind)
{
    for_each_file_in (file, folder, only(step))
        if (file->parsed.kind == kind)
            return true;
    return false;
}

int folder_prevent_commits(struct folder *folder, bool even_staged, bool *has_removed)
{
    int err = 0;
    for_each_file_in (file, folder, ALL_STEPS) {
        char *path;
        if (err || file->parsed.kind != PENDING_FIRST ||
            (!even_staged && has_file(folder, file->parsed.step, STAGE_STATUS)))
            continue;
        if (!(err = print_new(&path, "%s/%s", folder->fenced_path, file->name)))
            err = path_remove(path);
        free(path);
        *has_removed = true;
    }
    return err;
}

/* A file that has its final name shows that its container was committed. */
struct commit {
    int64_t step, identity;
    int64_t is_first;
};

static void put_commits(const struct folder *folder, int64_t step, struct buffer *commits)
{
    struct commit last = {-1, 0, 0};
    for_each_file_in (file, folder, only(step)) {
        char *path = NULL;
        struct summary found = {0};
        if (!is_committed(file))
            continue;
        if (folder_path_of(folder, file->name, &path) || summarize(path, &found))
            error_forget(); /* it is then one of an unknown container */
        free(path);
        struct commit it = {step, found.stamp.identity,
                            file->parsed.kind == FIRST_FILE && found.stamp.identity};
        if (it.step != last.step || it.identity != last.identity)
            put(commits, &it, sizeof it);
        last = it;
    }
}

/* Those of the steps that have pending later files on any disk. */
static int pool_commits(const struct folder *folder, struct team *team, struct buffer *commits)
{
    struct buffer steps = {0};
    int64_t last = -1;
    for_each_file_in (file, folder, ALL_STEPS)
        if (file->parsed.kind == PENDING_LATER && file->parsed.step != last)
            put(&steps, &(int64_t){last = file->parsed.step}, sizeof last);
    int err = team_pool(team, 0, &steps);
    int64_t *all = (void *)steps.data;
    size_t count = err ? 0 : steps.size / sizeof *all;
    sort(all, count, sizeof *all, by_number64);
    for (size_t i = 0; i < count; i++)
        if (!i || all[i] != all[i - 1])
            put_commits(folder, all[i], commits);
    buffer_free(&steps);
    return count ? team_pool(team, 0, commits) : err;
}

static int complete(const char *pending, int64_t identity)
{
    char *home;
    int err = print_new(&home, "%.*s", (int)(strlen(pending) - strlen(PENDING)), pending);
    if (!err)
        err = complete_replacement(home, identity, 0);
    free(home);
    return err;
}

/* Where the first file is lost, a closed file may be a part of the checkpoint, and stays. */
static int settle_later_file(int64_t step, const char *path, const struct buffer *commits)
{
    struct summary file;
    struct commit it;
    bool exists = false, knows_first = false;
    int err = summarize(path, &file);
    for (struct reader rest = reader_of(commits); !err && rest.left;) {
        take(&rest, &it, sizeof it);
        if (it.step == step && it.identity && is_closed_with(&file, it.identity))
            return complete(path, it.identity);
        exists |= it.step == step;
        knows_first |= it.step == step && it.is_first;
    }
    bool may_belong = exists && !knows_first && file.is_container && !file.is_open;
    return err || may_belong ? err : path_remove(path);
}

static int settle_file(const struct step_file *file, const char *path, bool *is_gone, void *commits)
{
    *is_gone = !is_committed(file) && file->parsed.kind != PENDING_LATER;
    return file->parsed.kind == PENDING_LATER ? settle_later_file(file->parsed.step, path, commits)
           : *is_gone                         ? path_remove(path)
                                              : 0;
}

/* They are in nobody's way, and may be another user's. */
static void remove_scratch(const struct folder *folder)
{
    for (struct reader rest = reader_of(&folder->scratch); rest.left;) {
        char *path;
        if (!print_new(&path, "%s/%s", folder->fenced_path, take_text(&rest)) && path_remove(path))
            (void)folder_remove_flat(path);
        error_forget();
        free(path);
    }
}

int folder_settle(struct folder *folder, struct team *team)
{
    struct buffer commits = {0};
    remove_scratch(folder);
    int err = pool_commits(folder, team, &commits);
    if (!err)
        err = folder_change(folder, ALL_STEPS, settle_file, &commits);
    /* Files that have been given their final names are not listed under those yet. */
    if (commits.size && folder_scan(folder))
        err = error_pending()->code;
    buffer_free(&commits);
    return team_agree(team, err);
}
