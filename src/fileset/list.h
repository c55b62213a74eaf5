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

#endif
