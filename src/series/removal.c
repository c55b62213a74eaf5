/* Taking listed files away. */
#include "series/folder.h"

#include "fileset/replace.h"
#include "os/inode.h"
#include "os/quirks.h"

int folder_change(struct folder *folder, struct range steps, file_action *action, void *context)
{
    struct step_file *kept = folder_files_from(folder, steps.low), *end = kept;
    struct error failure = {0};
    for_each_file_in (file, folder, steps) {
        char *path;
        bool is_gone = false;
        /* The path leads through the lease, which stops nothing while a client remembers it. */
        if (folder->permit)
            quirk_refresh_folder_of(folder->permit);
        int err = print_new(&path, "%s/%s", folder->fenced_path, file->name);
        if (!err)
            err = action(file, path, &is_gone, context);
        if (err && !failure.code)
            failure = *error_pending();
        error_forget();
        free(path);
        if (is_gone && !err)
            free(file->name);
        else
            *kept++ = *file;
        end = file + 1;
    }
    if (kept != end) {
        memmove(kept, end, (folder->files + folder->nfiles - end) * sizeof *kept);
        folder->nfiles -= end - kept;
    }
    if (!failure.code)
        return 0;
    /* Without the lease a path leads nowhere, which is the better thing to say. */
    int err = check_permit(folder->permit);
    return err ? err : error_adopt(&failure);
}

/* Removes a file of a step. It keeps a file 0 that is not empty but shorter than a header, since
 * that was never a checkpoint. */
static int remove_step_file(const struct step_file *file, const char *path, bool *is_gone,
                            void *reclaim)
{
    struct inode_facts found = {0};
    bool is_in_doubt = file->parsed.kind == FIRST_FILE && !file->facts.size;
    int err = is_in_doubt ? inode_examine(path, &found) : 0;
    *is_gone = !found.is_regular || !found.size || found.size >= FIXED_HEADER_SIZE;
    return err || !*is_gone ? err : reclaim_remove(reclaim, path);
}

int folder_prune(struct folder *folder, struct team *team, size_t first)
{
    struct error failure = {0};
    for (const struct checkpoint *it = folder->checkpoints + first;
         it < folder->checkpoints + folder->count; it++)
        if (it->is_superseded &&
            folder_change(folder, only(it->step), remove_step_file, &folder->reclaim))
            failure = error_take();
    reclaim_start(&folder->reclaim);
    int err = team_agree(team, failure.code ? error_adopt(&failure) : 0);
    /* After a failure, the next pruning tries them all again. */
    for (size_t i = first; err && i < folder->count; i++)
        folder->checkpoints[i].is_superseded = false;
    folder_forget_superseded(folder, first);
    return err;
}
