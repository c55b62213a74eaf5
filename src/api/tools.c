/* The private calls of libsion's tools. */
#include "api/tools.h"

#include "api/call.h"
#include "array/read.h"
#include "container/whole_file.h"
#include "fileset/list.h"
#include "fileset/replace.h"
#include "mode/site.h"
#include "os/attributes.h"

char *mode_in_force(int sid)
{
    struct container *container;
    struct buffer text = {0};
    int err = call_begin(sid, ANY_HANDLE, &container);
    if (!err)
        mode_put_words(&text, &container->mode);
    /* A text that cannot be made has cost no data. */
    if (!err && buffer_status(&text))
        err = REFUSED;
    if (!call_status(container, err))
        buffer_free(&text);
    return text.data;
}

int write_records_raw(int sid)
{
    struct container *container;
    int err = call_begin(sid, A_WRITER, &container);
    for (int i = 0; !err && i < container->nstreams; i++)
        container->streams[i].framing = UNDECIDED;
    return call_status(container, err);
}

int list_container(const char *name, int visit(const struct listed_file *, void *context),
                   void *context)
{
    struct fileset set;
    int err = fileset_init(&set, name, NULL, NULL);
    if (!err && fileset_list(&set, visit, context))
        err = fail(E_REJECTED, "the list was ended early"); /* unless it has failed by itself */
    fileset_free(&set);
    return err ? call_report(NULL, name, SION_NOT_SUCCESS, true) : SION_SUCCESS;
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
    return visitor->ended ? fail(E_REJECTED, "the list was ended early") : 0;
}

static int visit_if_named_alike(const char *path, void *context)
{
    struct name_visitor *visitor = context;
    struct file_id id;
    bool pending;
    return parse_suffix(path + visitor->name_length, &id, &pending) ? visit_name(visitor, path) : 0;
}

static int visit_around(const char *first, struct name_visitor *visitor)
{
    visitor->name_length = strlen(first);
    return path_visit_alike(first, visit_if_named_alike, visitor);
}

/* These are found even behind links, and in a folder that cannot be listed. */
static int visit_written(const struct fileset *set, int number, struct name_visitor *visitor)
{
    static const char *const ends[] = {"", PENDING, PREVIOUS};
    struct location location;
    int err = fileset_locate(set, original(number), &location);
    for (size_t i = 0; !err && i < sizeof ends / sizeof *ends; i++) {
        char *path;
        if (!(err = print_new(&path, "%s%s", location.home, ends[i])))
            err = visit_name(visitor, path);
        free(path);
    }
    if (!err && !number)
        err = visit_around(location.home, visitor);
    location_free(&location);
    return err;
}

int visit_names(const char *name, int files, int visit(const char *path, void *context),
                void *context)
{
    struct name_visitor visitor = {.visit = visit, .context = context};
    struct fileset set;
    int err = fileset_init(&set, name, NULL, NULL);
    for (int number = 0; !err && number < files; number++)
        err = visit_written(&set, number, &visitor);
    if (!err)
        err = visit_around(name, &visitor);
    fileset_free(&set);
    return err ? call_report(NULL, name, SION_NOT_SUCCESS, true) : SION_SUCCESS;
}

int verify_file(const char *path)
{
    struct part part;
    struct index index = {0};
    int err = load_closed(&part, path, &index, true);
    if (!err)
        err = file_verify(&part, &index);
    unload_closed(&part, &index);
    return err ? call_report(NULL, path, SION_NOT_SUCCESS, true) : SION_SUCCESS;
}

static int find_path(const char *name, int number, bool pending, char *path)
{
    struct fileset set;
    struct location location = {0};
    int err = fileset_init(&set, name, NULL, NULL);
    if (!err && !(err = fileset_locate(&set, original(number), &location)) &&
        snprintf(path, PATH_MAX, "%s%s", fileset_as_named(&set, location.home),
                 pending ? PENDING : "") >= PATH_MAX)
        err = fail_in(name, ENAMETOOLONG, "%s", strerror(ENAMETOOLONG));
    location_free(&location);
    fileset_free(&set);
    return err;
}

int locate_file(const char *name, int number, bool pending, char *path)
{
    int err = find_path(name, number, pending, path);
    return err ? call_report(NULL, name, SION_NOT_SUCCESS, false) : SION_SUCCESS;
}

static int find_both_paths(const char *name, char *home, char *pending)
{
    int err = find_path(name, 0, false, home);
    return err ? err : find_path(name, 0, true, pending);
}

int begin_replacement(const char *name)
{
    char home[PATH_MAX], pending[PATH_MAX];
    struct part part = {0};
    int err = find_both_paths(name, home, pending);
    if (!err && !(err = path_remove(pending)))
        err = part_create_like(&part, pending, home, NULL);
    err = first_error(err, part_close(&part));
    part_free(&part);
    return err ? call_report(NULL, name, SION_NOT_SUCCESS, false) : SION_SUCCESS;
}

int commit_replacement(const char *name)
{
    char home[PATH_MAX], pending[PATH_MAX];
    struct part part = {0};
    int err = find_both_paths(name, home, pending);
    if (!err && path_exists(home) && !(err = part_open(&part, pending, READ_WRITE)))
        err = part_sync(&part);
    err = first_error(err, part_close(&part));
    part_free(&part);
    if (!err)
        err = rename_pending(home);
    return err ? call_report(NULL, name, SION_NOT_SUCCESS, false) : SION_SUCCESS;
}

int remove_staged_files(const char *name, const char *words)
{
    struct fileset set;
    struct words in_force;
    char *site = NULL;
    int err = fileset_init(&set, name, NULL, NULL);
    if (!err && !(err = site_post(&(struct team){.size = 1}, name, NULL, &site)))
        err = words_resolve(&in_force, site, words, (struct circumstances){.kind = PARALLEL});
    if (!err && *in_force.mode.stage)
        err = fileset_remove_staged(&set, in_force.mode.stage);
    free(site);
    fileset_free(&set);
    return err ? call_report(NULL, name, SION_NOT_SUCCESS, false) : SION_SUCCESS;
}

int record_members(int sid, const char *array, int index, struct record_member *member)
{
    struct container *container;
    const struct listed_attribute *first = NULL;
    int err = call_begin(sid, A_CATALOG, &container);
    size_t count = err ? 0 : attributes_of(catalog_of(container), array, true, &first);
    if (index >= 0 && (size_t)index < count) {
        const struct attribute *it = &first[index].it;
        *member =
            (struct record_member){it->name, it->type, (int)it->count, it->offset, it->big_endian};
    }
    return (int)call_end(container, err, min64((int64_t)count, INT_MAX), -1);
}

int measure_array(int sid, const char *array, int64_t *written, int64_t *stored)
{
    struct container *container;
    struct array *found = NULL;
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && !(err = catalog_find(catalog_of(container), array, &found)))
        err = array_measure(container, found, written, stored);
    return call_status(container, err);
}

struct verdict {
    void (*found)(const char *flaw, void *context);
    void *context;
    int flaws;
};

static int tell_flaw(int err, void *context)
{
    struct verdict *verdict = context;
    (void)err;
    verdict->flaws += verdict->flaws < INT_MAX;
    call_report(NULL, NULL, 0, true);
    verdict->found(error_last(), verdict->context);
    return 0;
}

int judge_arrays(int sid, void found(const char *flaw, void *context), void *context)
{
    struct container *container;
    struct verdict verdict = {found, context, 0};
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err)
        err = catalog_judge(catalog_of(container), tell_flaw, &verdict);
    return (int)call_end(container, err, verdict.flaws, -1);
}
