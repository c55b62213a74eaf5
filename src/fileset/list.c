/* All the files of a container: listing them, and pointing a user to the rest. */
#include "fileset/list.h"

/* So many files are tried in search of a redundancy file, once file 0 is lost. */
enum { FIRST_FILES = 8 };

static int summarize_file(const struct fileset *set, struct file_id id, struct summary *summary)
{
    struct location location;
    *summary = (struct summary){0};
    int err = fileset_locate(set, id, &location);
    if (!err)
        err = summarize(location.home, summary);
    location_free(&location);
    if (err != -ENAMETOOLONG || (!id.scheme && !id.number))
        return err;
    /* A name that leaves no room for a suffix has no file with that suffix. */
    error_forget();
    return 0;
}

/* Copies that were written before the stamp told of them show only by being there. */
static int count_layers(const struct fileset *set, struct summary *container)
{
    struct stamp *stamp = &container->stamp;
    int err = 0;
    for (int number = 0; !err && !stamp->layers && number < min64(container->files, 2); number++)
        for (bool found = true; !err && found && stamp->layers < container->files - 1;) {
            struct summary copy;
            err = summarize_file(set, (struct file_id){BUDDY, stamp->layers, number}, &copy);
            found = is_closed_with(&copy, stamp->identity) && copy.files == container->files;
            stamp->scheme = found ? BUDDY : stamp->scheme;
            stamp->layers += found;
        }
    return err;
}

struct search {
    size_t name_length;
    bool only_parity;
    struct summary *newest;
};

static int note_if_newer(const char *path, void *context)
{
    const struct search *search = context;
    struct file_id id;
    struct summary it;
    bool pending;
    if (!parse_suffix(path + search->name_length, &id, &pending) || pending)
        return 0;
    int err = summarize(path, &it);
    if (!err && it.is_container && it.number == id.number &&
        (search->only_parity ? it.stamp.scheme == PARITY : it.files > 1) &&
        it.stamp.generation > search->newest->stamp.generation)
        *search->newest = it;
    return err;
}

static int find_newest(const struct fileset *set, bool only_parity, struct summary *newest)
{
    struct location first;
    *newest = (struct summary){0};
    if (fileset_is_custom(set))
        return 0;
    int err = fileset_locate(set, original(0), &first);
    if (!err)
        err = path_visit_alike(first.home, note_if_newer,
                               &(struct search){strlen(first.home), only_parity, newest});
    location_free(&first);
    return err;
}

int fileset_find_parity(const struct fileset *set, struct summary *newest)
{
    return find_newest(set, true, newest);
}

int fileset_summarize(const struct fileset *set, bool thorough, struct summary *container)
{
    int err = summarize_file(set, original(0), container);
    for (int i = 0;
         !err && (!container->is_container || (container->lost_stamp && container->files > 1)) &&
         i < FIRST_FILES * SCHEMES;
         i++) {
        struct file_id id = {SCHEMES - 1 - i % SCHEMES, 0, i / SCHEMES};
        struct summary other;
        err = summarize_file(set, id, &other);
        if (!err && other.number == id.number && other.files > 1 && !container->number) {
            *container = other;
            container->number = 0;
        }
    }
    if (!err && !container->is_container && thorough) {
        /* A folder that cannot be listed shows no container. */
        if ((err = find_newest(set, false, container)) && err != -ENOMEM) {
            error_forget();
            err = 0;
        }
        container->number = 0;
    }
    if (!err && !container->is_container)
        return fail_in(set->name, ENOENT, "there is no container of this name");
    if (!err && container->number)
        return fail_in(set->name, EINVAL, "this is a later file; name the container's first");
    return err ? err : count_layers(set, container);
}

static int list_file(const struct fileset *set, struct file_id id, const struct summary *container,
                     int visit(const struct listed_file *, void *), void *context)
{
    struct location location;
    struct listed_file file = {.id = id};
    char *path = NULL;
    int err = fileset_locate(set, id, &location);
    if (!err && !(err = fileset_find(&location, container->stamp.identity, &path)))
        err = summarize(path, &file.summary);
    if (!err) {
        const struct summary *it = &file.summary;
        /* While a container is open, or being appended to, its files may differ in identity. */
        bool belongs = it->is_container && it->number == id.number &&
                       (it->stamp.identity == container->stamp.identity ||
                        (!id.scheme && it->is_open != container->is_open));
        file.path = path;
        file.state = belongs ? PRESENT : it->exists ? FOREIGN : MISSING;
        file.pending = is_pending(&location, path);
        bool elsewhere = strncmp(path, location.home, strlen(location.home)) != 0;
        file.home = elsewhere ? location.other_home : location.home;
        err = visit(&file, context);
    }
    free(path);
    location_free(&location);
    return err;
}

int fileset_list_by(const struct fileset *set, const struct summary *container,
                    int visit(const struct listed_file *, void *context), void *context)
{
    int err = 0;
    for (int layer = -1; !err && layer < container->stamp.layers; layer++)
        for (int number = 0; !err && number < container->files; number++) {
            struct file_id id = {container->stamp.scheme, layer, number};
            err = list_file(set, layer < 0 ? original(number) : id, container, visit, context);
        }
    return err;
}

int fileset_list(const struct fileset *set, int visit(const struct listed_file *, void *context),
                 void *context)
{
    struct summary container;
    int err = fileset_summarize(set, true, &container);
    return err ? err : fileset_list_by(set, &container, visit, context);
}

int fileset_advise(const struct fileset *set, int number, int err)
{
    if (!is_absent_or_unsound(err) || err == -E_UNCLOSED || fileset_is_custom(set))
        return err;
    struct error cause = error_take();
    struct summary container, pending = {0};
    struct location location = {0};
    bool is_protected = !fileset_summarize(set, false, &container) && container.stamp.layers;
    if (err == -ENOENT && !number && !fileset_locate(set, original(0), &location))
        (void)summarize_pending(location.home, &pending);
    error_restore(&cause);
    if (is_protected)
        error_append("; it was written with a %s for each file, and sionrepair rebuilds it if "
                     "enough of those survive",
                     scheme_noun(container.stamp.scheme));
    else if (pending.exists)
        error_append("; %s" PENDING " is a replacement that has not been committed",
                     fileset_as_named(set, location.home));
    location_free(&location);
    return err;
}
