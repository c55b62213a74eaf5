/* A lock that holds only within a node looks like any other. Only the mount tells them apart. */
#include "os/mounts.h"

#include <fnmatch.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#include "os/path.h"
#include "os/text_file.h"

/* For the end of a line of the table: "TYPE SOURCE OPTIONS". */
static const char *const with_local_locks[] = {
    /* It depends on the server or on the client's settings, which the table does not show. */
    "beegfs*",
    "fuse*",
    "9p *",
    "virtiofs *",
    "vboxsf *",
    "*,nolock*",
    "*,local_lock=all*",
    "*,local_lock=posix*", /* NFS */
    "*[ ,]localflock*",    /* Lustre, GFS2 and OCFS2 */
    "*,nobrl*",            /* SMB */
};

static bool has_local_locks(const char *mount)
{
    /* Of all that FUSE mounts, this one is known to pass locks to its servers. */
    if (!fnmatch("fuse.glusterfs *", mount, 0))
        return false;
    for (size_t i = 0; i < sizeof with_local_locks / sizeof *with_local_locks; i++)
        if (!fnmatch(with_local_locks[i], mount, 0))
            return true;
    return false;
}

bool mount_shares_locks(char *table, uint64_t device)
{
    for (char *line = table, *end; (end = strchr(line, '\n')); line = end + 1) {
        char number[32], wanted[32];
        *end = '\0';
        const char *rest = strstr(line, " - ");
        (void)snprintf(wanted, sizeof wanted, "%u:%u", major(device), minor(device));
        if (!rest || sscanf(line, "%*s %*s %31s", number) != 1 || strcmp(number, wanted) != 0)
            continue;
        if (has_local_locks(rest + strlen(" - ")))
            return false;
    }
    /* A device that is not listed is a part of a local file system, such as a volume of Btrfs. */
    return true;
}

bool locks_reach_all_nodes(const char *path)
{
    struct inode_facts file;
    struct buffer table = {0};
    int err = path_examine(path, &file);
    if (!err)
        err = text_load("/proc/self/mountinfo", 16 * MiB, &table);
    bool reach = !err && file.exists && mount_shares_locks(table.data, file.device);
    if (err)
        error_forget();
    buffer_free(&table);
    return reach;
}
