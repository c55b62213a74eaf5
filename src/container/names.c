/* What the physical files of a container are called. */
#include "container/protocol.h"

int file_name(const struct container *container, const char *name, int file, char **path)
{
    struct team *team = container->team;
    *path = NULL;
    int err = team->ops->name ? team->ops->name(team, name, file, path) : 0;
    if (err || *path)
        return err;
    return file ? print_new(path, "%s.%06d", name, file) : print_new(path, "%s", name);
}
