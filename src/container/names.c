/* Making, routing and recognising the names of physical files. */
#include "container/names.h"

#include <stdatomic.h>

#define BUDDY "_BUDDY_"

static int (*_Atomic router)(const char *name, char *path);

int file_name(struct team *team, const char *name, int copy, int file, char **path)
{
    char *base;
    *path = NULL;
    int err = copy == ORIGINAL ? print_new(&base, "%s", name)
                               : print_new(&base, "%s" BUDDY "%02d", name, copy);
    if (!err && team->ops->name)
        err = team->ops->name(team, base, file, path);
    if (!err && !*path)
        err = file ? print_new(path, "%s.%06d", base, file) : print_new(path, "%s", base);
    free(base);
    return err;
}

void set_router(int (*route)(const char *name, char *path))
{
    router = route;
}

bool has_router(void)
{
    return router != NULL;
}

int file_route(char **path)
{
    int (*route)(const char *, char *) = router;
    char routed[PATH_MAX] = "";
    if (!route)
        return 0;
    if (route(*path, routed) || !*routed || !memchr(routed, 0, sizeof routed))
        return fail_in(*path, ENOENT, "the router has no place for the file");
    free(*path);
    return print_new(path, "%s", routed);
}

/* Takes `lead` and a number of `digits` or more from the front of the text, if they are there. */
static void take_number(const char **text, const char *lead, size_t digits, int *number)
{
    size_t skip = strlen(lead);
    size_t found = strncmp(*text, lead, skip) ? 0 : strspn(*text + skip, "0123456789");
    if (found < digits || found > 9)
        return;
    *number = (int)strtol(*text + skip, NULL, 10);
    *text += skip + found;
}

bool parse_suffix(const char *suffix, int *copy, int *file, bool *pending)
{
    *copy = ORIGINAL;
    *file = 0;
    take_number(&suffix, BUDDY, 2, copy);
    take_number(&suffix, ".", 6, file);
    *pending = !strcmp(suffix, PENDING);
    return *pending || !*suffix;
}
