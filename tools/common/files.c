/* Keeping the library's list of a container's files, and putting its entries in words. */
#include "files.h"

#include <stdio.h>
#include <unistd.h>

#include "tool.h"

int compare_inodes(const void *left, const void *right)
{
    const struct inode *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

bool files_list(struct files *files, const char *name)
{
    struct fileset set = {.name = (char *)name, .folder = ""}; /* a tool stays in its folder */
    struct listing listing;
    struct file_id id;
    int err = listing_find(&listing, &set, true);
    error_forget(); /* why there is no container is told better by the open */
    if (err && err != -E_DAMAGED)
        listing_free(&listing);
    *files = (struct files){listing.files, listing.count, listing.count,
                            min64((int64_t)listing.count, listing.container.files)};
    /* A whole copy opens by its own name, and has no copies itself. */
    if (find_suffix(name, &id, &(bool){false}) && id.scheme)
        files->count = files->originals;
    return err != -ENOMEM || tool_fail("%s: %s", name, strerror(ENOMEM));
}

bool files_list_around(struct files *files, const char *name)
{
    struct file_id id;
    bool pending;
    const char *suffix = find_suffix(name, &id, &pending);
    if (!suffix)
        return files_list(files, name);
    char first[PATH_MAX + sizeof PENDING];
    int length = (int)min64(suffix - name, PATH_MAX);
    snprintf(first, sizeof first, "%.*s" PENDING, length, name);
    /* Once file 0 has been committed, pending files belong to it under its own name. */
    if (!pending || access(first, F_OK) != 0)
        first[length] = '\0';
    return files_list(files, first);
}

void files_free(struct files *files)
{
    listing_free(&(struct listing){.files = files->items, .count = files->listed});
    *files = (struct files){0};
}

struct role role_of(const struct listed_file *file)
{
    struct role role;
    snprintf(role.text, sizeof role.text, "%s%s %d", scheme_noun(file->id.scheme),
             file->id.scheme ? " of file" : "", file->id.number);
    return role;
}

const char *state_of(const struct listed_file *file)
{
    if (is_foreign(file))
        return file->summary.is_container ? "foreign, from another container"
                                          : "foreign, or damaged beyond recognition";
    return file->is_present ? "present" : "lost";
}
