/* Choosing the local folder, and taking it over from the job before. */
#include "series/local.h"

#include <stdio.h>

#include "fileset/replace.h"
#include "format/crc.h"
#include "os/folders.h"
#include "os/text_file.h"
#include "series/lease.h"

#define CLAIM ".sion-series"

void local_free(struct local *local)
{
    folder_free(&local->folder);
    free(local->given);
    free(local->base);
}

static int claim_of(const struct folder *folder, int64_t *claim)
{
    char *inside, *resolved = NULL;
    int err = folder_path_of(folder, CLAIM, &inside);
    if (!err && !(err = path_resolve(inside, &resolved)))
        *claim = number_of_text(resolved);
    free(inside);
    free(resolved);
    return err;
}

/* On a node where all users have one TMPDIR, the first to name a folder in it owns that. Cuts
 * `path` to the nearest folder above that is open to all. False if there is none, or it is not that
 * case. */
static bool find_public_folder(char *path)
{
    bool is_anothers = false;
    for (char *end = path + strlen(path); end && end > path; end = strrchr(path, '/')) {
        struct inode_facts facts;
        *end = 0;
        if (path_examine(path, &facts) || !facts.exists)
            continue;
        if (facts.is_public || (!is_anothers && facts.owner == process_user()))
            return is_anothers;
        is_anothers = true;
    }
    return false;
}

static int choose_base(struct local *local, const char *working_folder)
{
    struct folder *folder = &local->folder;
    int err = folder_name(folder, working_folder, local->given);
    if (!err && !(err = folder_provide(folder->path)))
        err = folder_check_writable(folder->path);
    if (err != -EACCES)
        return err ? err : print_new(&local->base, "%s", local->given);
    struct error cause = error_take();
    if ((err = print_new(&local->base, "%s", folder->path)))
        return err;
    bool has_other = find_public_folder(local->base);
    error_forget();
    return has_other ? folder_name(folder, working_folder, local->base) : error_adopt(&cause);
}

int local_open(struct local *local, struct team *team, const char *working_folder,
               const char *given, const struct folder *shared, int64_t machine)
{
    int64_t own = 0;
    int err = team_exchange(team, team->rank == ROOT ? claim_of(shared, &local->claim) : 0, NULL,
                            &local->claim);
    if (!err && !(err = print_new(&local->given, "%s", given)) &&
        !(err = choose_base(local, working_folder)) && !(err = claim_of(&local->folder, &own)) &&
        own == local->claim)
        err = refuse("local=%.200s is the series' own folder; name one on each node's own disk",
                     given);
    return folder_find_disks(&local->folder, team, err, machine, TRY_TO_PROBE);
}

int local_find_disks(struct local *local, struct team *team, const char *working_folder,
                     int64_t machine)
{
    int err = folder_name(&local->folder, working_folder, local->base);
    return folder_find_disks(&local->folder, team, err, machine, MUST_PROBE);
}

static int is_claimed(const struct folder *given, int64_t claim, bool *is)
{
    char *path, line[32];
    struct buffer text = {0};
    int err = folder_path_of(given, CLAIM, &path);
    if (!err)
        err = text_load(path, MiB, &text);
    *is = !err && !strncmp(text.data, line, snprintf(line, sizeof line, ID "\n", claim));
    buffer_free(&text);
    free(path);
    return unless(ENOENT, unless(EACCES, unless(EILSEQ, err)));
}

/* Names the folder that libsion 1.1 used for the series with this claim. Sets *exists. */
static int name_claimed_folder(struct local *local, const char *working_folder, int64_t claim,
                               bool *exists)
{
    struct folder *folder = &local->folder;
    struct inode_facts facts = {0};
    char *name = NULL;
    bool is_given = false;
    int err = folder_name(folder, working_folder, local->given);
    if (!err && !(err = is_claimed(folder, claim, &is_given)) && !is_given &&
        !(err = print_new(&name, "%s/series-" ID, local->given, claim)))
        err = folder_name(folder, working_folder, name);
    if (!err)
        err = unless(EACCES, path_examine(folder->path, &facts));
    *exists = facts.is_folder && facts.owner == process_user();
    free(name);
    return err;
}

static int name_own_folder(struct local *local, const char *working_folder, int64_t run)
{
    struct inode_facts facts = {0};
    char *name;
    int err = print_new(&name, "%s/sion-%u-" ID, local->base, process_user(), run);
    if (!err && !(err = folder_name(&local->folder, working_folder, name)) &&
        !(err = path_examine(local->folder.path, &facts)) && facts.exists &&
        facts.owner != process_user() && facts.is_public)
        err = fail_in(name, EACCES, "the folder is another user's; give another local=DIR");
    free(name);
    return err;
}

/* At an adoption: whether any node has a folder of libsion 1.1 that no run has adopted yet. */
static int find_claim(struct local *local, struct team *team, int err, const char *working_folder,
                      struct record *record)
{
    bool exists = false;
    if (!err && local->folder.is_caretaker &&
        !(err = name_claimed_folder(local, working_folder, local->claim, &exists)) && exists)
        err = folder_scan(&local->folder);
    record->claim = exists && !local->folder.leases.size ? local->claim : 0;
    return team_exchange(team, err, NULL, &record->claim);
}

