/* Listing the files that a container has, or should have. */
#ifndef FILESET_LIST_H
#define FILESET_LIST_H

#include "fileset/instances.h"

struct listed_file {
    struct file_id id;
    const char *path; /* where it is, or belongs */
    const char *home;
    enum { PRESENT, MISSING, FOREIGN /* another container's, or not a container */ } state;
    bool pending;
    struct summary summary;
};

/* Visits the originals and then the redundancy files, as far as this process can see them. It goes
 * by file 0, or by a redundancy file if that is lost, and fails if it finds neither. */
int fileset_list(const struct fileset *set, int visit(const struct listed_file *, void *context),
                 void *context);

/* The two steps of that. The first fails with ENOENT if there is no container. It lists the folder
 * only if `thorough`, since that can be slow. The second goes by the summary of any file. */
int fileset_summarize(const struct fileset *set, bool thorough, struct summary *container);
int fileset_list_by(const struct fileset *set, const struct summary *container,
                    int visit(const struct listed_file *, void *context), void *context);

/* A damaged header can promise millions of files. A list should end once this is true. */
static inline bool is_mostly_lost(size_t listed, size_t lost)
{
    enum { MAX_SURPLUS = 1 << 16 };
    return 2 * lost > MAX_SURPLUS + listed;
}

#endif
