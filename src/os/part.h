/* A part is one physical file, reached by position. With loan.h this is the only place where the
 * library touches files, so that tests can fail every such call in turn. */
#ifndef OS_PART_H
#define OS_PART_H

#include "format/index.h"

struct part {
    char *path; /* NULL until it has been opened */
    int fd;
    bool is_open, writable;
    bool created; /* by this open */
};

enum access { READ_ONLY, READ_WRITE, CREATE /* if absent; it does not truncate */ };

int part_open(struct part *part, const char *path, enum access access);

/* A container may have more files than a process has descriptors. A closed part keeps its path and
 * can be reopened; freeing ends it, and is for when the result of closing no longer matters. */
int part_close(struct part *part);
int part_reopen(struct part *part);
void part_free(struct part *part);

/* Opens the file of `part` once more, and fails if its name has come to mean another. */
int part_open_again(struct part *copy, const struct part *part);

/* All `size` bytes, or an error. */
int part_write(const struct part *part, const void *data, size_t size, int64_t at);
int part_read(const struct part *part, void *data, size_t size, int64_t at);

/* At least `needed` bytes, and up to `*size` if the file has them. */
int part_read_some(const struct part *part, void *data, size_t needed, size_t *size, int64_t at);

int part_size(const struct part *part, int64_t *size);
int part_block_size(const struct part *part, int32_t *size);
int part_truncate(const struct part *part, int64_t size);
int part_sync(const struct part *part);
int part_source(const struct part *part, struct source *source);

/* Names. Removing what is not there succeeds. */
bool path_exists(const char *path);
int path_remove(const char *path);

static inline const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A random number to tell a container from every other, and the time in nanoseconds. */
int new_identity(int64_t *identity, int64_t *created);

#endif
