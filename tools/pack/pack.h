/* The three steps of sionpack: the root walks the folders, all ranks survey the names that it has
 * found, and all store their share of the contents. */
#ifndef PACK_PACK_H
#define PACK_PACK_H

#include "ranks.h"
#include "tree.h"

/* What the survey has found under a name. Ranks exchange it as bytes. */
struct item {
    struct timespec modified, changed;
    int64_t size;
    uint32_t mode;
    bool has_other_names;
    bool has_contents; /* in the archive: it is the first name of a regular file */
};

struct pack {
    struct ranks ranks;
    struct tree tree;
    char *output;
    struct buffer paths; /* in the order of the entries, each with a NUL */
    size_t count;
    struct item *items;  /* for each path */
    struct buffer index; /* the header and the entries; only on the root */
};

static inline const char *next_path(const char *path)
{
    return path + strlen(path) + 1;
}

/* Fills in `paths` and `count`. */
bool walk(struct pack *pack);

/* These two are collective, and have the same result on all ranks. The first fills in the rest. */
bool survey(struct pack *pack);
bool store(struct pack *pack);

#endif
