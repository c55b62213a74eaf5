/* Learning what each path is. Every rank asks about an equal number of them, and the root makes
 * the index of the answers. */
#include <fcntl.h>
#include <search.h>
#include <unistd.h>

#include "../common/files.h"
#include "../common/tool.h"
#include "pack.h"

/* A file with several names, and the entry of the first. */
struct linked_file {
    struct inode inode;
    size_t entry;
};

static bool out_of_room(const struct pack *pack)
{
    return tool_fail("%s: %s", pack->tree.name, strerror(ENOMEM));
}

static bool examine(struct tree *tree, const char *path, struct stat *status)
{
    struct tree_place place;
    if (tree_locate(tree, path, &place) &&
        fstatat(place.folder, place.name, status, AT_SYMLINK_NOFOLLOW) == 0)
        return true;
    tree_fail(tree, "examine", path);
    return false;
}

static bool spread_paths(struct pack *pack)
{
    const struct ranks *ranks = &pack->ranks;
    size_t sizes[] = {pack->count, pack->paths.size};
    ranks->broadcast(sizes, sizeof sizes);
    pack->count = sizes[0];
    pack->items = calloc(pack->count, sizeof *pack->items);
    bool has_room = pack->items && (ranks->rank == 0 || buffer_extend(&pack->paths, sizes[1]));
    if (!ranks->agree(has_room || out_of_room(pack)))
        return false;
    ranks->broadcast(pack->paths.data, pack->paths.size);
    return true;
}

static bool examine_share(struct pack *pack)
{
    size_t rank = (size_t)pack->ranks.rank, ranks = (size_t)pack->ranks.count;
    size_t first = pack->count * rank / ranks, end = pack->count * (rank + 1) / ranks;
    const char *path = pack->paths.data;
    for (size_t i = 0; i < end; i++, path = next_path(path)) {
        struct stat status;
        if (i < first)
            continue;
        if (!examine(&pack->tree, path, &status))
            return false;
        struct item *item = &pack->items[i];
        item->modified = status.st_mtim;
        item->changed = status.st_ctim;
        item->size = status.st_size;
        item->mode = status.st_mode;
        item->has_other_names = status.st_nlink > 1 && !S_ISDIR(status.st_mode);
    }
    return true;
}

/* Changes *entry to that of the file's first name. The root asks for the inode itself, since each
 * node has device numbers of its own. */
static bool find_original(struct pack *pack, const char *path, void **linked, size_t *entry)
{
    struct stat status;
    if (!examine(&pack->tree, path, &status))
        return false;
    struct linked_file *file = malloc(sizeof *file), **found = NULL;
    if (file) {
        *file = (struct linked_file){inode_of(&status), *entry};
        found = tsearch(file, linked, compare_inodes);
    }
    if (found)
        *entry = (*found)->entry;
    if (!found || *found != file)
        free(file);
    return found || out_of_room(pack);
}

static bool read_target(struct tree *tree, const char *path, char target[PATH_MAX], int64_t *size)
{
    struct tree_place place;
    *size = tree_locate(tree, path, &place) ? readlinkat(place.folder, place.name, target, PATH_MAX)
                                            : -1;
    if (*size == PATH_MAX)
        errno = ENAMETOOLONG;
    return (*size >= 0 && *size < PATH_MAX) || tree_fail(tree, "read", path);
}

static bool add_entry(struct pack *pack, size_t number, const char *path, void **linked)
{
    struct item *item = &pack->items[number];
    struct head head = {
        .mode = item->mode & ALLPERMS, .modified = item->modified, .path_length = strlen(path)};
    char target[PATH_MAX];
    size_t original = number;
    if (item->has_other_names && !find_original(pack, path, linked, &original))
        return false;

    if (original != number) {
        head.kind = HARD_LINK;
        head.original = (int64_t)original;
    } else if (S_ISREG(item->mode)) {
        head.kind = REGULAR;
        head.size = item->size;
        item->has_contents = true;
    } else if (S_ISDIR(item->mode)) {
        head.kind = FOLDER;
    } else {
        head.kind = SYMBOLIC_LINK;
        if (!read_target(&pack->tree, path, target, &head.size))
            return false;
    }
    put_head(&pack->index, &head);
    put(&pack->index, path, head.path_length);
    if (head.kind == SYMBOLIC_LINK)
        put(&pack->index, target, (size_t)head.size);
    return true;
}

/* The walk has gone into this path, so entries below it follow. */
static bool was_entered(const struct pack *pack, size_t number, const char *path)
{
    size_t length = strlen(path);
    const char *next = path + length + 1;
    return number + 1 < pack->count && strncmp(next, path, length) == 0 && next[length] == '/';
}

static bool make_index(struct pack *pack)
{
    void *linked = NULL;
    const char *path = pack->paths.data;
    bool ok = true;
    put_archive_header(&pack->index, pack->count);
    for (size_t i = 0; ok && i < pack->count; i++, path = next_path(path))
        ok = S_ISDIR(pack->items[i].mode) || !was_entered(pack, i, path)
                 ? add_entry(pack, i, path, &linked)
                 : tool_fail("%s/%s changed while it was packed", pack->tree.name, path);
    tdestroy(linked, free);
    return ok && (!pack->index.failed || out_of_room(pack));
}

bool survey(struct pack *pack)
{
    const struct ranks *ranks = &pack->ranks;
    if (!spread_paths(pack) || !ranks->agree(examine_share(pack)))
        return false;
    ranks->merge(pack->items, pack->count * sizeof *pack->items);
    if (!ranks->agree(ranks->rank > 0 || make_index(pack)))
        return false;
    ranks->broadcast(pack->items, pack->count * sizeof *pack->items);
    return true;
}
