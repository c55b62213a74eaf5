/* Gives the folder $LUSTRE_MOUNT, named without links, Lustre's interface for layouts, when it is
 * preloaded. The data itself is stored as ever.
 *
 * A file gets its layout once: from the ioctl, from setting the attribute lustre.lov, or else from
 * the first open for writing that lacks O_LOV_DELAY_CREATE, which gives it that of its folder, or
 * one stripe of 1 MiB. Until then it cannot be written. With $LUSTRE_REFUSES, the ioctl and the
 * attribute are refused. That ioctl on another file system aborts the program.
 *
 * Layouts are kept in a user attribute, so that all processes see them and a rename moves them. */
#undef _FORTIFY_SOURCE /* which would define some of these functions in the headers */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "layout.h"

/* glibc's headers add 64 to the names of the functions with offsets, also where we define them. */
#ifdef __GLIBC__
#define LARGE "64"
typedef unsigned long ioctl_request;
#else
#define LARGE ""
typedef int ioctl_request;
#endif
#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))
#define NEXT_LARGE(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function LARGE))

#define STORED "user.l.lov" /* as long as LAYOUT, whose place it takes in a list of names */
#define O_LOV_DELAY_CREATE (O_NOCTTY | FASYNC)
#define LL_IOC_LOV_SETSTRIPE _IOW('f', 154, long)

enum { LUSTRE_TYPE = 0x0BD00BD0, MOST_STRIPES = 2000, SIZE_UNIT = 64 * 1024 };

static int refuse(int code)
{
    errno = code;
    return -1;
}

static bool find_in_mount(int fd, char path[PATH_MAX])
{
    char link[32];
    const char *mount = getenv("LUSTRE_MOUNT");
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = mount ? readlink(link, path, PATH_MAX - 1) : -1;
    if (length < 0)
        return false;
    path[length] = 0;
    size_t prefix = strlen(mount);
    return strncmp(path, mount, prefix) == 0 && (path[prefix] == '/' || !path[prefix]);
}

static bool is_on_lustre(int fd)
{
    char path[PATH_MAX];
    return find_in_mount(fd, path);
}

static bool is_file(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

static int store_layout(int fd, const void *layout, size_t size)
{
    return NEXT(fsetxattr)(fd, STORED, layout, size, is_file(fd) ? XATTR_CREATE : 0);
}

static void give_default_layout(int fd, char *path)
{
    struct layout layout = plain_layout(1, 1);
    *strrchr(path, '/') = 0;
    NEXT(getxattr)(path, STORED, &layout, sizeof layout);
    store_layout(fd, &layout, sizeof layout);
}

static int set_layout(int fd, const struct layout *layout)
{
    if (getenv("LUSTRE_REFUSES"))
        return refuse(EPERM);
    /* What a size or a count of 0 means is not documented, so nobody may rely on it. */
    if (layout->magic != PLAIN || layout->pattern || layout->object[0] || layout->object[1] ||
        !layout->size || layout->size % SIZE_UNIT || !layout->count ||
        layout->count > MOST_STRIPES || layout->first_server != -1)
        return refuse(EINVAL);
    return store_layout(fd, layout, sizeof *layout);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */

int open(const char *name, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int permissions = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, int) : 0;
    va_end(rest);
    char path[PATH_MAX];
    int fd = NEXT_LARGE(open)(name, flags, permissions);
    if (fd >= 0 && (flags & O_ACCMODE) != O_RDONLY &&
        (flags & O_LOV_DELAY_CREATE) != O_LOV_DELAY_CREATE && find_in_mount(fd, path))
        give_default_layout(fd, path);
    return fd;
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
    if (is_on_lustre(fd) && fgetxattr(fd, STORED, NULL, 0) < 0)
        return refuse(EBADF);
    return NEXT_LARGE(pwrite)(fd, data, size, offset);
}

int fstatfs(int fd, struct statfs *system)
{
    int result = NEXT_LARGE(fstatfs)(fd, system);
    if (result == 0 && is_on_lustre(fd))
        system->f_type = LUSTRE_TYPE;
    return result;
}

int ioctl(int fd, ioctl_request request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (request != LL_IOC_LOV_SETSTRIPE)
        return NEXT(ioctl)(fd, request, argument);
    if (!is_on_lustre(fd))
        abort();
    return set_layout(fd, argument);
}

int fsetxattr(int fd, const char *name, const void *value, size_t size, int flags)
{
    if (strcmp(name, LAYOUT) != 0 || !is_on_lustre(fd))
        return NEXT(fsetxattr)(fd, name, value, size, flags);
    return getenv("LUSTRE_REFUSES") ? refuse(EPERM) : store_layout(fd, value, size);
}

ssize_t getxattr(const char *path, const char *name, void *value, size_t size)
{
    return NEXT(getxattr)(path, strcmp(name, LAYOUT) == 0 ? STORED : name, value, size);
}

ssize_t listxattr(const char *path, char *names, size_t size)
{
    ssize_t length = NEXT(listxattr)(path, names, size);
    for (ssize_t at = 0; size && at < length; at += (ssize_t)strlen(names + at) + 1)
        if (strcmp(names + at, STORED) == 0)
            memcpy(names + at, LAYOUT, sizeof STORED);
    return length;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
