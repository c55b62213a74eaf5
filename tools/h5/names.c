/* From the names of arrays, which may be anything, to the paths of HDF5, which form a tree. */
#include <string.h>

#include "export.h"

void path_of_name(char *path, const char *name)
{
    int used = 0;
    while (*name) {
        int length = (int)strcspn(name, "/");
        if (length > 1 || (length == 1 && *name != '.'))
            used += snprintf(path + used, (size_t)(MAX_H5_PATH - used), "%s%.*s", used ? "/" : "",
                             length, name);
        name += length + (name[length] == '/');
    }
    if (!used)
        snprintf(path, MAX_H5_PATH, "unnamed");
}

static bool make_group(hid_t file, const char *path)
{
    htri_t exists = H5Lexists(file, path, H5P_DEFAULT);
    return exists ? exists > 0
                  : release(H5Gcreate2(file, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), true);
}

bool path_make_groups(hid_t file, char *path)
{
    bool ok = true;
    for (char *slash = strchr(path, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = make_group(file, path);
        *slash = '/';
    }
    return ok;
}

bool path_make_unique(hid_t file, char *path)
{
    size_t length = strlen(path);
    htri_t taken;
    for (int number = 1; (taken = H5Lexists(file, path, H5P_DEFAULT)) > 0; number++)
        snprintf(path + length, MAX_H5_PATH - length, "~%d", number);
    return taken == 0;
}
