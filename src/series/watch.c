/* Reading what the job of a try leaves in the folder. */
#include "series/watch.h"

#include "fileset/replace.h"
#include "os/folders.h"
#include "os/text_file.h"

int watch_begin(struct watch_of_run *watch, const char *folder)
{
    char *here = NULL;
    *watch = (struct watch_of_run){0};
    int err = working_folder(&here);
    if (!err && !(err = folder_name(&watch->folder, here, folder))) {
        watch->has_made_folder = !path_exists(watch->folder.path);
        err = folder_provide(watch->folder.path);
    }
    struct team alone = solo_team();
    folder_share(&watch->folder, &alone);
    free(here);
    if (err || (err = new_identity(&watch->launch, &(int64_t){0})))
        return err;
    return print_new(&watch->note_path, "%s/" LAUNCH ID, watch->folder.path, watch->launch);
}

void watch_end(struct watch_of_run *watch)
{
    /* Neither is in anybody's way. */
    if (watch->note_path)
        (void)path_remove(watch->note_path);
    if (watch->has_made_folder)
        (void)folder_remove(watch->folder.path);
    error_forget();
    free(watch->note_path);
    folder_free(&watch->folder);
    *watch = (struct watch_of_run){0};
}

/* The last job in the record, which has no ID if there is none. */
static struct job last_job_in(const struct folder *folder, bool *may_have_local)
{
    struct record record = NO_RECORD;
    struct job last = {0};
    if (!record_load(&record, folder) && record.jobs.size)
        last = *record_last_job(&record);
    *may_have_local = record_may_have_local(&record);
    error_forget();
    record_free(&record);
    return last;
}

int watch_clear_leases(struct watch_of_run *watch)
{
    struct folder *folder = &watch->folder;
    struct job last = last_job_in(folder, &(bool){false});
    struct bid bid = {.ended_job = last.end == UNKNOWN_END ? 0 : last.id,
                      .ended_launch = watch->launch};
    struct lease lease = {0};
    int err = folder_scan(folder);
    if (err || !folder->leases.size || (err = new_identity(&bid.job, &(int64_t){0})) ||
        (err = folder_fence(folder, bid.job)))
        return err;
    if (!(err = lease_take(&lease, folder, &bid)))
        err = folder_prevent_commits(folder, lease.has_replaced, &(bool){false});
    return first_error(err, lease_release(&lease, folder));
}

static int64_t highest_in(struct folder *folder)
{
    int64_t highest = folder_scan(folder) ? -1 : folder_highest_on_disk(folder, NEVER, NO_STEPS);
    error_forget();
    return highest;
}

int watch_begin_try(struct watch_of_run *watch)
{
    watch->last_job = last_job_in(&watch->folder, &(bool){false}).id;
    watch->highest = highest_in(&watch->folder);
    watch->writer = (struct writer){.progress = {.from = -1, .newest = -1}};
    watch->note = (struct launch_note){0};
    int err = path_remove(watch->note_path);
    return err ? err : text_create(watch->note_path, "", false);
}

/* A launcher that does not pass on the environment leaves the job without a launch. */
static bool read_heartbeat(struct watch_of_run *watch, int64_t job)
{
    struct writer now;
    bool is_ours = job && !lease_read(&watch->folder, job, &now) && now.process.pid &&
                   (!now.launch || now.launch == watch->launch);
    error_forget();
    if (is_ours)
        watch->writer = now;
    return is_ours;
}

bool watch_sees_call(struct watch_of_run *watch)
{
    struct writer writer = watch->writer;
    struct launch_note note = watch->note, now = launch_read(watch->note_path);
    watch->note = now.calls ? now : note;
    /* The folder may hold many names, so it is listed only where the record does not help. */
    if (!read_heartbeat(watch, writer.id)) {
        int64_t last = last_job_in(&watch->folder, &(bool){false}).id;
        if (last != watch->last_job && last != writer.id)
            read_heartbeat(watch, last);
        else if (!last && !folder_scan(&watch->folder))
            for_each_item (const int64_t, job, watch->folder.leases)
                read_heartbeat(watch, *job);
        error_forget();
    }
    return watch->note.calls != note.calls || watch->writer.id != writer.id ||
           watch->writer.progress.calls != writer.progress.calls;
}

struct outcome watch_end_try(struct watch_of_run *watch)
{
    watch_sees_call(watch);
    const struct progress_of_job *progress = &watch->writer.progress;
    struct outcome it = {.is_refused = watch->note.is_refused, .from = progress->from};
    struct job last = last_job_in(&watch->folder, &it.may_have_local);
    int64_t highest = highest_in(&watch->folder);
    bool has_taken = last.id != watch->last_job;
    it.is_unwarned = watch->note.end != UNKNOWN_END && !watch->note.was_warned;
    it.has_opened = has_taken || watch->note.calls;
    it.end = has_taken || !watch->note.calls ? last.end : watch->note.end;
    it.newest = max64(progress->newest, highest != watch->highest ? highest : -1);
    return it;
}
