/* Keeping the library's list of a container's files, and putting its entries in words. */
#include "files.h"

#include <unistd.h>

#include <sion.h>

#include "api/tools.h"
#include "tool.h"

int compare_inodes(const void *left, const void *right)
{
    const struct inode *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

struct listing {
    struct files *files;
    size_t lost;
    bool only_originals;
    bool is_short_of_memory;
};

static bool add_file(struct files *files, const struct listed_file *listed)
{
    size_t count = files->count;
    if ((count & (count - 1)) == 0) { /* the array is full at each power of two */
        struct file *grown = realloc(files->items, (count ? 2 * count : 1) * sizeof *grown);
        if (!grown)
            return false;
        files->items = grown;
    }
    char *path = strdup(listed->path);
    if (!path)
        return false;
    struct stat status;
    files->items[files->count++] = (struct file){
        .id = listed->id,
        .path = path,
        .is_lost = listed->state == MISSING,
        .is_foreign = listed->state == FOREIGN,
        .is_pending = listed->pending,
        .summary = listed->summary,
        .inode = stat(path, &status) == 0 ? inode_of(&status) : (struct inode){0},
    };
    files->originals += !listed->id.scheme;
    return true;
}

static int on_file(const struct listed_file *listed, void *context)
{
    struct listing *listing = context;
    listing->lost += listed->state == MISSING;
    if ((listed->id.scheme && listing->only_originals) ||
        is_mostly_lost(listing->files->count, listing->lost))
        return 1;
    listing->is_short_of_memory = !add_file(listing->files, listed);
    return listing->is_short_of_memory;
}

bool files_list(struct files *files, const char *name)
{
    struct file_id id;
    bool pending;
    *files = (struct files){0};
    /* A whole copy opens by its own name, and has no copies itself. */
    struct listing listing = {.files = files,
                              .only_originals = find_suffix(name, &id, &pending) && id.scheme};
    /* Why there is no container is told better by the open. */
    if (list_container(name, on_file, &listing) || !listing.is_short_of_memory)
        return true;
    files_free(files);
    return tool_fail("%s: %s", name, strerror(ENOMEM));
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
    for (size_t i = 0; i < files->count; i++)
        free(files->items[i].path);
    free(files->items);
    *files = (struct files){0};
}

struct role role_of(const struct file *file)
{
    struct role role;
    snprintf(role.text, sizeof role.text, "%s%s %d", scheme_noun(file->id.scheme),
             file->id.scheme ? " of file" : "", file->id.number);
    return role;
}

const char *state_of(const struct file *file)
{
    if (file->is_foreign)
        return file->summary.is_container ? "foreign, from another container"
                                          : "foreign, or damaged beyond recognition";
    return file->is_lost ? "lost" : "present";
}
