/* The tools know no rule for the names of files, and ask the core. */
#include "names.h"

#include "api/call.h"
#include "fileset/replace.h"
#include "mode/site.h"
#include "os/folders.h"

bool succeeds(const char *name, int err)
{
    return call_result(name, err, true);
}

static int locate(const char *name, int number, struct location *location)
{
    struct fileset set = {.name = (char *)name, .folder = ""}; /* a tool stays in its folder */
    *location = (struct location){0};
    return *name ? fileset_locate(&set, original(number), location)
                 : refuse("the file name is empty");
}

struct name_visitor {
    int (*visit)(const char *path, void *context);
    void *context;
    size_t name_length;
    bool ended;
};

static int visit_name(struct name_visitor *visitor, const char *path)
{
    visitor->ended = visitor->ended || visitor->visit(path, visitor->context);
    return visitor->ended ? refuse("the list was ended early") : 0;
}

static int visit_if_named_alike(const char *path, void *context)
{
    struct name_visitor *visitor = context;
    struct file_id id;
    return parse_suffix(path + visitor->name_length, &id, &(bool){false})
               ? visit_name(visitor, path)
               : 0;
}

static int visit_around(const char *first, struct name_visitor *visitor)
{
    visitor->name_length = strlen(first);
    return folder_visit_alike(first, visit_if_named_alike, visitor);
}

/* These are found even behind links, and in a folder that cannot be listed. */
static int visit_written(const char *name, int number, struct name_visitor *visitor)
{
    struct location location;
    char *previous = NULL;
    int err = locate(name, number, &location);
    if (!err && !(err = visit_name(visitor, location.home)) &&
        !(err = visit_name(visitor, location.pending)) &&
        !(err = print_new(&previous, "%s" PREVIOUS, location.home)) &&
        !(err = visit_name(visitor, previous)) && !number)
        err = visit_around(location.home, visitor);
    free(previous);
    location_free(&location);
    return err;
}

bool visit_names(const char *name, int files, int visit(const char *path, void *context),
                 void *context)
{
    struct name_visitor visitor = {.visit = visit, .context = context};
    int err = 0;
    for (int number = 0; !err && number < files; number++)
        err = visit_written(name, number, &visitor);
    return succeeds(name, err ? err : visit_around(name, &visitor));
}

bool locate_file(const char *name, int number, bool pending, char *path)
{
    struct location location;
    int err = locate(name, number, &location);
    if (!err &&
        snprintf(path, PATH_MAX, "%s", pending ? location.pending : location.home) >= PATH_MAX)
        err = fail_in(name, ENAMETOOLONG, "%s", strerror(ENAMETOOLONG));
    location_free(&location);
    return call_result(name, err, false);
}

static bool replace(const char *name, bool commits)
{
    struct location location;
    struct part part = {0};
    int err = locate(name, 0, &location);
    if (!err && !commits)
        err = create_pending(&part, &location, NULL, NULL);
    else if (!err && path_exists(location.home) &&
             !(err = part_open(&part, location.pending, READ_WRITE)))
        err = part_sync(&part);
    err = first_error(err, part_close(&part));
    if (!err && commits)
        err = rename_pending(location.home);
    part_free(&part);
    location_free(&location);
    return call_result(name, err, false);
}

bool begin_replacement(const char *name)
{
    return replace(name, false);
}

bool commit_replacement(const char *name)
{
    return replace(name, true);
}

static int remove_if_staged(const char *path, void *unused)
{
    (void)unused;
    return ends_with(path, STAGED) ? path_remove(path) : 0;
}

bool remove_staged_files(const char *name, const char *words)
{
    struct team alone = solo_team();
    struct fileset set;
    struct words in_force;
    char *site, *first = NULL;
    int err = site_words(&alone, fileset_init(&set, name, NULL, NULL), name, &site);
    if (!err &&
        !(err = words_resolve(&in_force, site, words, (struct circumstances){.kind = PARALLEL})) &&
        *in_force.mode.stage &&
        !(err = fileset_staged_name(&set, in_force.mode.stage, 0, 0, &first))) {
        first[strlen(first) - strlen("0.0" STAGED)] = 0;
        err = folder_visit_alike(first, remove_if_staged, NULL);
    }
    free(first);
    free(site);
    fileset_free(&set);
    return call_result(name, err, false);
}
