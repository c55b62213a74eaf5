/* What the files of a container are called, and where they lie. doc/format.md has the rules.
 *
 * A file's *name* is what the program would call it. Its *home* is the path at which it belongs:
 * the name after the router, from the root folder on, and with a symbolic link followed. While it
 * waits to replace the file there, it has its home's path with PENDING after it. */
#ifndef FILESET_NAMES_H
#define FILESET_NAMES_H

#include "format/index.h"
#include "os/part.h"

#define PREVIOUS ".sion-old"          /* a second name for the file 0 that is being replaced */
#define REBUILT ".sion-rebuilt-"      /* a lost file that is being made again */
#define DRAIN_STATUS ".sion-receipts" /* how far the copy of a staged container has come */
#define STAGED ".sion-staged"

/* One file of a container: an original, or a part of layer `layer` of its redundancy. */
struct file_id {
    int32_t scheme, layer, number;
};

static inline struct file_id original(int number)
{
    return (struct file_id){NO_REDUNDANCY, 0, number};
}

/* Gives a name from malloc, as the generic interface's callback does. */
typedef char *file_namer(const char *name, int number);
typedef int file_router(const char *name, char *path);

/* A restart opens a checkpoint again if a member tried to read what lay on another node. This is
 * what the member has missed so far, and what the next open fetches. */
struct fetch_needs {
    struct buffer tasks; /* the streams, as int32_t */
    bool all_streams;
    bool all_boxes; /* where they lie; not their data */
};

/* What a series knows of a checkpoint's name. All is 0 for other containers. */
struct series_hints {
    /* For a writer. */
    /* NULL, or the heartbeat of the job's lease. Once that file is gone, another job has the run,
     * and this one creates and commits nothing. */
    const char *permit;
    bool replaces_links; /* a symbolic link is not followed, so what it leads to never changes */
    bool is_unused;      /* no file of an earlier container has the name, so none is sought */

    /* For a reader. */
    bool changes_nothing; /* lost files are rebuilt only as temporary files */
    bool trusts_data;     /* the open does not verify data, where the reads safely can */
    bool is_stale;        /* the files that this member sees under the name do not count */
    /* NULL, or asked before a rebuilt file gets its name; an error forbids that. */
    int (*check_may_mend)(const void *context);
    const void *context;
    struct fetch_needs
        *needs; /* not NULL if the open can be tried again, so that it fetches only those */
};

struct fileset {
    char *name;   /* as the program gave it */
    char *folder; /* the working one at that time, so that a later chdir changes nothing */
    file_namer *namer;
    file_router *router;
    struct series_hints hints;
};

/* `namer` and `router` may be NULL. */
int fileset_init(struct fileset *set, const char *name, file_namer *namer, file_router *router);
void fileset_free(struct fileset *set);

/* Whether the program names or places the files itself, and so knows best what else is there. */
static inline bool fileset_is_custom(const struct fileset *set)
{
    return set->namer || set->router;
}

/* A path of one of its files, relative if the program has named the container so. */
static inline const char *fileset_as_named(const struct fileset *set, const char *path)
{
    return *set->name == '/' && !fileset_is_custom(set) ? path : path_within(set->folder, path);
}

/* The name before the router. This and all other paths come from malloc. */
int fileset_name(const struct fileset *set, struct file_id id, char **name);

struct location {
    char *name, *home, *pending;
    char *other_home; /* beside the target, if the container's name is a link; else NULL */
};

/* A later file belongs beside the name. If it is only beside the target of that link, there. */
int fileset_locate(const struct fileset *set, struct file_id id, struct location *location);
void location_free(struct location *location);

/* Where a file waits to replace the one at `home`. */
int pending_path(const char *home, char **path);

/* Reads what follows the container's name in a file's. False if that is none of our suffixes. A
 * file that is being rebuilt counts as pending. */
bool parse_suffix(const char *suffix, struct file_id *id, bool *pending);

/* Where the suffix of a later file or of a redundancy file starts in a name, or NULL. */
const char *find_suffix(const char *name, struct file_id *id, bool *pending);

/* Whether the name is one that a file has only during a commit or a rebuild. */
bool is_temporary_name(const char *name);

/* Whether the program has named a redundancy file as if it were a container. */
bool fileset_is_redundancy(const struct fileset *set);

/* In words, such as "buddy copy". */
const char *scheme_noun(enum scheme scheme);

/* The name of one member's staged file in `stage`, and what all those names start with. */
int fileset_staged_name(const struct fileset *set, const char *stage, int file, int member,
                        char **path);
int fileset_staged_prefix(const struct fileset *set, const char *stage, char **prefix);

#endif
