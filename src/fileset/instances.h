/* Which of the files on disk are the container.
 *
 * A name proves nothing: the file under it may be left over from an earlier container, or belong to
 * one that has just replaced ours. What ties files together is the identity that they store. What
 * orders containers is their generation. */
#ifndef FILESET_INSTANCES_H
#define FILESET_INSTANCES_H

#include "fileset/names.h"
#include "os/part.h"

/* What a file says of itself, from a look at its header and at the start of its trailer. */
struct summary {
    struct stamp stamp; /* without a stored generation, it has the time of its last change */
    int32_t files, number;
    int32_t slots;
    uint32_t permissions;
    uint32_t prefix_sum; /* of the name that its writer gave, which files without a stamp share */
    bool exists;
    bool is_container; /* the rest is 0 if not */
    bool lost_stamp;   /* to damage, so it is not known whose file it is */
    bool is_open;      /* its writer is at work, or has died */
};

/* Fails only if the file cannot be examined; that it is absent or damaged is an answer. */
int summarize(const char *path, struct summary *summary);
int summarize_pending(const char *home, struct summary *summary);

static inline bool is_closed_with(const struct summary *summary, int64_t identity)
{
    return summary->is_container && !summary->is_open && summary->stamp.identity == identity;
}

/* Opens a closed file, loads its index and closes it again. The part can be reopened, and then
 * checks that it still is that file. */
int load_closed(struct part *part, const char *path, struct index *index, bool verify);
void unload_closed(struct part *part, struct index *index);

/* Loads file 0, or the later file that the program has named. */
int fileset_load_first(const struct fileset *set, struct location *location, struct part *part,
                       struct index *index, bool verify);

/* The path of the instance that has this identity: at home, pending after a commit that was cut
 * short, or beside a link's target. If there is none, the home. */
int fileset_find(const struct location *location, int64_t identity, char **path);

/* Lists the folder for the newest file of a container with parity, whatever its number. The summary
 * stays empty if there is none. */
int fileset_find_parity(const struct fileset *set, struct summary *newest);

/* Adds to the pending error, which is about a file that is missing or unsound, what the user can do
 * about it. Gives its code back. */
int fileset_advise(const struct fileset *set, int number, int err);

/* Removes what earlier containers of that name have left, beside the one with this summary. */
int fileset_remove_leftovers(const struct fileset *set, const struct summary *keep);

/* Removes all that any container of that name has, file 0 first. It refuses if a writer is at work,
 * or if the name is not a container's. */
int fileset_remove_all(const struct fileset *set);

/* Removes that name's staged files from the folder `stage`. */
int fileset_remove_staged(const struct fileset *set, const char *stage);

#endif
