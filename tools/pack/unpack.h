/* The parts of sionunpack: reading an archive, and making files of its entries. */
#ifndef PACK_UNPACK_H
#define PACK_UNPACK_H

#include "../common/input.h"
#include "layout.h"

struct entry {
    struct head head;
    char *path;
    const char *target; /* of a symbolic link */
    size_t parent;      /* the entry of its folder */
    int64_t offset;     /* of a file's contents, from the end of the index */
    bool is_wanted;
    const char *made_as; /* the path under which this file has been extracted, or NULL */
};

/* Once it is open, its entries are known to form a tree: entry 0 is the top, and every other has a
 * plain name of its own in an earlier folder. */
struct archive {
    struct input in;
    struct entry *entries;
    size_t count;
    int64_t contents; /* where the index ends */

    int64_t *starts; /* of each task's stream in the archive, and the end of the last */
    int task;        /* the current one, or -1 */
    int64_t position;
};

bool archive_open(struct archive *archive, char *path);
bool archive_close(struct archive *archive);

/* Gives only bytes that have passed their checksum. */
bool archive_read(struct archive *archive, int64_t offset, void *data, size_t size);

/* NULL if there is none. */
struct entry *archive_find(const struct archive *archive, const char *path);

/* The entry that describes the file: this one, unless it is a hard link. */
static inline struct entry *original_of(const struct archive *archive, struct entry *entry)
{
    return entry->head.kind == HARD_LINK ? &archive->entries[entry->head.original] : entry;
}

/* Makes the wanted entries, and the folders that lead to them, in `folder`. */
bool extract(struct archive *archive, const char *folder);

#endif
