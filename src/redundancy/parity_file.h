/* A parity file is a physical file with three streams: its group, the index of another file of that
 * group, and one cell of parity. doc/format.md has the bytes. */
#ifndef REDUNDANCY_PARITY_FILE_H
#define REDUNDANCY_PARITY_FILE_H

#include "redundancy/groups.h"
#include "redundancy/redundancy.h"

enum { GROUP_STREAM, INDEX_STREAM, PARITY_STREAM, PARITY_FILE_STREAMS };

/* The first stream ends with the layer, since a name proves nothing. */
enum { LAYER_BYTES = sizeof(int32_t) };

/* Parity covers only data. Layer j beside position p keeps the index of position p - j - 1. */
static inline int index_keeper(const struct parity_group *group, int position, int layer)
{
    return (position + layer + 1) % group->size;
}

/* Appends an original's header and all from its tables on, as the file has them. */
int saved_index_put(struct buffer *buffer, struct owned_file *original);

/* Decodes those into the index of a file that has its id. */
int saved_index_take(struct reader saved, struct owned_file *original);

/* Creates the file, with its first two streams and room for the parity. */
int parity_file_begin(struct inventory *inventory, struct owned_file *file,
                      const struct parity_group *group, struct reader saved_index);

/* Appends one of the first two streams of a file that has been verified. */
int parity_file_read(struct owned_file *file, int stream, struct buffer *bytes);

#endif
