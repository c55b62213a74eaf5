/* Making, placing and recognising the names of physical files. */
#include "fileset/names.h"

#include "format/crc.h"
#include "os/path.h"

static const struct {
    const char *tag, *noun;
} schemes[SCHEMES] = {
    [NO_REDUNDANCY] = {"", "file"},
    [BUDDY] = {"_BUDDY_", "buddy copy"},
    [PARITY] = {"_PARITY_", "parity file"},
};

const char *scheme_noun(enum scheme scheme)
{
    return schemes[scheme].noun;
}

int fileset_init(struct fileset *set, const char *name, file_namer *namer, file_router *router)
{
    *set = (struct fileset){.namer = namer, .router = router};
    if (!name || !*name)
        return refuse("the file name is NULL or empty");
    int err = print_new(&set->name, "%s", name);
    return err ? err : working_folder(&set->folder);
}

void fileset_free(struct fileset *set)
{
    free(set->name);
    free(set->folder);
    *set = (struct fileset){0};
}

/* The files of a replacement that was never committed can be read under their pending names. */
static int derive_name(const char *first, struct file_id id, file_namer *namer, char **name)
{
    const char *end = ends_with(first, PENDING) && !namer ? PENDING : "";
    int length = (int)(strlen(first) - strlen(end));
    char *base;
    *name = NULL;
    int err = id.scheme
                  ? print_new(&base, "%.*s%s%02d", length, first, schemes[id.scheme].tag, id.layer)
                  : print_new(&base, "%.*s", length, first);
    if (!err && namer && !(*name = namer(base, id.number)))
        err = fail(EINVAL, "the get_multi_filename callback has no name for file %d", id.number);
    else if (!err && !namer)
        err = id.number ? print_new(name, "%s.%06d%s", base, id.number, end)
                        : print_new(name, "%s%s", base, end);
    free(base);
    return err;
}

int fileset_name(const struct fileset *set, struct file_id id, char **name)
{
    return derive_name(set->name, id, set->namer, name);
}

static int route(const struct fileset *set, char **name)
{
    char routed[PATH_MAX] = "";
    if (set->router(*name, routed) || !*routed || !memchr(routed, 0, sizeof routed))
        return fail_in(*name, ENOENT, "the router has no place for the file");
    free(*name);
    return print_new(name, "%s", routed);
}

static int find_home(const struct fileset *set, const char *name, char **home)
{
    int err = path_anchor(set->folder, name, home);
    return err || set->hints.replaces_links ? err : path_follow(home);
}

static int look_beside_target(const struct fileset *set, struct file_id id,
                              struct location *location)
{
    char *target;
    int err = find_home(set, set->name, &target);
    if (!err && strcmp(fileset_as_named(set, target), set->name) != 0 &&
        !(err = derive_name(target, id, NULL, &location->other_home)))
        err = path_follow(&location->other_home);
    free(target);
    if (!err && location->other_home && !path_exists(location->home) &&
        path_exists(location->other_home)) {
        char *beside_name = location->home;
        location->home = location->other_home;
        location->other_home = beside_name;
    }
    return err;
}

int pending_path(const char *home, char **path)
{
    return print_new(path, "%s" PENDING, home);
}

int fileset_locate(const struct fileset *set, struct file_id id, struct location *location)
{
    *location = (struct location){0};
    int err = fileset_name(set, id, &location->name);
    if (!err && set->router)
        err = route(set, &location->name);
    if (!err)
        err = find_home(set, location->name, &location->home);
    bool is_later = id.scheme || id.number;
    if (!err && is_later && !fileset_is_custom(set))
        err = look_beside_target(set, id, location);
    return err ? err : pending_path(location->home, &location->pending);
}

void location_free(struct location *location)
{
    free(location->name);
    free(location->home);
    free(location->pending);
    free(location->other_home);
    *location = (struct location){0};
}

/* Takes `start` and a number of `digits` or more from the front of the text, if they are there. */
static bool take_number(const char **text, const char *start, size_t digits, int32_t *number)
{
    size_t skip = strlen(start);
    size_t found = strncmp(*text, start, skip) ? 0 : strspn(*text + skip, "0123456789");
    if (found < digits || found > 9)
        return false;
    *number = (int32_t)strtol(*text + skip, NULL, 10);
    *text += skip + found;
    return true;
}

bool parse_suffix(const char *suffix, struct file_id *id, bool *pending)
{
    *id = original(0);
    for (int scheme = NO_REDUNDANCY + 1; !id->scheme && scheme < SCHEMES; scheme++)
        if (take_number(&suffix, schemes[scheme].tag, 2, &id->layer))
            id->scheme = scheme;
    if (take_number(&suffix, ".", 6, &id->number) && !id->number)
        return false;
    *pending = !strcmp(suffix, PENDING) || !strncmp(suffix, REBUILT, strlen(REBUILT));
    return *pending || !*suffix;
}

const char *find_suffix(const char *name, struct file_id *id, bool *pending)
{
    for (const char *at = path_base(name); *at && at[1]; at++)
        if (parse_suffix(at + 1, id, pending) && (id->scheme || id->number))
            return at + 1;
    return NULL;
}

bool is_temporary_name(const char *name)
{
    return ends_with(name, PENDING) || ends_with(name, PREVIOUS) ||
           strstr(path_base(name), REBUILT);
}

bool fileset_is_redundancy(const struct fileset *set)
{
    struct file_id id;
    for (const char *at = path_base(set->name); (at = strchr(at, '_')); at++)
        if (parse_suffix(at, &id, &(bool){false}) && id.scheme)
            return true;
    return false;
}

int fileset_staged_prefix(const struct fileset *set, const char *stage, char **prefix)
{
    char *folder;
    *prefix = NULL;
    int err = path_anchor(set->folder, stage, &folder);
    if (!err)
        err = print_new(prefix, "%s/%s.", folder, path_base(set->name));
    free(folder);
    return err;
}

/* Containers of one name in different folders may share the stage. */
int fileset_staged_name(const struct fileset *set, const char *stage, int file, int member,
                        char **path)
{
    char *anchored, *resolved = NULL, *prefix = NULL;
    *path = NULL;
    int err = path_anchor(set->folder, set->name, &anchored);
    if (!err && !(err = path_resolve(anchored, &resolved)))
        err = fileset_staged_prefix(set, stage, &prefix);
    if (!err)
        err = print_new(path, "%s%08" PRIx32 ".%d.%d" STAGED, prefix, crc_of_text(resolved), file,
                        member);
    free(anchored);
    free(resolved);
    free(prefix);
    return err;
}
