/* A part is one physical file, read and written at explicit offsets. This folder is the only place
 * where the library touches files, so that tests can fail every such call in turn. */
#ifndef OS_PART_H
#define OS_PART_H

#include "format/index.h"
#include "os/path.h"
#include "os/striping.h"

struct part {
    char *path; /* NULL until it has been opened */
    int fd;
    bool is_open, writable;
    bool created; /* by this open */
    bool temporary;
    bool is_special; /* a device, say, which keeps no identity */
    unsigned quirks, permissions;
    int forks_seen;  /* at the open */
    int64_t changed; /* when it was last written before the open, in nanoseconds since 1970 */

    bool expects; /* every open checks the identity */
    int64_t identity;

    bool shares_pages; /* other nodes write to the same pages; set this before the open */
};

/* How the name of a file ends that is to be renamed to the name without this. */
#define PENDING ".sion-new"

enum access { READ_ONLY, READ_WRITE };

/* A process may run with its standard error closed, and messages must not land in a file that has
 * taken over the number. Both give a descriptor above those three, or -1 and errno. The second
 * takes over `fd`, and passes -1 on. */
int duplicate_descriptor(int fd);
int avoid_standard_descriptors(int fd);

int part_open(struct part *part, const char *path, enum access access);

/* A new file. `flags` are added to those of the system's open. */
int part_create(struct part *part, const char *path, int flags, unsigned permissions);

/* The same with a striping, which may be NULL. */
int part_create_striped(struct part *part, const char *path, const struct striping *striping,
                        unsigned permissions);

/* Creates the file if it is absent, and does not truncate it if it is there. */
int part_open_or_create(struct part *part, const char *path, const struct striping *striping);

/* Prepares a part, closed, that part_reopen will open. */
int part_prepare(struct part *part, const char *path, enum access access);

/* A name can come to mean another file at any time. From now on, each reopening checks that the
 * file has this identity, and fails with ESTALE if not. part_check does that for an open part.
 * A reader of a pending file follows it to its final name. */
void part_expect(struct part *part, int64_t identity);
int part_check(const struct part *part);

/* Sets shares_pages on a part that may be open, and closes it if that takes a new open. */
int part_set_sharing(struct part *part, bool shares_pages);
bool is_page_aligned(int64_t offset);

/* Whether the open file has no name any more. */
bool part_is_unlinked(const struct part *part);

/* Whether the open file has lost its name to another. */
bool part_was_replaced(const struct part *part);

/* A container may have more files than a process has descriptors. A closed part keeps its path and
 * can be reopened; freeing ends it, and is for when the result of closing no longer matters. */
int part_close(struct part *part);
int part_reopen(struct part *part);
void part_free(struct part *part);

/* Closes a part after work that gave `err`, unless it is temporary and could not be reopened. */
static inline int part_rest(struct part *part, int err)
{
    return part->temporary ? err : first_error(err, part_close(part));
}

/* Closes and frees, after work that gave `err`. Returns the first error. */
int part_close_and_free(struct part *part, int err);

/* Opens the file of `part` once more, and fails if its name has come to mean another. */
int part_open_again(struct part *copy, const struct part *part);

/* Whether `fd` is open, and on this file. */
bool part_is_behind(const struct part *part, int fd);

/* Puts a new file without a name, in the directory of `beside`, in the place of a part that is
 * being read. It can be written, and it is gone once closed. */
int part_make_temporary(struct part *part, const char *beside);

/* All `size` bytes, or an error. */
int part_write(const struct part *part, const void *data, size_t size, int64_t at);
int part_read(const struct part *part, void *data, size_t size, int64_t at);

/* At least `needed` bytes, and up to `*size` if the file has them. */
int part_read_some(const struct part *part, void *data, size_t needed, size_t *size, int64_t at);

/* Two hints, which change no result: these bytes are about to be written; those are finished, and
 * will be synced. If one fails, the write or the sync will say so. */
void part_reserve(struct part *part, int64_t at, int64_t size);
void part_start_writeback(const struct part *part, int64_t at, int64_t size);

int part_size(const struct part *part, int64_t *size);
int part_block_size(const struct part *part, int32_t *size);
/* An offset that the file system can hold, within a factor of two of the largest. */
int64_t part_largest_offset(const struct part *part);
int part_empty(const struct part *part);
int part_truncate(const struct part *part, int64_t size);
int part_sync(const struct part *part);

/* Lets other nodes see what has been written, where a client would keep it to itself for a while.
 */
int part_publish(const struct part *part);

/* What was written before this is in the file before anything that is written after it: for readers
 * on any node, after the loss of this one, and with `durable` after a loss of power. */
int part_barrier(const struct part *part, bool durable);

int part_source(const struct part *part, struct source *source);

#endif