/* A job that was replaced may have left a second lease. That of the latest job counts. */
static void find_last_job(struct local *local, const struct record *record)
{
    const struct buffer *leases = &local->folder.leases;
    local->last_job = leases->size ? *(const int64_t *)(void *)leases->data : 0;
    for_each_item (const struct job, job, record->jobs)
        for_each_item (const int64_t, lease, *leases)
            local->last_job = *lease == job->id ? job->id : local->last_job;
}

static int scan_own_folder(struct local *local, const char *working_folder,
                           const struct record *record)
{
    bool is_old = false;
    int err =
        record->claim ? name_claimed_folder(local, working_folder, record->claim, &is_old) : 0;
    if (!err && !is_old)
        err = name_own_folder(local, working_folder, record->run);
    if (!err)
        err = folder_scan(&local->folder);
    find_last_job(local, record);
    return err;
}

int local_list(struct local *local, struct team *team, int err, const char *working_folder,
               struct run *run)
{
    struct record *record = &run->record;
    if (run->is_adopted)
        err = find_claim(local, team, err, working_folder, record);
    if (!err)
        err = scan_own_folder(local, working_folder, record);
    /* A folder that was moved and a copy in its old place both pass for the run. The first to
     * write keeps the local folder, and the other one finds a stranger's lease there. */
    enum { IS_ANOTHERS, IS_LAST };
    bool has_lease = !err && local->last_job;
    struct maxima any = {{[IS_ANOTHERS] = has_lease && record_lacks_job(record, local->last_job),
                          [IS_LAST] = has_lease && local->last_job == record_last_id(record)}};
    err = team_exchange_many(team, err, NULL, &any);
    local->has_last_lease = any.of[IS_LAST];
    if (!err && any.of[IS_ANOTHERS]) {
        run_renew(run, record);
        err = scan_own_folder(local, working_folder, record);
    }
    local->folder.horizon = record_horizon(record, local->last_job);
    return folder_pool(&local->folder, team, err, record->aside);
}

static int make_lease(struct local *local, int64_t job)
{
    struct writer writer = {job, .lease = DEFAULT_LEASE};
    int err = process_name_self(&writer.process);
    return err ? err : lease_make(&local->folder, &writer);
}

void local_provide(struct local *local, const struct run *run)
{
    int64_t last = record_last_id(&run->record);
    if (local->folder.is_caretaker && !local->folder.exists && !path_exists(local->folder.path) &&
        !folder_make_durably(local->folder.path, 0700) && last)
        (void)make_lease(local,
                         last); /* without it, what is made there only does not count later */
    local->folder.exists = true;
    error_forget();
}

static int remove_unless_counted(const struct step_file *file, const char *path, bool *is_gone,
                                 void *context)
{
    const struct folder *folder = context;
    int64_t step = file->parsed.step;
    *is_gone = step > folder->horizon || !folder_find(folder, step);
    return *is_gone ? path_remove(path) : 0;
}

static int clear_disk(struct local *local)
{
    struct folder *folder = &local->folder;
    free(folder->fenced_path);
    folder->fenced_path = NULL;
    /* Through the lease of the job before, which a successor of this one would have renamed. */
    int err = local->last_job ? folder_fence(folder, local->last_job)
                              : print_new(&folder->fenced_path, "%s", folder->path);
    if (!err && !(err = folder_prevent_commits(folder, true, &(bool){false})))
        err = folder_change(folder, ALL_STEPS, remove_unless_counted, folder);
    return err;
}

int local_clear(struct local *local, struct team *team, const struct run *run)
{
    /* If this job has the run still, no later one had touched the disks when they were listed. */
    int err = team_agree(team, team->rank == ROOT ? check_permit(run->folder.permit) : 0);
    if (!err && local->folder.is_caretaker)
        err = clear_disk(local);
    return team_agree(team, err);
}

static int take_disk(struct local *local, int64_t job)
{
    const struct folder *folder = &local->folder;
    /* Its sync also makes the removals last, before the lease says that all here counts. */
    int err = folder_make_durably(folder->path, 0700);
    if (!err && local->last_job != job)
        err =
            local->last_job ? lease_pass_on(folder, local->last_job, job) : make_lease(local, job);
    for_each_item (const int64_t, other, folder->leases)
        if (!err && *other != job && *other != local->last_job)
            err = lease_remove(folder, *other);
    return err;
}

int local_take(struct local *local, struct team *team, int64_t job)
{
    struct folder *folder = &local->folder;
    int err = folder_fence(folder, job);
    if (!err && folder->is_caretaker)
        err = take_disk(local, job);
    folder->horizon = NEVER;
    if (!(err = team_agree(team, err)))
        err = folder_settle(folder, team);
    return folder_pool(folder, team, err, NO_STEPS);
}
