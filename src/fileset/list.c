/* All the files of a container: listing them, and pointing a user to the rest. */
#include "fileset/list.h"

#include "fileset/replace.h"
#include "os/folders.h"

/* So many files are tried in search of a redundancy file, once file 0 is lost. */
enum { FIRST_FILES = 8 };

static int summarize_file(const struct fileset *set, struct file_id id, struct summary *summary)
{
    struct location location;
    *summary = (struct summary){0};
    int err = fileset_locate(set, id, &location);
    if (!err)
        err = summarize(location.home, summary);
    if (!err && summary->files > MOST_UNPROVEN && !summary->is_open &&
        is_absent_or_unsound(err = check_index(location.home))) {
        err = unless(-err, err);
        summary->files = MOST_UNPROVEN;
        summary->lost_stamp = true;
    }
    location_free(&location);
    /* A name that leaves no room for a suffix has no file with that suffix. */
    return id.scheme || id.number ? unless(ENAMETOOLONG, err) : err;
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
        err = folder_visit_alike(first.home, note_if_newer,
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
            container->prefix_sum = 0; /* a redundancy file has its own */
        }
    }
    if (!err && !container->is_container && thorough) {
        /* A folder that is absent, or closed to this user, shows no container. */
        err = unless(EACCES, unless(ENOENT, unless(ENOTDIR, find_newest(set, false, container))));
        container->number = 0;
        container->prefix_sum = 0;
    }
    if (!err && !container->is_container)
        return fail_in(set->name, ENOENT, "there is no container of this name");
    if (!err && container->number)
        return fail_in(set->name, EINVAL, "this is a later file; name the container's first");
    return err ? err : count_layers(set, container);
}

static int list_file(struct listing *listing, const struct fileset *set, struct file_id id)
{
    enum { MAX_SURPLUS = 1 << 16 }; /* of lost files: a damaged header can promise millions */
    if (2 * listing->lost > MAX_SURPLUS + listing->count)
        return damaged(listing->files->home, "damaged: it tells of %d files, and few exist",
                       listing->container.files);
    if (grow(&listing->files, &listing->room, listing->count + 1, sizeof *listing->files))
        return -ENOMEM;
    struct listed_file *file = &listing->files[listing->count++];
    struct location location;
    *file = (struct listed_file){.id = id};
    int err = fileset_locate(set, id, &location);
    if (!err && !(err = fileset_find(&location, listing->container.stamp.identity, &file->path)) &&
        !(err = summarize(file->path, &file->summary))) {
        bool elsewhere = strncmp(file->path, location.home, strlen(location.home)) != 0;
        if (!(err = print_new(&file->home, "%s", elsewhere ? location.other_home : location.home)))
            err = inode_examine(file->path, &file->inode);
    }
    file->is_pending = !err && strcmp(file->path, file->home) != 0;
    file->is_present = belongs(&file->summary, id, &listing->container);
    listing->lost += !file->is_present;
    location_free(&location);
    return err;
}

int listing_find_by(struct listing *listing, const struct fileset *set,
                    const struct summary *container)
{
    int err = 0;
    *listing = (struct listing){.container = *container};
    for (int layer = -1; !err && layer < container->stamp.layers; layer++)
        for (int number = 0; !err && number < container->files; number++) {
            struct file_id id = {container->stamp.scheme, layer, number};
            err = list_file(listing, set, layer < 0 ? original(number) : id);
        }
    return err;
}

int listing_find(struct listing *listing, const struct fileset *set, bool thorough)
{
    struct summary container;
    *listing = (struct listing){0};
    int err = fileset_summarize(set, thorough, &container);
    return err ? unless(ENOENT, err) : listing_find_by(listing, set, &container);
}

int listing_find_pending(struct listing *listing, const struct fileset *set)
{
    struct fileset pending = *set;
    *listing = (struct listing){0};
    int err = pending_path(set->name, &pending.name);
    if (!err)
        err = listing_find(listing, &pending, false);
    free(pending.name);
    /* A container whose name leaves no room for the suffix has no pending files. */
    if (err == -ENAMETOOLONG)
        listing_free(listing);
    return unless(ENAMETOOLONG, err);
}

int listing_finish_commit(struct listing *listing, bool only_counts, int *renamed)
{
    int err = 0;
    for (size_t i = 0; !err && i < listing->count; i++) {
        struct listed_file *file = &listing->files[i];
        struct summary replaced;
        if (!file->is_present || !file->is_pending || (err = summarize(file->home, &replaced)) ||
            (replaced.exists && !is_later_file(&replaced, file->id)))
            continue;
        ++*renamed;
        if (!only_counts &&
            !(err = complete_replacement(file->home, file->summary.stamp.identity, 0))) {
            file->path[strlen(file->home)] = 0;
            file->is_pending = false;
        }
    }
    return err;
}

void listing_free(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++) {
        free(listing->files[i].path);
        free(listing->files[i].home);
    }
    free(listing->files);
    *listing = (struct listing){0};
}

const struct listed_file *listed_with(const struct listing *listing, struct file_id id)
{
    size_t at = (size_t)(id.scheme ? id.layer + 1 : 0) * listing->container.files + id.number;
    bool has = at < listing->count && !memcmp(&listing->files[at].id, &id, sizeof id);
    return has ? &listing->files[at] : NULL;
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
        (void)summarize(location.pending, &pending);
    error_restore(&cause);
    if (is_protected)
        error_append("; it was written with a %s for each file, and sionrepair rebuilds it if "
                     "enough of those survive",
                     scheme_noun(container.stamp.scheme));
    else if (pending.exists)
        error_append("; %s is a replacement that has not been committed",
                     fileset_as_named(set, location.pending));
    location_free(&location);
    return err;
}
