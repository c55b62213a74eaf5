/* Removing a container's files. They are sought by listing the folder, since those of an earlier or
 * a damaged container cannot be known from file 0. */
#include "fileset/list.h"

#include "os/lock.h"

#include <stdio.h>

struct removal {
    size_t name_length;
    const struct summary *keep;
};

static bool is_kept(const struct summary *keep, struct file_id id)
{
    return keep && id.number < keep->files &&
           (!id.scheme || (id.scheme == keep->stamp.scheme && id.layer < keep->stamp.layers));
}

static int remove_if_ours(const char *path, void *context)
{
    const struct removal *removal = context;
    struct file_id id;
    struct summary file;
    bool pending;
    if (!parse_suffix(path + removal->name_length, &id, &pending) ||
        (is_kept(removal->keep, id) && !strstr(path + removal->name_length, REBUILT)))
        return 0;
    int err = summarize(path, &file);
    /* Programs number their checkpoints like this too, and a later writer may be at work. */
    bool ours =
        file.is_container ? file.number == id.number && (file.files > 1 || !id.number) : pending;
    bool newer = removal->keep && file.stamp.generation > removal->keep->stamp.generation;
    return err || !ours || newer ? err : path_remove(path);
}

static int remove_around(const struct fileset *set, const struct location *first,
                         const struct summary *keep)
{
    char *named;
    int err = path_anchor(set->folder, first->name, &named);
    if (!err)
        err = path_visit_alike(first->home, remove_if_ours,
                               &(struct removal){strlen(first->home), keep});
    if (!err && strcmp(named, first->home) != 0)
        err = path_visit_alike(named, remove_if_ours, &(struct removal){strlen(named), keep});
    free(named);
    return err;
}

int fileset_remove_leftovers(const struct fileset *set, const struct summary *keep)
{
    struct location first;
    int err = fileset_locate(set, original(0), &first);
    if (!err)
        err = remove_around(set, &first, keep);
    location_free(&first);
    return err;
}

/* Later files and redundancy files are removed by name too, for a folder that cannot be listed. */
static int note_path(const struct listed_file *file, void *paths)
{
    if (file->state == PRESENT)
        put_text(paths, file->path);
    return 0;
}

static int remove_listed(const struct fileset *set, const char *home)
{
    struct summary first;
    struct buffer paths = {0};
    int err = summarize(home, &first);
    if (!err && first.exists && (!first.is_container || first.number) && !path_is_empty(home))
        return fail_in(home, EINVAL, "it is not the first file of a container, so it is kept");
    if (!err && fileset_list(set, note_path, &paths))
        error_forget();
    if (!err && !(err = buffer_status(&paths)))
        err = path_remove(home);
    for (struct reader rest = reader_of(&paths); !err && rest.left;)
        err = path_remove(take_text(&rest));
    buffer_free(&paths);
    return err;
}

static int remove_if_staged(const char *path, void *unused)
{
    (void)unused;
    return ends_with(path, STAGED) ? path_remove(path) : 0;
}

int fileset_remove_staged(const struct fileset *set, const char *stage)
{
    char *path;
    int err = fileset_staged_name(set, stage, 0, 0, &path);
    if (!err) {
        path[strlen(path) - strlen("0.0" STAGED)] = 0;
        err = path_visit_alike(path, remove_if_staged, NULL);
    }
    free(path);
    return err;
}

int fileset_remove_all(const struct fileset *set)
{
    static const char *const ends[] = {PENDING, PREVIOUS, DRAIN_STATUS};
    struct location first;
    struct lock in_place = {0}, replacing = {0};
    char path[PATH_MAX + 32];
    int err = fileset_locate(set, original(0), &first);
    if (!err && !(err = lock_take_at(&in_place, first.home))) {
        (void)snprintf(path, sizeof path, "%s" PENDING, first.home);
        err = lock_take_at(&replacing, path);
    }
    if (!err)
        err = remove_listed(set, first.home);
    for (size_t i = 0; !err && i < sizeof ends / sizeof *ends; i++) {
        (void)snprintf(path, sizeof path, "%s%s", first.home, ends[i]);
        err = path_remove(path);
    }
    if (!err)
        err = remove_around(set, &first, NULL);
    lock_release(&in_place);
    lock_release(&replacing);
    location_free(&first);
    return err;
}
