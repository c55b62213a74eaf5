/* The wrappers that the linker's --wrap puts between the library and libc. */

/* Both spellings of each call are wrapped, so here the plain ones must have their plain types. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include "fault.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/types.h>
#include <unistd.h>

static atomic_int countdown, lock_error;
static atomic_bool disk_is_full, links_are_symbolic;
static atomic_int planned_error;
static const char *_Atomic victim;
static fault_observer *_Atomic observer;

void fault_arm(int nth, int error)
{
    planned_error = error;
    victim = NULL;
    countdown = nth;
}

const char *fault_disarm(void)
{
    countdown = 0;
    return victim;
}

void fault_observe(fault_observer *before)
{
    observer = before;
}

void fault_refuse_locks(int error)
{
    lock_error = error;
}

void fault_fill_disk(bool full)
{
    disk_is_full = full;
}

void fault_make_links_symbolic(bool symbolic)
{
    links_are_symbolic = symbolic;
}

static bool lacks_space(const char *name)
{
    bool stores = strstr(name, "write") || strstr(name, "mkdir") || strstr(name, "mkostemp");
    if (!disk_is_full || !stores || strstr(name, "eventfd"))
        return false;
    errno = ENOSPC;
    return true;
}

static bool lock_fails(const char *name, int request)
{
    if (!lock_error || !strstr(name, "fcntl") || request != F_OFD_SETLK)
        return false;
    errno = lock_error;
    return true;
}

static void announce(const char *name, int synced)
{
    fault_observer *before = observer;
    if (before)
        before(name, synced);
}

static bool is_due(const char *name)
{
    if (countdown <= 0 || atomic_fetch_sub(&countdown, 1) != 1)
        return false;
    victim = name;
    return true;
}

static bool fails(const char *name, int error)
{
    if (planned_error == FAULT_SHORT || !is_due(name))
        return false;
    errno = error;
    return true;
}

static bool call_fails(const char *name)
{
    announce(name, -1);
    return fails(name, planned_error) || lacks_space(name);
}

static size_t shortened(const char *name, size_t size)
{
    return planned_error == FAULT_SHORT && is_due(name) ? (size + 1) / 2 : size;
}

/* NOLINTBEGIN: the linker dictates the reserved names, and the macros take parameter lists. */
#define WRAPPER(type, name, parameters)                                                            \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

