/* The container that a tool reads: its tables, its streams and which files belong to it. */
#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

#include <stdbool.h>
#include <sys/stat.h>

#include <sion.h>

struct input {
    const char *path;
    int sid;
    int ntasks;
    int nfiles;
    int blocks; /* the most chunks that any task has */
    sion_int32 fsblksize;
    bool keyval;
    bool is_part;      /* a later physical file, opened without the others */
    bool was_repaired; /* a repair has closed it, so its streams may lack their ends */
    bool is_unclosed;  /* its writer is at work or has died */

    /* The library's tables, by task. */
    sion_int64 *capacity, *global_rank, *chunks, *fills;

    const sion_file_info_t **infos; /* of the physical files that are open */
    struct inode *inodes;           /* of all the container's files, sorted */
    size_t ninodes;
};

/* Warns if the input is a part. */
bool input_open(struct input *in, char *path);

/* With `live`, a container that is not closed is opened too, with what its writer has flushed. */
bool input_open_live(struct input *in, char *path, bool live);

/* Its result counts: until then the data read is not known to be right. */
bool input_close(struct input *in);

/* Bytes of data in one chunk (0 if the task lacks it), in one stream, and in all streams. */
sion_int64 input_fill(const struct input *in, int task, int chunk);
sion_int64 input_length(const struct input *in, int task);
sion_int64 input_total(const struct input *in);

/* The number of arrays and lists, or -1. Of a part, ask records_find_arrays instead. */
int input_count_arrays(const struct input *in);

/* Goes to the start of a chunk. The task's stream becomes the current one. */
bool input_seek(const struct input *in, int task, int chunk);

/* The physical file that holds the current stream. */
const sion_file_info_t *input_current_file(const struct input *in);

/* The next bytes of the current task's stream. The tables promise them, so fewer is an error. */
bool input_read(const struct input *in, int task, void *data, size_t size);

/* Passes over them instead. */
bool input_skip(const struct input *in, int task, sion_int64 bytes);

/* Fails if the output `name`, which has this status, is one of the input's files. */
bool input_differs_from(const struct input *in, const char *name, const struct stat *status);

#endif
