/* What MPI-IO and HDF5 have in common: the shares of a file's tasks lie back to back. */
#ifndef PARTEST_SHARED_FILE_H
#define PARTEST_SHARED_FILE_H

#include "task.h"

struct shared_file {
    int64_t position; /* of the task's next byte */
    int64_t size;
    MPI_Info hints; /* for the caller to free */
};

/* Collective over the file's tasks, and succeeds on all or none. For writing, it leaves an empty
 * file. MPI_File_open may hang if only some ranks can reach the file, so that is found out here. */
bool shared_file_prepare(struct shared_file *file, const struct task *task);

/* True if the result of an MPI-IO call is success; otherwise the task fails with its cause. */
bool shared_file_check(const struct task *task, const char *action, int code);

#endif