#define CALL(type, name, failure, parameters, arguments)                                           \
    WRAPPER(type, name, parameters)                                                                \
    {                                                                                              \
        return call_fails(#name) ? failure : __real_##name arguments;                              \
    }

#define ALLOCATION(name, parameters, arguments)                                                    \
    WRAPPER(void *, name, parameters)                                                              \
    {                                                                                              \
        return fails(#name, ENOMEM) ? NULL : __real_##name arguments;                              \
    }

#define SYNC(name)                                                                                 \
    WRAPPER(int, name, (int fd))                                                                   \
    {                                                                                              \
        announce(#name, fd);                                                                       \
        return fails(#name, planned_error) ? -1 : __real_##name(fd);                               \
    }

/* A close that fails has still released its descriptor. */
#define CLOSE(name, type)                                                                          \
    WRAPPER(int, name, (type file))                                                                \
    {                                                                                              \
        int result = __real_##name(file);                                                          \
        return call_fails(#name) ? -1 : result;                                                    \
    }

#define TRANSFER(name, buffer, offset)                                                             \
    WRAPPER(ssize_t, name, (int fd, buffer data, size_t size, offset at))                          \
    {                                                                                              \
        return call_fails(#name) ? -1 : __real_##name(fd, data, shortened(#name, size), at);       \
    }

/* A FILE remembers a failure, for ferror. */
#define STDIO_TRANSFER(name, buffer)                                                               \
    WRAPPER(size_t, name, (buffer data, size_t size, size_t count, FILE * fp))                     \
    {                                                                                              \
        if (!call_fails(#name))                                                                    \
            return __real_##name(data, size, count, fp);                                           \
        fp->_flags |= _IO_ERR_SEEN;                                                                \
        return 0;                                                                                  \
    }

/* Like libc itself, this passes on a third argument whether or not the caller gave one. */
#define VARIADIC(name, first, second, third)                                                       \
    WRAPPER(int, name, (first file, second request, ...))                                          \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, request);                                                                   \
        third argument = va_arg(rest, third);                                                      \
        va_end(rest);                                                                              \
        bool failed = call_fails(#name) || lock_fails(#name, (int)request);                        \
        return failed ? -1 : __real_##name(file, request, argument);                               \
    }

#define CALLS_WITH_OFFSETS(bits, offset)                                                           \
    VARIADIC(open##bits, const char *, int, mode_t)                                                \
    VARIADIC(fcntl##bits, int, int, void *)                                                        \
    TRANSFER(pread##bits, void *, offset)                                                          \
    TRANSFER(pwrite##bits, const void *, offset)                                                   \
    CALL(offset, lseek##bits, -1, (int fd, offset to, int whence), (fd, to, whence))               \
    CALL(int, fseeko##bits, -1, (FILE * fp, offset to, int whence), (fp, to, whence))              \
    CALL(offset, ftello##bits, -1, (FILE * fp), (fp))                                              \
    CALL(int, ftruncate##bits, -1, (int fd, offset size), (fd, size))                              \
    CALL(int, fstat##bits, -1, (int fd, void *status), (fd, status))                               \
    CALL(int, mkostemp##bits, -1, (char *path, int flags), (path, flags))                          \
    CALL(int, scandir##bits, -1, (const char *path, void *list, void *filter, void *order),        \
         (path, list, filter, order))                                                              \
    CALL(int, stat##bits, -1, (const char *path, void *status), (path, status))                    \
    CALL(int, lstat##bits, -1, (const char *path, void *status), (path, status))                   \
    CALL(int, fstatfs##bits, -1, (int fd, void *status), (fd, status))                             \
    CALL(int, fallocate##bits, -1, (int fd, int mode, offset at, offset size),                     \
         (fd, mode, at, size))                                                                     \
    CALL(void *, mmap##bits, MAP_FAILED,                                                           \
         (void *at, size_t size, int use, int flags, int fd, offset from),                         \
         (at, size, use, flags, fd, from))                                                         \
    CALL(int, posix_fadvise##bits, errno, (int fd, offset at, offset size, int advice),            \
         (fd, at, size, advice))

CALLS_WITH_OFFSETS(, off_t)
CALLS_WITH_OFFSETS(64, long long)
VARIADIC(ioctl, int, unsigned long, void *)
CALL(ssize_t, write, -1, (int fd, const void *data, size_t size), (fd, data, size))
CALL(int, dup, -1, (int fd), (fd))
CALL(int, dup3, -1, (int fd, int to, int flags), (fd, to, flags))
SYNC(fsync)
SYNC(fdatasync)
CALL(int, syncfs, -1, (int fd), (fd))
CALL(int, madvise, -1, (void *at, size_t size, int advice), (at, size, advice))
CALL(int, mincore, -1, (void *at, size_t size, unsigned char *pages), (at, size, pages))
CALL(int, munmap, -1, (void *at, size_t size), (at, size))
CALL(int, sync_file_range, -1, (int fd, long long at, long long size, unsigned flags),
     (fd, at, size, flags))
CALL(char *, getcwd, NULL, (char *path, size_t size), (path, size))
CALL(int, rename, -1, (const char *from, const char *to), (from, to))
CALL(int, unlink, -1, (const char *path), (path))
CALL(int, mkdir, -1, (const char *path, mode_t mode), (path, mode))
CALL(int, rmdir, -1, (const char *path), (path))
CALL(int, linkat, -1, (int from_fd, const char *from, int to_fd, const char *to, int flags),
     (from_fd, from, to_fd, to, flags))
CALL(ssize_t, readlink, -1, (const char *path, char *target, size_t size), (path, target, size))
CALL(char *, realpath, NULL, (const char *path, char *real), (path, real))
CALL(int, statx, -1, (int fd, const char *path, int flags, unsigned mask, void *status),
     (fd, path, flags, mask, status))
CALL(int, chmod, -1, (const char *path, mode_t mode), (path, mode))
CALL(int, fchmod, -1, (int fd, mode_t mode), (fd, mode))
CALL(int, fchown, -1, (int fd, uid_t user, gid_t group), (fd, user, group))
CALL(int, futimens, -1, (int fd, const void *times), (fd, times))
CALL(ssize_t, listxattr, -1, (const char *path, char *names, size_t size), (path, names, size))
CALL(ssize_t, getxattr, -1, (const char *path, const char *name, void *value, size_t size),
     (path, name, value, size))
CALL(int, fsetxattr, -1, (int fd, const char *name, const void *value, size_t size, int flags),
     (fd, name, value, size, flags))
CALL(int, fremovexattr, -1, (int fd, const char *name), (fd, name))
CALL(int, faccessat, -1, (int fd, const char *path, int mode, int flags), (fd, path, mode, flags))
CALL(int, eventfd, -1, (unsigned count, int flags), (count, flags))
CALL(int, eventfd_read, -1, (int fd, uint64_t *count), (fd, count))
CALL(int, eventfd_write, -1, (int fd, uint64_t count), (fd, count))
CALL(int, ppoll, -1, (void *fds, unsigned long count, const void *time, const void *mask),
     (fds, count, time, mask))
CALL(int, gethostname, -1, (char *name, size_t size), (name, size))
CALL(int, kill, -1, (pid_t process, int number), (process, number))
CALL(int, sigaction, -1, (int number, const void *action, void *before), (number, action, before))
CALL(int, pthread_create, errno, (void *thread, const void *how, void *run(void *), void *argument),
     (thread, how, run, argument))
CALL(int, pthread_setschedparam, errno, (pthread_t thread, int policy, const void *priority),
     (thread, policy, priority))
STDIO_TRANSFER(fread, void *)
STDIO_TRANSFER(fwrite_unlocked, const void *)
CALL(FILE *, fdopen, NULL, (int fd, const char *mode), (fd, mode))
CALL(int, fflush, EOF, (FILE * fp), (fp))
CALL(int, setvbuf, EOF, (FILE * fp, char *buffer, int mode, size_t size), (fp, buffer, mode, size))
CALL(int, getentropy, -1, (void *data, size_t size), (data, size))
CALL(int, vasprintf, -1, (char **text, const char *format, va_list values), (text, format, values))
CLOSE(close, int)
CLOSE(fclose, FILE *)
ALLOCATION(malloc, (size_t size), (size))
ALLOCATION(calloc, (size_t count, size_t size), (count, size))
ALLOCATION(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
ALLOCATION(realloc, (void *old, size_t size), (old, size))
ALLOCATION(strdup, (const char *text), (text))
WRAPPER(int, link, (const char *from, const char *to))
{
    if (call_fails("link"))
        return -1;
    if (!links_are_symbolic)
        return __real_link(from, to);
    char target[PATH_MAX];
    return __real_realpath(from, target) ? symlink(target, to) : -1;
}

/* NOLINTEND */
