/* System calls on names and directories. */
#include "os/path.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "format/crc.h"
#include "format/index.h"

bool path_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

bool path_is_empty(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size;
}

int path_remove(const char *path)
{
    return unlink(path) && errno != ENOENT ? fail_errno(path, "remove the file") : 0;
}

int path_rename(const char *from, const char *to)
{
    return rename(from, to) ? fail_errno(to, "give the file its name") : 0;
}

int path_link(const char *existing, const char *link_name)
{
    return link(existing, link_name) ? fail_errno(existing, "link to the file") : 0;
}

int path_anchor(const char *path, char **anchored)
{
    char directory[PATH_MAX];
    *anchored = NULL;
    if (*path == '/')
        return print_new(anchored, "%s", path);
    if (!getcwd(directory, sizeof directory))
        return fail_errno(path, "find the working directory");
    /* A name that is legal only as a relative one has to stay so. */
    bool fits = strlen(directory) + strlen(path) < PATH_MAX - 64;
    return fits ? print_new(anchored, "%s/%s", directory, path) : print_new(anchored, "%s", path);
}

static int directory_of(const char *path, char **directory)
{
    return print_new(directory, "%.*s.", (int)(path_base(path) - path), path);
}

int path_resolve(const char *path, char **resolved)
{
    char *directory, real[PATH_MAX];
    *resolved = NULL;
    int err = directory_of(path, &directory);
    if (!err && realpath(directory, real))
        err = print_new(resolved, "%s/%s", real, path_base(path));
    else if (!err)
        err = path_anchor(path, resolved);
    free(directory);
    return err;
}

int path_sync_directory(const char *path)
{
    char *directory;
    int err = directory_of(path, &directory);
    if (err)
        return err;
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A directory that may not be listed cannot be opened. Syncing its file system does as well. */
    bool unlistable = fd < 0 && errno == EACCES;
    if (unlistable)
        fd = open(path, O_RDONLY | O_CLOEXEC);
    /* EINVAL: this file system has no such thing to do. */
    if (fd < 0 || ((unlistable ? syncfs(fd) : fsync(fd)) && errno != EINVAL))
        err = fail_errno(path, "sync its directory");
    if (fd >= 0 && close(fd))
        err = first_error(err, fail_errno(path, "close its directory"));
    free(directory);
    return err;
}

int path_visit_alike(const char *path, int visit(const char *path, const void *context),
                     const void *context)
{
    char *directory;
    struct dirent **entries;
    int err = directory_of(path, &directory);
    if (err)
        return err;
    int count = scandir(directory, &entries, NULL, NULL);
    if (count < 0 && errno != EACCES)
        err = fail_errno(path, "list its directory");
    size_t length = strlen(path_base(path));
    for (int i = 0; i < count; i++) {
        char *found = NULL;
        if (!strncmp(entries[i]->d_name, path_base(path), length))
            err = first_error(err, print_new(&found, "%s%s", path, entries[i]->d_name + length));
        if (found)
            err = first_error(err, visit(found, context));
        free(found);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    free(directory);
    return err;
}

int host_number(uint32_t *number)
{
    char name[HOST_NAME_MAX + 1] = "";
    int err = gethostname(name, HOST_NAME_MAX) ? fail_errno(NULL, "find the host's name") : 0;
    *number = crc_of_text(name);
    return err;
}

int new_identity(int64_t *identity, int64_t *created)
{
    struct timespec now;
    if (getentropy(identity, sizeof *identity) || clock_gettime(CLOCK_REALTIME, &now))
        return fail_errno(NULL, "make an identity for the container");
    *identity = (*identity & IDENTITY_MASK) | 1;
    *created = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    return 0;
}
