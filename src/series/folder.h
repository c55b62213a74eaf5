/* A folder of checkpoints: what it holds, and removing from it.
 *
 * If the folder lies on the nodes' own disks, its name means a different one on each. So the first
 * member that sees each folder lists it, and all members learn what the lists add up to. A shared
 * folder is listed by the root alone. */
#ifndef SERIES_FOLDER_H
#define SERIES_FOLDER_H

#include "fileset/instances.h"
#include "team/team.h"

/* What is known of the files that are named after one step. */
struct checkpoint {
    int64_t step, generation, identity;
    int32_t files, originals; /* those that it should have, and those that were seen */
    bool exists;              /* else there are only files that were never committed */
    bool is_closed, is_protected;
    bool is_local;      /* it is in a series' local folder */
    bool must_stay;     /* the file with its name cannot be read, or was never a container */
    bool has_leftovers; /* pending files, or others that only a writer needs */
    bool is_staged;     /* a repair may yet complete it from a stage */
    bool has_lock;      /* the file was seen that its writer would hold locked */
    bool may_be_live;   /* its writer is at work, or nobody can tell */
    enum { KEEP, REMOVE_LEFTOVERS, REMOVE } fate;
};

struct folder {
    char *name, *path; /* as the program gave it, and from the root folder on */
    bool lists;        /* this member does */
    bool is_shared;    /* by all members */
    bool is_local;

    struct checkpoint *checkpoints; /* by step; the same on all members */
    size_t count;
    struct listed_name *names; /* at a member that lists */
    size_t nnames, names_room;
};

/* All are collective, and have one outcome. The first makes the folder if it is missing. */
int folder_open(struct folder *folder, struct team *team, int err, const char *working_folder,
                const char *name);

/* Not collective: for a folder that is known to be shared, however it looks from the members. */
static inline void folder_share(struct folder *folder, const struct team *team)
{
    folder->lists = team->rank == ROOT;
    folder->is_shared = true;
}

int folder_list(struct folder *folder, struct team *team, int err);

/* Carries out the fates that have been set since the list was made. It goes on after an error. */
int folder_remove(struct folder *folder, struct team *team);

/* Not collective: appends the paths of the originals that this member has listed. */
void folder_originals(const struct folder *folder, int64_t step, struct buffer *paths);

/* Not collective. NULL if the step is not in the list. */
const struct checkpoint *folder_find(const struct folder *folder, int64_t step);

void folder_free(struct folder *folder);
int checkpoints_by_step(const void *left, const void *right);

/* The name of a checkpoint's container, in the folder with this name or path. */
int checkpoint_name(const char *folder, int64_t step, char **name);

#endif
