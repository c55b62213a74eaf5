/* Operations on names and directories. */
#ifndef OS_PATH_H
#define OS_PATH_H

#include "base/buffer.h"

static inline const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_exists(const char *path);
bool path_is_empty(const char *path);

/* Removing what is not there succeeds. */
int path_remove(const char *path);
int path_rename(const char *from, const char *to);
int path_link(const char *existing, const char *link_name);

/* A name, from malloc, that stays good when the program changes its directory. */
int path_anchor(const char *path, char **anchored);

/* The same, but one name for each file: the directory is resolved, if it exists. */
int path_resolve(const char *path, char **resolved);

/* These two work on the directory that holds `path`. The second visits, by path, the entries whose
 * names start with that of `path`, and goes on after an error. */
int path_sync_directory(const char *path);
int path_visit_alike(const char *path, int visit(const char *path, const void *context),
                     const void *context);

/* A checksum of this machine's name. */
int host_number(uint32_t *number);

/* A random number to tell a container from every other, and the time in nanoseconds. */
int new_identity(int64_t *identity, int64_t *created);

#endif
