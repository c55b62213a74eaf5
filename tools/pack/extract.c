/* Making files of entries. Nothing that exists is ever opened for writing, since it may be a link
 * to elsewhere: a name that is taken is replaced by a rename, once the new file is whole. Folders
 * stay private and writable until all files are in them. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "../common/progress.h"
#include "../common/tool.h"
#include "tree.h"
#include "unpack.h"

enum { SLICE = 256 << 10 };

struct extraction {
    struct archive *archive;
    struct tree tree;
    struct tree originals; /* the same tree, for the other end of a hard link */
    unsigned temporaries;
    char temporary[64];
    _Alignas(4096) char slice[SLICE];
};

/* The file that is being written, for the signal handler. */
static const struct tree_place *_Atomic unfinished;

static void on_interrupt(int number)
{
    const struct tree_place *place = unfinished;
    if (place)
        unlinkat(place->folder, place->name, 0);
    raise(number); /* with its default action, since the handler has been reset */
}

static void watch_interrupts(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXCPU};
    struct sigaction old, action = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* as by nohup */
            sigaction(numbers[i], &action, NULL);
}

/* A file now belongs to whoever extracts it, and must not lend that user's rights to others. */
static mode_t mode_of(const struct head *head)
{
    return head->mode & ~(mode_t)(head->kind == FOLDER ? S_ISUID : S_ISUID | S_ISGID);
}

/* A file is made with its mode, unless a default ACL interferes. Asking is cheaper than setting. */
static bool set_attributes(int fd, const struct head *head)
{
    struct stat status;
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, head->modified};
    return fstat(fd, &status) == 0 &&
           ((status.st_mode & ALLPERMS) == mode_of(head) || fchmod(fd, mode_of(head)) == 0) &&
           futimens(fd, times) == 0;
}

static bool write_all(int fd, const char *data, size_t size)
{
    for (ssize_t written; size > 0; data += written, size -= (size_t)written)
        if ((written = write(fd, data, size)) < 0)
            return false;
    return true;
}

static bool fill_file(struct extraction *job, int fd, const struct entry *file, const char *path)
{
    struct archive *archive = job->archive;
    for (int64_t done = 0, step; done < file->head.size; done += step) {
        step = min64(file->head.size - done, SLICE);
        if (!archive_read(archive, archive->contents + file->offset + done, job->slice,
                          (size_t)step))
            return tool_fail("cannot extract %s", path);
        if (!write_all(fd, job->slice, (size_t)step))
            return tree_fail(&job->tree, "write to", path);
        progress_advance(step);
    }
    return set_attributes(fd, &file->head) || tree_fail(&job->tree, "set mode and time of", path);
}

/* Makes a new name, or sets errno. A regular file that is yet to be filled is left open in *fd. */
static bool create(struct extraction *job, const struct entry *file, struct tree_place at, int *fd)
{
    struct tree_place original;
    if (file->made_as)
        return tree_locate(&job->originals, file->made_as, &original) &&
               linkat(original.folder, original.name, at.folder, at.name, 0) == 0;
    if (file->target)
        return symlinkat(file->target, at.folder, at.name) == 0;
    *fd = openat(at.folder, at.name, O_WRONLY | O_CREAT | O_EXCL, mode_of(&file->head));
    return *fd >= 0;
}

static bool create_temporary(struct extraction *job, const struct entry *file,
                             struct tree_place *at, int *fd)
{
    at->name = job->temporary;
    do {
        snprintf(job->temporary, sizeof job->temporary, ".sionunpack-%ld-%u", (long)getpid(),
                 job->temporaries++);
        if (create(job, file, *at, fd))
            return true;
    } while (errno == EEXIST);
    return false;
}

static bool complete(struct extraction *job, const struct entry *file, const char *path,
                     struct tree_place at, int fd)
{
    if (fd >= 0) {
        bool filled = fill_file(job, fd, file, path);
        return (close(fd) == 0 || tree_fail(&job->tree, "write to", path)) && filled;
    }
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, file->head.modified};
    return file->made_as || utimensat(at.folder, at.name, times, AT_SYMLINK_NOFOLLOW) == 0 ||
           tree_fail(&job->tree, "set the time of", path);
}

