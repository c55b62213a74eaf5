/* What can be told of a container from its metadata alone. */
#ifndef MANAGE_DESCRIBE_H
#define MANAGE_DESCRIBE_H

#include "base/base.h"

/* Of those that apply, a container has the last. */
enum container_state { IS_CLOSED, IS_REPAIRED, IS_DAMAGED, IS_UNCLOSED, LACKS_FILES, IS_PENDING };

struct container_facts {
    bool exists;
    enum container_state state;
    int64_t size, allocated; /* of all files that are there, redundancy included */
    int64_t tasks, files;    /* the second without redundancy; -1 if it is not known */
    int64_t missing;         /* how many files of any kind are not there */
    int scheme, layers;
    int64_t step; /* -1 unless it has the name of a series' checkpoint */

    /* In seconds since 1970: its time of creation if a sound stamp tells it, and else the last
     * change of any of its files. */
    int64_t written;
    bool is_stamped;
};

/* The container to which the file at `path` belongs has a name that `path` starts with. This gives
 * the length of that name, or 0 for any other file. It opens only regular files. */
int find_owner(const char *path, size_t *length);

/* The same, but it gives 0 if that name has another container now. */
int find_present_owner(const char *path, size_t *length);

/* `witness` is a file of which find_owner has given this name. With one the folder is not listed;
 * it may be NULL. */
int describe(const char *name, const char *witness, struct container_facts *facts);

#endif
