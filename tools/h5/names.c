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

/* Puts the number after the first `length` bytes of the path, and says whether that is taken. */
static htri_t try_number(hid_t file, char *path, size_t length, long long number)
{
    snprintf(path + length, MAX_H5_PATH - length, "~%lld", number);
    return H5Lexists(file, path, H5P_DEFAULT);
}

/* Doubles and then bisects, since any number of names may want the same place. */
bool path_make_unique(hid_t file, char *path)
{
    size_t length = strlen(path);
    htri_t taken = H5Lexists(file, path, H5P_DEFAULT);
    if (taken <= 0)
        return taken == 0;
    long long used = 0, unused = 1;
    for (; (taken = try_number(file, path, length, unused)) > 0; unused *= 2)
        used = unused;
    while (taken >= 0 && unused - used > 1) {
        long long middle = used + (unused - used) / 2;
        taken = try_number(file, path, length, middle);
        *(taken ? &used : &unused) = middle;
    }
    return taken >= 0 && try_number(file, path, length, unused) == 0;
}
