/* Keeping the list of a container's files. */
#include "fileset/members.h"

/* Where there is no identity to go by, the headers have to agree. */
static bool belongs(const struct members *members, const struct listed_file *file)
{
    const struct summary *it = &file->summary, *container = &members->container;
    if (it->stamp.identity && container->stamp.identity)
        return file->state == PRESENT;
    bool could_be = file->state == PRESENT || it->lost_stamp || container->lost_stamp;
    bool has_first = members->count && members->files[0].is_present;
    return could_be && it->is_container && it->number == file->id.number &&
           it->files == container->files &&
           (file->id.scheme || !has_first || it->prefix_sum == container->prefix_sum);
}

static int add_file(const struct listed_file *listed, void *context)
{
    struct members *members = context;
    if (is_mostly_lost(members->count, members->lost))
        return damaged(members->files[0].home, "damaged: it tells of %d files, and few exist",
                       members->container.files);
    struct member_file file = {
        .id = listed->id, .is_present = belongs(members, listed), .summary = listed->summary};
    int err = grow(&members->files, &members->room, members->count + 1, sizeof file);
    if (err)
        return err;
    if (!(err = print_new(&file.path, "%s", listed->path)) &&
        !(err = print_new(&file.home, "%s", listed->home)))
        err = inode_examine(file.path, &file.inode);
    members->files[members->count++] = file;
    members->lost += !file.is_present;
    return err;
}

int members_find_by(struct members *members, const struct fileset *set,
                    const struct summary *container)
{
    *members = (struct members){.container = *container};
    return fileset_list_by(set, container, add_file, members);
}

int members_find(struct members *members, const struct fileset *set, bool thorough)
{
    struct summary container;
    *members = (struct members){0};
    int err = fileset_summarize(set, thorough, &container);
    if (err != -ENOENT)
        return err ? err : members_find_by(members, set, &container);
    error_forget();
    return 0;
}

int members_find_pending(struct members *members, const struct fileset *set, bool thorough)
{
    struct fileset pending = *set;
    *members = (struct members){0};
    int err = print_new(&pending.name, "%s" PENDING, set->name);
    if (!err)
        err = members_find(members, &pending, thorough);
    free(pending.name);
    if (err != -ENAMETOOLONG)
        return err;
    /* A container whose name leaves no room for the suffix has no pending files. */
    error_forget();
    members_free(members);
    return 0;
}

void members_free(struct members *members)
{
    for (size_t i = 0; i < members->count; i++) {
        free(members->files[i].path);
        free(members->files[i].home);
    }
    free(members->files);
    *members = (struct members){0};
}

const struct member_file *member_with(const struct members *members, struct file_id id)
{
    size_t at = (size_t)(id.scheme ? id.layer + 1 : 0) * members->container.files + id.number;
    bool has = at < members->count && !memcmp(&members->files[at].id, &id, sizeof id);
    return has ? &members->files[at] : NULL;
}
