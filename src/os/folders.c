/* System calls on folders. */
#include "os/folders.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/inode.h"
#include "os/quirks.h"

int folder_make(const char *path, unsigned permissions)
{
    return mkdir(path, permissions) && errno != EEXIST ? fail_errno(path, "make the folder") : 0;
}

int folder_make_durably(const char *path, unsigned permissions)
{
    int err = folder_make(path, permissions);
    return err ? err : path_sync_name(path);
}

static int look_into(const char *path, unsigned *quirks)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return fail_errno(path, "open the folder");
    if (quirks)
        *quirks = quirks_of(folder);
    (void)close(folder); /* it was not used */
    return 0;
}

int folder_provide(const char *path)
{
    char *above;
    int err = print_new(&above, "%s/", path);
    for (char *slash = above; !err && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        err = path_exists(above) ? 0 : folder_make_durably(above, 0777);
    }
    free(above);
    return err ? err : look_into(path, NULL);
}

int folder_check_writable(const char *path)
{
    return faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS)
               ? fail_errno(path, "write to the folder")
               : 0;
}

static int remove_entry(const char *name, enum entry_type type, void *folder)
{
    char *path;
    (void)type;
    int err = print_new(&path, "%s/%s", (const char *)folder, name);
    if (!err)
        err = path_remove(path);
    free(path);
    return err;
}

int folder_remove(const char *path)
{
    return rmdir(path) && errno != ENOENT ? fail_errno(path, "remove the folder") : 0;
}

int folder_remove_flat(const char *path)
{
    int err = unless(ENOENT, folder_visit(path, remove_entry, (void *)path));
    return err ? err : folder_remove(path);
}

/* Not every file system gives the type with the name. */
static int find_type(const char *folder, const struct dirent *entry, enum entry_type *type)
{
    struct inode_facts facts = {.is_link = entry->d_type == DT_LNK,
                                .is_folder = entry->d_type == DT_DIR};
    char *path = NULL;
    int err = 0;
    if (entry->d_type == DT_UNKNOWN && !(err = print_new(&path, "%s/%s", folder, entry->d_name)))
        err = inode_examine(path, &facts);
    free(path);
    *type = facts.is_link ? A_LINK : facts.is_folder ? A_FOLDER : A_FILE;
    return err;
}

/* Visits the entries whose names begin with `start`. `shown` is NULL, or the file in the folder
 * that an error is to name. */
static int visit_entries(const char *path, const char *start, entry_visitor *visit, void *context,
                         const char *shown)
{
    struct dirent **entries;
    quirk_refresh_listing(path);
    int err = 0, count = scandir(path, &entries, NULL, NULL);
    if (count < 0)
        return shown ? fail_errno(shown, "list its folder") : fail_errno(path, "list the folder");
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        enum entry_type type;
        if (!err && !strncmp(name, start, strlen(start)) && strcmp(name, ".") != 0 &&
            strcmp(name, "..") != 0 && !(err = find_type(path, entries[i], &type)))
            err = visit(name, type, context);
        free(entries[i]);
    }
    free(entries);
    return err;
}

int folder_visit(const char *path, entry_visitor *visit, void *context)
{
    return visit_entries(path, "", visit, context, NULL);
}

struct alike {
    const char *path;
    path_visitor *visit;
    void *context;
    int err; /* the first of the visits */
};

static int visit_by_path(const char *name, enum entry_type type, void *context)
{
    struct alike *it = context;
    char *path;
    (void)type;
    int err = print_new(&path, "%s%s", it->path, name + strlen(path_base(it->path)));
    it->err = first_error(it->err, err ? err : it->visit(path, it->context));
    free(path);
    return 0;
}

int folder_visit_alike(const char *path, path_visitor *visit, void *context)
{
    char folder[PATH_MAX + 1];
    struct alike alike = {path, visit, context, 0};
    int err = visit_entries(folder_of(path, folder), path_base(path), visit_by_path, &alike, path);
    return alike.err ? alike.err : unless(EACCES, err);
}

int folder_lasting_inode(const char *path, int64_t *inode)
{
    struct inode_facts facts = {0};
    unsigned quirks = 0;
    int err = look_into(path, &quirks);
    if (!err && !(quirks & INVENTS_INODES))
        err = path_examine(path, &facts);
    *inode = (int64_t)(facts.number & INT64_MAX);
    return err;
}
