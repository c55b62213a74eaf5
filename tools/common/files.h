/* The files that a container has or should have, as the library lists them. The tools know no rule
 * for their names. */
#ifndef TOOLS_FILES_H
#define TOOLS_FILES_H

#include <sys/stat.h>

#include "fileset/list.h"

/* Names do not identify a file: there are links. */
struct inode {
    dev_t device;
    ino_t number;
};

static inline struct inode inode_of(const struct stat *status)
{
    return (struct inode){status->st_dev, status->st_ino};
}

int compare_inodes(const void *left, const void *right);

struct files {
    struct listed_file *items;       /* the originals by number, then the redundancy files */
    size_t listed, count, originals; /* a tool looks only at the first `count` */
};

static inline struct inode inode_of_file(const struct listed_file *file)
{
    return (struct inode){file->inode.device, file->inode.number};
}

/* Whether something else has its name. */
static inline bool is_foreign(const struct listed_file *file)
{
    return !file->is_present && file->summary.exists;
}

/* The list is empty if `name` is not that of a container's first file, be that lost or not. */
bool files_list(struct files *files, const char *name);

/* The same for the container to which a later file or a redundancy file belongs by its name. */
bool files_list_around(struct files *files, const char *name);

void files_free(struct files *files);

/* "buddy copy of file 1", or "file 1". */
struct role {
    char text[64];
};
struct role role_of(const struct listed_file *file);

/* "present", "lost" and so on. */
const char *state_of(const struct listed_file *file);

#endif
