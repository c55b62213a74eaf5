/* Looking into a FILE, to learn without a system call what the program has done to it.
 *
 * Many programs ask for the FILE and never use it, and should not pay for it. glibc's FILE is part
 * of its ABI (getc_unlocked and feof_unlocked are macros over it), which allows three shortcuts:
 *
 * - Bytes can be added to, or skipped in, the stream's buffer in place.
 * - An unchanged buffer pointer and file offset mean an unchanged position.
 * - Every fseek clears the end-of-file flag, which a writer has no other use for, and every fflush
 *   forgets the offset. With both set, a stream that still has them was only appended to.
 *
 * With another C library the answers are the cautious ones: slower, and as correct. */
#ifndef OS_PEEK_H
#define OS_PEEK_H

#include <stdio.h>

#include "base/base.h"

/* The state in which the library left a stream. */
struct mark {
    const char *next; /* NULL: nothing is known */
    int64_t offset;
    const char *end; /* of a reader's buffer */
};

#ifdef __GLIBC__

static inline bool peek_only_appended(const FILE *file)
{
    return (file->_flags & _IO_EOF_SEEN) && file->_offset >= 0;
}

static inline bool peek_has_sought(const FILE *file)
{
    return !(file->_flags & _IO_EOF_SEEN);
}

static inline bool peek_is_buffering(const FILE *file, bool writing)
{
    return writing ? file->_IO_write_ptr > file->_IO_write_base
                   : file->_IO_read_ptr < file->_IO_read_end;
}

/* A writer with nothing buffered stands where its descriptor does, so neither needs its lock. */
static inline bool peek_is_drained(const FILE *file)
{
    return file->_IO_write_ptr == file->_IO_write_base &&
           file->_IO_read_ptr == file->_IO_read_end && file->_IO_read_end == file->_IO_write_base;
}

static inline bool peek_has_room(const FILE *file, size_t size)
{
    return file->_IO_write_end - file->_IO_write_ptr >= (ptrdiff_t)size;
}

/* Takes the bytes that a writer has buffered. They last until the next write. */
static inline size_t peek_take(FILE *file, const char **bytes)
{
    size_t size = file->_IO_write_ptr - file->_IO_write_base;
    *bytes = file->_IO_write_ptr = file->_IO_write_base;
    return size;
}

#define PEEK_CAN_TAKE true

/* The C library caches the descriptor's offset. It is told, or made to ask again. */
static inline void peek_set_offset(FILE *file, int64_t offset)
{
    file->_offset = offset;
}

static inline bool peek_knows_offset(const FILE *file)
{
    return file->_offset >= 0;
}

/* With nothing buffered the program may use the descriptor, which leaves no trace here. */
static inline struct mark peek_mark(FILE *file, bool writing)
{
    if (writing)
        file->_flags |= _IO_EOF_SEEN;
    if (!peek_is_buffering(file, writing) || file->_offset < 0)
        return (struct mark){0};
    return (struct mark){writing ? file->_IO_write_ptr : file->_IO_read_ptr, file->_offset,
                         file->_IO_read_end};
}

static inline bool peek_is_at(const FILE *file, const struct mark *mark, bool writing)
{
    return mark->next && mark->next == (writing ? file->_IO_write_ptr : file->_IO_read_ptr) &&
           mark->offset == file->_offset &&
           (writing ? (file->_flags & (_IO_EOF_SEEN | _IO_ERR_SEEN)) == _IO_EOF_SEEN
                    : mark->end == file->_IO_read_end);
}

static inline bool peek_write(FILE *file, struct mark *mark, const void *data, size_t size)
{
    char *next = file->_IO_write_ptr;
    if (!peek_is_at(file, mark, true) || file->_IO_write_end - next < (ptrdiff_t)size)
        return false;
    mark->next = file->_IO_write_ptr = next + size;
    memcpy(next, data, size);
    return true;
}

static inline bool peek_skip(FILE *file, struct mark *mark, size_t size)
{
    if (!peek_is_at(file, mark, false) ||
        file->_IO_read_end - file->_IO_read_ptr <= (ptrdiff_t)size)
        return false;
    mark->next = file->_IO_read_ptr += size;
    return true;
}

#else

#define peek_only_appended(file) false
#define peek_is_buffering(file, writing) false
#define peek_is_drained(file) false
#define peek_has_room(file, size) true
#define peek_take(file, bytes) (*(bytes) = NULL, (size_t)0)
#define PEEK_CAN_TAKE false
#define peek_has_sought(file) true
#define peek_set_offset(file, offset) ((void)(offset))
#define peek_knows_offset(file) true
#define peek_mark(file, writing) ((struct mark){0})
#define peek_is_at(file, mark, writing) false
#define peek_write(file, mark, data, size) false
#define peek_skip(file, mark, size) false

#endif

#endif
