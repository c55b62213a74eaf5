/* The files that a container has, or should have, as they were at one moment. Each is known by its
 * inode, so a file that takes one of the names later is not mistaken for it. */
#ifndef FILESET_LIST_H
#define FILESET_LIST_H

#include "fileset/instances.h"
#include "os/inode.h"

struct listed_file {
    struct file_id id;
    char *path, *home; /* where it is, and where it belongs */
    bool is_pending;   /* it waits for its rename */
    bool is_present;   /* else what follows is about a foreign file, or none */
    struct summary summary;
    struct inode_facts inode;
};

struct listing {
    struct summary container;
    struct listed_file *files; /* the originals by number, then the redundancy files */
    size_t count, room, lost;
};

/* Lists what this process can see. It goes by file 0, or by another file if that is lost, for which
 * it reads the folder only if `thorough`. The listing is empty if there is no container. It must be
 * freed, even after an error. */
int listing_find(struct listing *listing, const struct fileset *set, bool thorough);

/* The same, going by the summary of any of the files. */
int listing_find_by(struct listing *listing, const struct fileset *set,
                    const struct summary *container);

/* The same for the files under pending names, committed or not. */
int listing_find_pending(struct listing *listing, const struct fileset *set);

/* Renames the files that a commit has left pending, and adds their number to *renamed. One stays
 * pending if its home has something else than a file of an earlier container. */
int listing_finish_commit(struct listing *listing, bool only_counts, int *renamed);

void listing_free(struct listing *listing);

/* The file with this id, or NULL if the container should have none. */
const struct listed_file *listed_with(const struct listing *listing, struct file_id id);

/* The first step of listing_find. It fails with ENOENT if there is no container. */
int fileset_summarize(const struct fileset *set, bool thorough, struct summary *container);

/* Reads the folder for the newest file of a container with parity, whatever its number. The summary
 * stays empty if there is none. */
int fileset_find_parity(const struct fileset *set, struct summary *newest);

/* Adds to the pending error, which is about a file that is missing or unsound, what the user can do
 * about it. Gives its code back. */
int fileset_advise(const struct fileset *set, int number, int err);

/* Whether the summary is that of a later file or redundancy file, and fits this place. */
static inline bool is_later_file(const struct summary *summary, struct file_id id)
{
    return summary->is_container && summary->files > 1 && summary->number == id.number;
}

#endif
