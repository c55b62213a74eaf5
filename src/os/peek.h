/* Looking into a FILE, to learn without a system call where it stands. These fields are part of
 * glibc's ABI: getc_unlocked is a macro over them. They are only ever read. Every change to a FILE
 * goes through stdio, so that it behaves like any other under fork, fflush(NULL) and threads. */
#ifndef OS_PEEK_H
#define OS_PEEK_H

#include <stdio.h>

#include "base/base.h"

/* Bytes that wait to be written. */
static inline int64_t peek_pending(const FILE *file)
{
    return file->_IO_write_ptr - file->_IO_write_base;
}

/* Bytes that were read ahead. */
static inline int64_t peek_unread(const FILE *file)
{
    return file->_IO_read_end - file->_IO_read_ptr;
}

/* After ungetc of another character, the read pointers describe a buffer of its own. */
static inline bool peek_has_pushed_back(const FILE *file)
{
    return file->_IO_save_base != NULL;
}

static inline bool peek_is_buffering(const FILE *file)
{
    return peek_pending(file) || peek_unread(file) || peek_has_pushed_back(file);
}

/* Where the FILE believes its descriptor to be. It learns that in fseek and forgets it in fflush;
 * then this is negative. */
static inline int64_t peek_offset(const FILE *file)
{
    return file->_offset;
}

/* The position of a FILE that only writes or only reads, or -1 if it takes a system call to be
 * sure. With nothing buffered the program may have used the descriptor, which leaves no trace. */
static inline int64_t peek_position(const FILE *file, bool writing)
{
    int64_t buffered = writing                      ? peek_pending(file)
                       : peek_has_pushed_back(file) ? 0
                                                    : -peek_unread(file);
    return buffered && peek_offset(file) >= 0 ? peek_offset(file) + buffered : -1;
}

#endif
