/* System calls on names. */
#include "os/path.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "format/crc.h"
#include "format/index.h"
#include "os/inode.h"
#include "os/quirks.h"

bool path_exists(const char *path)
{
    struct stat status;
    return stat_current(path, &status, true) == 0;
}

bool path_is_empty(const char *path)
{
    struct stat status;
    return stat_current(path, &status, true) == 0 && S_ISREG(status.st_mode) && !status.st_size;
}

bool path_is_archived(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_blocks <= 1 && status.st_size > MiB;
}

static int examine(const char *path, bool follows, struct inode_facts *facts)
{
    struct stat status;
    *facts = (struct inode_facts){0};
    if (stat_current(path, &status, follows))
        return errno == ENOENT ? 0 : fail_errno(path, "examine the file");
    *facts = (struct inode_facts){.exists = true,
                                  .is_regular = S_ISREG(status.st_mode),
                                  .is_link = S_ISLNK(status.st_mode),
                                  .is_folder = S_ISDIR(status.st_mode),
                                  .is_public = status.st_mode & S_IWOTH,
                                  .owner = status.st_uid,
                                  .device = status.st_dev,
                                  .number = status.st_ino,
                                  .size = status.st_size,
                                  .allocated = status.st_blocks * S_BLKSIZE,
                                  .accessed = status.st_atim,
                                  .changed = status.st_mtim};
    return 0;
}

int path_examine(const char *path, struct inode_facts *facts)
{
    return examine(path, true, facts);
}

int inode_examine(const char *path, struct inode_facts *facts)
{
    return examine(path, false, facts);
}

int path_remove(const char *path)
{
    int result = unlink(path);
    if (result && errno == ENOENT && has_met_name_cache() && quirk_refresh_name(path))
        result = unlink(path);
    return result && errno != ENOENT ? fail_errno(path, "remove the file") : 0;
}

int path_rename(const char *from, const char *to)
{
    return rename(from, to) ? fail_errno(to, "give the file its name") : 0;
}

int path_link(const char *existing, const char *link_name)
{
    if (link(existing, link_name))
        return fail_errno(existing, "link to the file");
    /* BeeGFS can be set to make a symbolic link instead, which would not keep the file alive. */
    struct inode_facts made, model;
    int err = inode_examine(link_name, &made);
    if (!err && made.is_link && !(err = inode_examine(existing, &model)) &&
        !is_same_inode(&made, &model))
        err = fail_in(existing, ENOTSUP, "cannot link to the file: there are no hard links here");
    if (err)
        (void)path_remove(link_name); /* the error that led here is the one to report */
    return err;
}

int working_folder(char **folder)
{
    char path[PATH_MAX];
    /* Absolute names work even where the working folder has been removed. */
    return print_new(folder, "%s", getcwd(path, sizeof path) ? path : "");
}

int path_anchor(const char *folder, const char *path, char **anchored)
{
    /* A name that is legal only as a relative one has to stay so. */
    bool stays = *path == '/' || !*folder || strlen(folder) + strlen(path) > PATH_MAX - 64;
    return print_new(anchored, "%s%s%s", stays ? "" : folder, stays || !folder[1] ? "" : "/", path);
}

const char *path_within(const char *folder, const char *path)
{
    size_t length = strlen(folder) - ends_with(folder, "/");
    return *folder && !strncmp(path, folder, length) && path[length] == '/' ? path + length + 1
                                                                            : path;
}

void error_show_as_named(const char *name)
{
    struct error *error = error_pending();
    char folder[PATH_MAX];
    if (!name || *name == '/' || !error->names_file || !getcwd(folder, sizeof folder))
        return;
    const char *shown = path_within(folder, error->text);
    memmove(error->text, shown, strlen(shown) + 1);
}

int path_follow(char **path)
{
    enum { MAX_LINKS = 40 }; /* as in Linux */
    char target[PATH_MAX], *followed;
    for (int links = 0; links < MAX_LINKS; links++) {
        ssize_t length = readlink(*path, target, sizeof target - 1);
        if (length <= 0)
            return 0; /* if there is more to it than that it is no link, the open will tell */
        int kept = *target == '/' ? 0 : (int)(path_base(*path) - *path);
        if (print_new(&followed, "%.*s%.*s", kept, *path, (int)length, target))
            return -ENOMEM;
        /* A link in /dev/fd can lead to a file that has no name. */
        if (!path_exists(followed) && path_exists(*path)) {
            free(followed);
            return 0;
        }
        free(*path);
        *path = followed;
    }
    return fail_in(*path, ELOOP, "cannot open the file: %s", strerror(ELOOP));
}

/* The folder of a path that is too long is too long as well, and fails the call it is given to. */
const char *folder_of(const char *path, char folder[PATH_MAX + 1])
{
    (void)snprintf(folder, PATH_MAX + 1, "%.*s.", (int)(path_base(path) - path), path);
    return folder;
}

int path_resolve(const char *path, char **resolved)
{
    char folder[PATH_MAX + 1], real[PATH_MAX];
    return realpath(folder_of(path, folder), real)
               ? print_new(resolved, "%s/%s", real, path_base(path))
               : print_new(resolved, "%s", path);
}

int open_folder_of(const char *path)
{
    char folder[PATH_MAX + 1];
    return open(folder_of(path, folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int sync_and_close(int fd, int sync_call(int), const char *path)
{
    /* EINVAL: this file system has no such thing to do. */
    int err = sync_call(fd) && errno != EINVAL ? fail_errno(path, "sync its name") : 0;
    return close(fd) ? first_error(err, fail_errno(path, "sync its name")) : err;
}

int path_sync_name(const char *path)
{
    int folder = open_folder_of(path), err = 0;
    if (folder >= 0)
        err = sync_and_close(folder, fsync, path);
    else if (errno != EACCES)
        return fail_errno(path, "sync its folder");
    /* On Lustre and BeeGFS that does nothing: only a full fsync of the file reaches the server that
     * keeps the names. And for a folder that may not be listed, the whole file system is synced. */
    int file = err ? -1 : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file >= 0)
        return sync_and_close(file, folder >= 0 ? fsync : syncfs, path);
    return err || errno == ENOENT || errno == EACCES ? err : fail_errno(path, "sync its name");
}

int64_t folder_number(const char *path, int64_t node)
{
    struct stat status = {0};
    int folder = open_folder_of(path);
    bool known = folder >= 0 && !fstat(folder, &status);
    bool shared = known && (quirks_of(folder) & SPANS_NODES);
    if (folder >= 0)
        (void)close(folder); /* it was not used */
    /* Each client of a shared file system gives it a device number of its own. */
    uint64_t facts[] = {shared ? 0 : node, shared ? 0 : status.st_dev, status.st_ino,
                        known && !shared ? 0 : crc_of_text(path)};
    return number_of_bytes(facts, sizeof facts);
}
