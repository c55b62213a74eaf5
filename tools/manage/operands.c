/* A name that cannot be examined stays as it is: acting on it will report the cause. */
#include "operands.h"

#include "../common/names.h"
#include "../common/tool.h"
#include "describe.h"
#include "fileset/names.h"

static bool out_of_room(void)
{
    return tool_fail("%s", strerror(ENOMEM));
}

static bool name_if_only_pending(char *path)
{
    size_t length;
    struct container_facts facts;
    if (!ends_with(path, PENDING) || !succeeds(path, find_owner(path, &length)) || !length ||
        strcmp(path + length, PENDING) != 0)
        return true;
    char *name = strndup(path, length);
    if (!name)
        return out_of_room();
    if (succeeds(name, describe(name, path, &facts)) &&
        (!facts.exists || facts.state == IS_PENDING))
        path[length] = '\0';
    free(name);
    return true;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool is_covered(const char *path, char *const *sorted, size_t count)
{
    size_t length;
    char name[PATH_MAX], *key = name;
    if (!succeeds(path, find_present_owner(path, &length)) || !length || !path[length] ||
        length >= sizeof name)
        return false;
    memcpy(name, path, length);
    name[length] = '\0';
    return bsearch(&key, sorted, count, sizeof *sorted, by_name) != NULL;
}

bool operands_reduce(char **names, int *count)
{
    size_t all = (size_t)*count;
    for (size_t i = 0; i < all; i++)
        if (!name_if_only_pending(names[i]))
            return false;
    if (all < 2)
        return true;
    char **sorted = calloc(all, sizeof *sorted);
    if (!sorted)
        return out_of_room();
    memcpy(sorted, names, all * sizeof *sorted);
    qsort(sorted, all, sizeof *sorted, by_name);
    *count = 0;
    for (size_t i = 0; i < all; i++)
        if (!is_covered(names[i], sorted, all))
            names[(*count)++] = names[i];
    free(sorted);
    return true;
}
