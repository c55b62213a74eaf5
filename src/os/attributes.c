/* Copying permissions and extended attributes. Only the permissions are essential: an ordinary user
 * may not give a file away, or set the attributes that the system keeps for itself. */
#include "os/attributes.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define OWNER_READS_AND_WRITES (S_IRUSR | S_IWUSR)
#define ACCESS_LIST "system.posix_acl_access"

static int copy_attribute(const struct part *part, const char *model, const char *name, char *value)
{
    ssize_t size = getxattr(model, name, value, XATTR_SIZE_MAX);
    if (size < 0 || !fsetxattr(part->fd, name, value, size, 0))
        return 0;
    /* Without its access list, a file could be open to people whom the list kept out. */
    bool essential = !strncmp(name, "user.", 5) || !strncmp(name, "system.posix_acl", 16);
    return essential ? fail_errno(model, "keep its extended attributes") : 0;
}

static int copy_attributes(const struct part *part, const char *model, bool with_layout)
{
    if (listxattr(model, NULL, 0) <= 0)
        return 0;
    char *names;
    int err = ALLOCATE(names, XATTR_LIST_MAX + XATTR_SIZE_MAX);
    ssize_t size = err ? 0 : listxattr(model, names, XATTR_LIST_MAX);
    for (ssize_t at = 0; !err && at < size; at += (ssize_t)strlen(names + at) + 1)
        /* The others, such as Lustre's and GlusterFS's own, belong to that very file. */
        if (strncmp(names + at, "trusted.", 8) != 0 &&
            (with_layout || strcmp(names + at, LUSTRE_LAYOUT) != 0))
            err = copy_attribute(part, model, names + at, names + XATTR_LIST_MAX);
    free(names);
    return err;
}

/* A new file gets its folder's default access list, which may let in people whom the model keeps
 * out. That list has no effect as long as the permissions give the group nothing. */
static int drop_inherited_list(const struct part *part, const char *model)
{
    /* It asks first, as only a file's owner may even try to remove the list. */
    if (getxattr(part->path, ACCESS_LIST, NULL, 0) < 0 && (errno == ENODATA || errno == ENOTSUP))
        return 0;
    return fremovexattr(part->fd, ACCESS_LIST) && errno != ENODATA && errno != ENOTSUP
               ? fail_errno(model, "keep its access list")
               : 0;
}

int part_create_like(struct part *part, const char *path, const char *model,
                     const struct striping *striping)
{
    struct stat old;
    if (stat(model, &old))
        return errno == ENOENT ? part_create_striped(part, path, striping, 0666)
                               : fail_errno(model, "examine the file");
    if (!S_ISREG(old.st_mode))
        return fail_in(model, EINVAL, "it is not a regular file, so it is not replaced");

    bool has_layout = !striping_is_wished(striping) && getxattr(model, LUSTRE_LAYOUT, NULL, 0) > 0;
    int err = has_layout ? part_create(part, path, DELAY_LAYOUT, OWNER_READS_AND_WRITES)
                         : part_create_striped(part, path, striping, OWNER_READS_AND_WRITES);
    if (err || (err = drop_inherited_list(part, model)))
        return err;
    if (fchown(part->fd, old.st_uid, old.st_gid))
        (void)!fchown(part->fd, -1, old.st_gid);
    err = copy_attributes(part, model, has_layout);
    /* A file system without permissions, such as FAT, shows the same ones for every file. */
    if (!err && fchmod(part->fd, (old.st_mode & ALLPERMS) | OWNER_READS_AND_WRITES) &&
        errno != EPERM && errno != ENOTSUP)
        err = fail_errno(model, "keep its permissions");
    /* Lustre gives a file without a layout its default one at the next open. */
    if (!err && has_layout && !(err = part_close(part)))
        err = part_reopen(part);
    return err;
}

int path_restrict_like(const char *path, const char *model)
{
    struct stat old;
    if (stat(model, &old) || (old.st_mode & OWNER_READS_AND_WRITES) == OWNER_READS_AND_WRITES)
        return 0;
    return chmod(path, old.st_mode & ALLPERMS) ? fail_errno(model, "keep its permissions") : 0;
}
