/* Operations on names. Paths that these store come from malloc. */
#ifndef OS_PATH_H
#define OS_PATH_H

#include "base/buffer.h"

static inline const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static inline bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

bool path_exists(const char *path);
bool path_is_empty(const char *path);

/* Whether the file's data seems to have been moved to an archive, from which a read would fetch it.
 * That is a reason not to read it, and proves nothing: on ZFS a fresh file looks the same. */
bool path_is_archived(const char *path);

/* What can be known of a file without opening it. All 0 if there is none. */
struct inode_facts {
    bool exists, is_regular, is_link, is_folder;
    bool is_public; /* everybody may write to it */
    unsigned owner;
    uint64_t device, number;
    int64_t size, allocated;
    struct timespec accessed, changed;
};

/* The second does not follow a symbolic link in the last part of the path. */
int path_examine(const char *path, struct inode_facts *facts);
int inode_examine(const char *path, struct inode_facts *facts);

/* Removing what is not there succeeds. */
int path_remove(const char *path);
int path_rename(const char *from, const char *to);

/* Makes a hard link. Fails with ENOTSUP where the file system makes a symbolic one in its place. */
int path_link(const char *existing, const char *link_name);

/* The working folder, and a name that stays good when the program leaves it. */
int working_folder(char **folder);
int path_anchor(const char *folder, const char *path, char **anchored);

/* The reverse: the part of `path` that follows `folder`, or all of it if it does not start so. */
const char *path_within(const char *folder, const char *path);

/* Files are opened by their whole paths. If the program has given a relative `name`, which may be
 * NULL, this makes the pending error show its path from the working folder on. */
void error_show_as_named(const char *name);

/* Replaces *path by what it leads to, if its last part is a symbolic link. That need not exist. */
int path_follow(char **path);

/* One name for each file: an absolute one, with the folder resolved if it exists. */
int path_resolve(const char *path, char **resolved);

const char *folder_of(const char *path, char folder[PATH_MAX + 1]);

/* Opens the folder that holds `path`. Gives a descriptor, or -1 and errno. */
int open_folder_of(const char *path);

/* Makes it last that this name was created, renamed to or removed. */
int path_sync_name(const char *path);

/* A number that is the same on two processes if they see the same folder around `path`. `node`
 * tells local disks apart. */
int64_t folder_number(const char *path, int64_t node);

#endif
