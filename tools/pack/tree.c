/* A path is opened one folder at a time, each with O_NOFOLLOW. So no link leads out of the tree,
 * not even one that is made meanwhile, and a path may be longer than PATH_MAX. */
#include "tree.h"

#include <fcntl.h>
#include <unistd.h>

#include "../common/tool.h"

bool tree_open(struct tree *tree, const char *name)
{
    tree->name = name;
    tree->folder = -1;
    tree->top = open(name, O_PATH | O_DIRECTORY);
    return tree->top >= 0 || tree_fail(tree, "open", "");
}

/* These descriptors only stand for a place, so closing them cannot lose anything. */
static void release(int *folder)
{
    int cause = errno;
    if (*folder >= 0)
        (void)close(*folder);
    *folder = -1;
    errno = cause;
}

void tree_close(struct tree *tree)
{
    release(&tree->folder);
    release(&tree->top);
}

static bool is_within_folder(const struct tree *tree, const char *path, size_t length)
{
    return tree->folder >= 0 && tree->folder_length <= length &&
           memcmp(path, tree->folder_path, tree->folder_length) == 0;
}

/* The first `length` bytes of the path are folders, each with a slash after it. */
static bool enter(struct tree *tree, const char *path, size_t length)
{
    if (!is_within_folder(tree, path, length)) {
        release(&tree->folder);
        tree->folder_length = 0;
    }
    while (tree->folder_length < length) {
        const char *rest = path + tree->folder_length;
        char *name = tree->folder_path + tree->folder_length;
        size_t size = strcspn(rest, "/");
        memcpy(name, rest, size);
        name[size] = '\0';
        int inner = openat(tree->folder_length ? tree->folder : tree->top, name,
                           O_PATH | O_DIRECTORY | O_NOFOLLOW);
        release(&tree->folder);
        if (inner < 0)
            return false;
        name[size] = '/';
        tree->folder = inner;
        tree->folder_length += size + 1;
    }
    return true;
}

bool tree_locate(struct tree *tree, const char *path, struct tree_place *place)
{
    const char *slash = strrchr(path, '/');
    if (slash && !enter(tree, path, (size_t)(slash + 1 - path)))
        return false;
    *place = slash ? (struct tree_place){tree->folder, slash + 1}
                   : (struct tree_place){tree->top, *path ? path : "."};
    return true;
}

bool tree_fail(const struct tree *tree, const char *verb, const char *path)
{
    return tool_fail("cannot %s %s%s%s: %s", verb, tree->name, *path ? "/" : "", path,
                     strerror(errno));
}