static bool take_name(struct extraction *job, const char *path, struct tree_place from,
                      struct tree_place to)
{
    struct stat status;
    if (fstatat(to.folder, to.name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        !input_differs_from(&job->archive->in, path, &status))
        return false;
    return renameat(from.folder, from.name, to.folder, to.name) == 0 ||
           tree_fail(&job->tree, "replace", path);
}

static bool make_file(struct extraction *job, struct entry *file, const char *path,
                      struct tree_place home)
{
    /* A rename would double the cost of a small file, which one write fills. A large one takes its
     * name last, so that not even a kill leaves a part of it there. */
    struct tree_place at = home;
    int fd = -1;
    bool is_large = file->head.size > SLICE;
    bool is_home = !is_large && create(job, file, at, &fd);
    if (!is_home && !((is_large || errno == EEXIST) && create_temporary(job, file, &at, &fd)))
        return tree_fail(&job->tree, "create", path);

    unfinished = &at;
    bool ok = complete(job, file, path, at, fd) && (is_home || take_name(job, path, at, home));
    if (!ok && unlinkat(at.folder, at.name, 0) != 0)
        tree_fail(&job->tree, "remove the incomplete", path);
    unfinished = NULL;
    if (!file->made_as)
        file->made_as = path;
    return ok;
}

static bool make_folder(struct extraction *job, struct entry *entry, struct tree_place at)
{
    struct stat status;
    if (mkdirat(at.folder, at.name, S_IRWXU) != 0) {
        if (errno != EEXIST || fstatat(at.folder, at.name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            return tree_fail(&job->tree, "create", entry->path);
        if (!S_ISDIR(status.st_mode))
            return tool_fail("refusing to extract into %s/%s: it is %s", job->tree.name,
                             entry->path,
                             S_ISLNK(status.st_mode) ? "a symbolic link" : "not a folder");
        if ((status.st_mode & S_IRWXU) != S_IRWXU &&
            fchmodat(at.folder, at.name, (status.st_mode & ALLPERMS) | S_IRWXU,
                     AT_SYMLINK_NOFOLLOW) != 0)
            return tree_fail(&job->tree, "write to", entry->path);
    }
    entry->made_as = entry->path;
    return true;
}

static bool make_entry(struct extraction *job, struct entry *entry)
{
    struct tree_place at;
    if (!tree_locate(&job->tree, entry->path, &at))
        return tree_fail(&job->tree, "create", entry->path);
    return entry->head.kind == FOLDER
               ? make_folder(job, entry, at)
               : make_file(job, original_of(job->archive, entry), entry->path, at);
}

static bool finish_folder(struct tree *tree, const struct entry *entry)
{
    struct tree_place at;
    int fd = tree_locate(tree, entry->path, &at)
                 ? openat(at.folder, at.name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW)
                 : -1;
    bool ok = fd >= 0 && set_attributes(fd, &entry->head);
    if (fd >= 0 && close(fd) != 0)
        ok = false;
    return ok || tree_fail(tree, "set mode and time of", entry->path);
}

static bool make_entries(struct extraction *job)
{
    struct entry *entries = job->archive->entries;
    size_t count = job->archive->count;
    int64_t total = 0;
    for (size_t i = count; i-- > 0;) {
        entries[entries[i].parent].is_wanted |= entries[i].is_wanted;
        if (entries[i].is_wanted && entries[i].head.kind == REGULAR)
            total += entries[i].head.size;
    }
    progress_start(total);

    bool ok = true;
    for (size_t i = 1; ok && i < count; i++)
        if (entries[i].is_wanted)
            ok = make_entry(job, &entries[i]);
    /* Inner folders go first, since the mode of an outer one may bar the way. */
    for (size_t i = count; i-- > 0;)
        if (entries[i].head.kind == FOLDER && entries[i].made_as)
            ok &= finish_folder(&job->tree, &entries[i]);
    return ok;
}

bool extract(struct archive *archive, const char *folder)
{
    static struct extraction job;
    job.archive = archive;
    watch_interrupts();
    umask(0);

    /* A top folder that is there already is the user's own, and keeps its mode. */
    if (mkdir(folder, S_IRWXU) == 0)
        archive->entries[0].made_as = archive->entries[0].path;
    else if (errno != EEXIST)
        return tool_fail("cannot create %s: %s", folder, strerror(errno));
    if (!tree_open(&job.tree, folder))
        return false;
    bool ok = tree_open(&job.originals, folder) && make_entries(&job);
    tree_close(&job.originals);
    tree_close(&job.tree);
    return ok;
}
