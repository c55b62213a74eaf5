/* How a folder is stored. A container's streams, one after the other, form the *archive*: a header,
 * an entry for each name, and the contents of the files. sionpack(1) describes the bytes. */
#ifndef PACK_LAYOUT_H
#define PACK_LAYOUT_H

#include <stdint.h>
#include <time.h>

#include "base/buffer.h"

enum { LAYOUT_VERSION = 1, HEADER_SIZE = 20, HEAD_SIZE = 25, MAX_PATH_LENGTH = UINT16_MAX };

enum kind { FOLDER = 'd', REGULAR = 'f', SYMBOLIC_LINK = 'l', HARD_LINK = 'h' };

struct archive_header {
    uint32_t version;
    uint64_t entries;
};

/* The fixed part of an entry. The path follows it, and then a symbolic link's target. */
struct head {
    enum kind kind;
    unsigned mode;
    struct timespec modified;
    union {
        int64_t size;     /* of a file's contents, or of a symbolic link's target */
        int64_t original; /* the number of the earlier entry that a hard link is a name for */
    };
    size_t path_length;
};

void put_archive_header(struct buffer *to, uint64_t entries);
void put_head(struct buffer *to, const struct head *head);

/* False if these bytes do not start an archive. */
bool decode_archive_header(const unsigned char bytes[HEADER_SIZE], struct archive_header *header);
struct head decode_head(const unsigned char bytes[HEAD_SIZE]);

/* The order of entries: by bytes, but with all that a folder holds right after the folder. */
int compare_paths(const char *left, const char *right);

#endif
