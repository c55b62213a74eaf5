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
    uint32_t prefix_sum; /* a checksum of the name that its writer gave; 0 if that is not known */
    bool exists;
    bool is_container; /* the rest is 0 if not */
    bool lost_stamp;   /* to damage, so it is not known whose file it is */
    bool is_open;      /* its writer is at work, or has died */
    bool is_appending; /* the same, and that writer has opened it to append */
    bool is_cut;       /* it ends before its trailer does */
};

/* That of a file whose header has been read already. */
struct summary summary_of(const struct header *header, int64_t identity, bool is_open);

/* Whether a file is the one with this id of the container that `container` sums up. */
bool belongs(const struct summary *file, struct file_id id, const struct summary *container);

/* Fails only if the file cannot be examined; that it is absent or damaged is an answer. */
int summarize(const char *path, struct summary *summary);
int summarize_pending(const char *home, struct summary *summary);

/* No checksum covers a summary, so its number of files may be damaged. A number above MOST_UNPROVEN
 * is believed only once check_index has verified the closed file's index. */
enum { MOST_UNPROVEN = 64 };
int check_index(const char *path);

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

/* For a caller that has found file 0 missing. When an NFS client renames a file over one that it
 * has open, the name is missing for a moment. If a commit is under way, this waits up to a second.
 * Returns whether the name is back. */
bool name_comes_back(const char *home);

#endif
