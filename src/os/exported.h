/* A physical file as it is exported to the program for its own I/O: a FILE, or a descriptor.
 *
 * The library reaches the file by position and never needs the file offset, so the offset is how
 * the two sides talk. On entry to a call the library notices where the program left it, and before
 * returning it leaves it at the cursor.
 *
 * The program gets a duplicate of the library's descriptor. The two share their offset, so the
 * library still finds it after the program has closed its side. */
#ifndef OS_EXPORTED_H
#define OS_EXPORTED_H

#include "os/part.h"
#include "os/peek.h"

struct exported {
    FILE *file;       /* the one in use, or NULL */
    int64_t position; /* as last noticed or left */
    bool active;
    int fd; /* of an active export without a FILE */

    FILE *own; /* the library's FILE; `file` differs if the program has set a second */
    char *own_buffer;
    size_t buffer_size;
    int second_fd; /* a duplicate of the second FILE's descriptor */

    int64_t left_offset; /* what peek_offset gave when the last call returned */
    bool was_used;       /* the program has moved, flushed or closed it, so it may have written */
    bool hopped;         /* the last move was over a small read */

    /* In the list of the process's exported FILEs, if `part` is set. */
    const struct part *part;
    struct exported *previous, *next;
};

int export_file(struct exported *exported, const struct part *part);
int export_descriptor(struct exported *exported, const struct part *part);

/* Makes `file` the FILE in use; NULL goes back to the library's own. */
int exported_switch(struct exported *exported, const struct part *part, FILE *file);

/* The part's descriptor has been made to lead to another file. Makes the program's do the same. */
int exported_follow(struct exported *exported, const struct part *part);

/* Gives an unused FILE a buffer of at least `size` bytes. */
int exported_enlarge_buffer(struct exported *exported, const struct part *part, size_t size);

/* Sets exported->position to where the program has left it. */
int exported_notice(struct exported *exported, const struct part *part);

/* `has_read` says that the library has just read up to there, and may go on. */
int exported_leave(struct exported *exported, const struct part *part, int64_t position,
                   bool has_read);

/* Writes through the FILE, in order with the program's own bytes. */
int exported_write(struct exported *exported, const struct part *part, const void *data,
                   size_t size, int64_t at);
int exported_flush(struct exported *exported, const struct part *part);

/* How many bytes the two calls below can transfer, if the program leaves the FILE alone. */
int64_t exported_fast_bytes(const struct exported *exported, bool writing);

/* Whether the FILE is sure to stand where the library left it. The caller holds its lock. */
static inline bool exported_is_unmoved(const struct exported *exported, bool writing)
{
    return peek_position(exported->file, writing) == exported->position;
}

/* A small transfer through the FILE. After false, the caller takes the slow path, which finds and
 * reports any error. */
static inline bool exported_try_write(struct exported *exported, const void *data, size_t size)
{
    flockfile(exported->file);
    bool done = exported_is_unmoved(exported, true) &&
                fwrite_unlocked(data, 1, size, exported->file) == size;
    funlockfile(exported->file);
    exported->position += done ? (int64_t)size : 0;
    return done;
}

static inline bool exported_try_read(struct exported *exported, void *data, size_t size)
{
    flockfile(exported->file);
    bool done = exported_is_unmoved(exported, false) &&
                peek_unread(exported->file) >= (int64_t)size &&
                fread_unlocked(data, 1, size, exported->file) == size;
    funlockfile(exported->file);
    exported->position += done ? (int64_t)size : 0;
    return done;
}

/* Whether the program has closed the FILE in use and not said so yet. */
bool exported_is_gone(const struct exported *exported);

/* The program has closed the FILE in use, or the descriptor. Sets exported->position. */
int exported_was_closed(struct exported *exported, const struct part *part);

int exported_end(struct exported *exported, const struct part *part);

/* The same, where the result no longer matters. */
void exported_free(struct exported *exported);

#endif
