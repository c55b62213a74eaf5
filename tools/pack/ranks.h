/* The processes that pack together: the ranks of an MPI job, or one alone. Every function here is
 * collective, and rank 0 is the root. */
#ifndef PACK_RANKS_H
#define PACK_RANKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ranks {
    int rank, count;

    /* Whether all ranks say true. */
    bool (*agree)(bool ok);

    /* Gives the root's bytes to all. */
    void (*broadcast)(void *data, size_t size);

    /* Gives the root the bytes of all, where each is zero on all ranks but one. */
    void (*merge)(void *data, size_t size);

    /* A container of one file, with a stream of one chunk for each rank. */
    int (*open)(char *path, const char *mode, int64_t chunk_size);
    int (*close)(int sid);

    void (*leave)(void);
};

extern const struct ranks alone;

/* The job in which a launcher has started this process, or else `alone`. */
struct ranks ranks_join(void);

#endif
