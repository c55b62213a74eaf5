/* System calls on a file's inode. */
#include "os/inode.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/quirks.h"

int is_same_entry(const char *left, const char *right, bool *same)
{
    char folder[PATH_MAX + 1];
    struct inode_facts a, b;
    int err = inode_examine(folder_of(left, folder), &a);
    if (!err)
        err = inode_examine(folder_of(right, folder), &b);
    *same = !err && is_same_inode(&a, &b) && !strcmp(path_base(left), path_base(right));
    return err;
}

int part_find_data(const struct part *part, int64_t size, struct extents *extents)
{
    int err = 0;
    for (int64_t hole = 0; !err && hole < size;) {
        int64_t data = lseek(part->fd, hole, SEEK_DATA);
        hole = data < 0 ? -1 : lseek(part->fd, data, SEEK_HOLE);
        if (hole < 0)
            return errno == ENXIO ? 0 : fail_errno(part->path, "find its holes");
        err = extents_add(extents, data, max64(0, min64(hole, size) - data));
    }
    return err;
}

void part_drop_cache(const struct part *part)
{
    (void)posix_fadvise(part->fd, 0, 0, POSIX_FADV_DONTNEED);
}

int part_set_times(const struct part *part, const struct inode_facts *model)
{
    const struct timespec times[] = {model->accessed, model->changed};
    return futimens(part->fd, times) ? fail_errno(part->path, "set its times") : 0;
}
