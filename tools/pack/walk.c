/* Finding the paths below the top folder, in the order of the entries. Only folders are read here:
 * asking about each file costs far more, and is left to all ranks. */
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <sion.h>

#include "../common/files.h"
#include "../common/names.h"
#include "../common/tool.h"
#include "base/base.h"
#include "base/error.h"
#include "pack.h"

/* A name that the output may take or remove. Another name of the same file is packed. */
struct output_name {
    struct inode folder;
    char name[NAME_MAX + 1];
};

struct walk {
    struct pack *pack;
    struct buffer output_names;
    char path[MAX_PATH_LENGTH + 1];
};

static int note_output_name(const char *path, void *output_names)
{
    const char *name = path_base(path);
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    struct stat status;
    if (stat(folder, &status) == 0) { /* or else the open will say what is wrong */
        struct output_name noted = {.folder = inode_of(&status)};
        snprintf(noted.name, sizeof noted.name, "%s", name);
        put(output_names, &noted, sizeof noted);
    }
    return 0;
}

static bool is_output(const struct walk *walk, struct inode folder, const char *name)
{
    const struct output_name *noted = (const void *)walk->output_names.data;
    for (size_t i = 0; i < walk->output_names.size / sizeof *noted; i++)
        if (compare_inodes(&noted[i].folder, &folder) == 0 && strcmp(noted[i].name, name) == 0)
            return true;
    return false;
}

/* Adds each name as its d_type, the name and a NUL. Failure only sets errno. */
static bool read_names(const struct walk *walk, DIR *folder, struct buffer *names, size_t *count)
{
    struct stat status;
    if (fstat(dirfd(folder), &status) != 0)
        return false;
    struct inode inode = inode_of(&status);
    for (const struct dirent *found; errno = 0, found = readdir(folder);) {
        const char *name = found->d_name;
        unsigned char type = found->d_type;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        if (is_output(walk, inode, name)) {
            tool_note("warning: %s/%s%s%s belongs to the output, and is left out",
                      walk->pack->tree.name, walk->path, *walk->path ? "/" : "", name);
            continue;
        }
        if (type == DT_UNKNOWN) {
            if (fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0)
                return false;
            type = IFTODT(status.st_mode);
        }
        put(names, &type, 1);
        put(names, name, strlen(name) + 1);
        ++*count;
    }
    if (names->failed)
        errno = ENOMEM;
    return errno == 0;
}

static bool list_folder(struct walk *walk, struct buffer *names, size_t *count)
{
    struct tree *tree = &walk->pack->tree;
    struct tree_place place;
    int fd = tree_locate(tree, walk->path, &place)
                 ? openat(place.folder, place.name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW)
                 : -1;
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    bool ok =
        (folder && read_names(walk, folder, names, count)) || tree_fail(tree, "read", walk->path);
    if (fd >= 0 && (folder ? closedir(folder) : close(fd)) != 0 && ok)
        return tree_fail(tree, "read", walk->path);
    return ok;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool add_path(struct walk *walk, size_t length, int type);

static bool add_name(struct walk *walk, size_t folder_length, const char *name, int type)
{
    size_t start = folder_length + (folder_length > 0), length = start + strlen(name);
    walk->path[folder_length] = '\0';
    if (length > MAX_PATH_LENGTH) {
        errno = ENAMETOOLONG;
        return tree_fail(&walk->pack->tree, "pack", walk->path);
    }
    walk->path[folder_length] = '/';
    memcpy(walk->path + start, name, length - start + 1);
    return add_path(walk, length, type);
}

static bool add_sorted(struct walk *walk, size_t length, const char *names, size_t count)
{
    const char **sorted = calloc(count, sizeof *sorted);
    if (!sorted)
        return tree_fail(&walk->pack->tree, "read", walk->path);
    for (size_t i = 0; i < count; i++, names = next_path(names + 1))
        sorted[i] = names + 1;
    qsort(sorted, count, sizeof *sorted, compare_names);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_name(walk, length, sorted[i], sorted[i][-1]);
    free(sorted);
    return ok;
}

/* Adds the walk's path, and all that is below it. */
static bool add_path(struct walk *walk, size_t length, int type)
{
    if (type != DT_DIR && type != DT_REG && type != DT_LNK) {
        tool_note("warning: %s/%s is a %s, and is left out", walk->pack->tree.name, walk->path,
                  type == DT_FIFO   ? "named pipe"
                  : type == DT_SOCK ? "socket"
                                    : "device");
        return true;
    }
    put(&walk->pack->paths, walk->path, length + 1);
    walk->pack->count++;
    if (type != DT_DIR)
        return true;
    struct buffer names = {0};
    size_t count = 0;
    bool ok = list_folder(walk, &names, &count) &&
              (!count || add_sorted(walk, length, names.data, count));
    buffer_free(&names);
    return ok;
}

bool walk(struct pack *pack)
{
    struct walk walk = {.pack = pack};
    bool ok = (visit_names(pack->output, 1, note_output_name, &walk.output_names) ||
               tool_fail("cannot create %s", error_last_raw())) &&
              add_path(&walk, 0, DT_DIR);
    if (ok && (walk.output_names.failed || pack->paths.failed))
        ok = tool_fail("%s: %s", pack->tree.name, strerror(ENOMEM));
    buffer_free(&walk.output_names);
    return ok;
}
