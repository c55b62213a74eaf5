/* Makes a process behave as a client of NFS, when it is preloaded. The local folder $NFS_MOUNT,
 * given without links, plays the server. Where a real client may be lucky, this one is not.
 *
 * client_names.c has its cache of names, and client_pages.c that of pages.
 *
 * Not modelled: stale sizes, stale folders, ESTALE, symbolic links, and the calls that the C
 * library makes internally, as for a FILE. server.sh meets those on a real server. */
#ifndef TESTS_NFS_CLIENT_H
#define TESTS_NFS_CLIENT_H

#undef _FORTIFY_SOURCE /* which would define some of the replaced functions in the headers */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* glibc's headers add 64 to the names of the functions with offsets, also where we define them. */
#ifdef __GLIBC__
#define LARGE "64"
#else
#define LARGE ""
#endif
#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))
#define NEXT_LARGE(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function LARGE))

struct path {
    char text[PATH_MAX];
};

/* These must not take the place of a program's own functions. */
#pragma GCC visibility push(hidden)

void *allocate(size_t size);

/* One mutex guards both caches. Unlocking leaves errno as it is. */
void lock(void);
void unlock(void);

struct path link_to(int fd);
struct path path_of_descriptor(int fd);

/* One spelling for each entry: the real path of its folder, and its last part. */
struct path full_name(int folder, const char *name);

/* Whether that is on the server. */
bool is_mounted(const struct path *path);
bool is_remote(int fd);

/* Sends the dirty pages of an open file, and `then` does what these bits say. */
enum { KEEP_PAGES = 0, DROP_PAGES = 1, NOW_LOCKED = 2, NOW_UNLOCKED = 4, DROP_UNWRITTEN = 8 };
void write_back(int fd, int then);

#pragma GCC visibility pop

#endif
