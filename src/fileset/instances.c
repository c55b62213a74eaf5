/* Looking at files, and choosing among them. */
#include "fileset/instances.h"

#include <stdio.h>

#include "format/crc.h"
#include "os/quirks.h"
#include "os/thread.h"

/* A writer that sets no mark, such as SIONlib, leaves the closing fields 0 until its close. */
static int find_if_open(const struct source *source, const struct header *header, bool *is_open)
{
    int32_t blocks = 0;
    int64_t at = header_size(header->slots) - CLOSING_SIZE;
    int err = 0;
    if (!header->flag2 && source->size >= at + CLOSING_SIZE)
        err = source->read(source->file, &blocks, sizeof blocks, at);
    *is_open = header_is_marked(header) || (!header->flag2 && !blocks);
    return err;
}

struct summary summary_of(const struct header *header, int64_t identity, bool is_open)
{
    return (struct summary){.stamp.identity = identity,
                            .files = header->files,
                            .number = file_number(header),
                            .slots = header->slots,
                            .prefix_sum = crc_of_text(header->prefix),
                            .exists = true,
                            .is_container = true,
                            .lost_stamp = header->format >= 5 && header->flag2 > 0 && !identity,
                            .is_open = is_open,
                            .is_appending = is_open && (header->flag2 & MARK_APPENDING)};
}

bool belongs(const struct summary *file, struct file_id id, const struct summary *container)
{
    int64_t own = file->stamp.identity, wanted = container->stamp.identity;
    if (!file->is_container || file->number != id.number || id.number >= container->files)
        return false;
    if (own && own == wanted)
        return true;
    /* An append gives the files a new identity one by one, and a close without trailers takes it
     * away likewise. */
    bool is_changing = !id.scheme && file->is_open != container->is_open &&
                       (!own || !wanted || file->is_appending || container->is_appending);
    /* Where there is no identity to go by, the headers have to agree. */
    return (own == wanted || is_changing || file->lost_stamp || container->lost_stamp) &&
           file->files == container->files &&
           (id.scheme || !container->prefix_sum || file->prefix_sum == container->prefix_sum);
}

static int summarize_once(const char *path, struct summary *summary)
{
    struct part part;
    struct source source;
    struct header header = {0};
    struct stamp stamp = {0};
    bool is_open = false;
    int err = part_open(&part, path, READ_ONLY);
    *summary = (struct summary){.exists = err != -ENOENT && err != -ENOTDIR};
    if (!err && !(err = part_source(&part, &source)) &&
        !(err = decode_stamp(&source, &header, &stamp)) &&
        !(err = find_if_open(&source, &header, &is_open))) {
        *summary = summary_of(&header, stamp.identity, is_open);
        summary->permissions = part.permissions;
        summary->is_cut =
            summary->lost_stamp || stamp.trailer_size > source.size - max64(header.flag2, 0);
    }
    summary->stamp = stamp;
    if (!stamp.generation)
        summary->stamp.generation = part.changed;
    return part_close_and_free(&part, err);
}

int summarize(const char *path, struct summary *summary)
{
    int err, retries = 0;
    do
        err = summarize_once(path, summary);
    while (retries_if_stale(err == -ESTALE, &retries));
    if (!is_absent_or_unsound(err) && err != -EISDIR && err != -ENOTDIR)
        return err;
    error_forget();
    return 0;
}

int summarize_pending(const char *home, struct summary *summary)
{
    char *path;
    *summary = (struct summary){0};
    int err = pending_path(home, &path);
    if (!err)
        err = summarize(path, summary);
    free(path);
    return err;
}

int load_closed(struct part *part, const char *path, struct index *index, bool verify)
{
    struct source source;
    int err = part_open(part, path, READ_ONLY);
    if (!err)
        err = part_source(part, &source);
    if (!err)
        err = decode_index(&source, index, verify);
    /* Others will see the identity even in a trailer that this reader has passed over. */
    struct stamp stamp = index->stamp;
    if (!err && !stamp.identity && index->header.flag2)
        err = decode_stamp(&source, &(struct header){0}, &stamp);
    part_expect(part, stamp.identity);
    return first_error(err, part_close(part));
}

void unload_closed(struct part *part, struct index *index)
{
    part_free(part);
    index_free(index);
}

int check_index(const char *path)
{
    struct part part = {0};
    struct index index = {0};
    int err = load_closed(&part, path, &index, true);
    unload_closed(&part, &index);
    return err;
}

bool name_comes_back(const char *home)
{
    char previous[PATH_MAX + sizeof PREVIOUS];
    if (!has_met_name_cache())
        return false;
    (void)snprintf(previous, sizeof previous, "%s" PREVIOUS, home);
    for (int64_t waited = 0, pause = 0;; waited += pause) {
        bool is_committing = path_exists(previous);
        if (path_exists(home))
            return true;
        if (!is_committing || waited > SECOND)
            return false;
        back_off(&pause, SECOND / 10);
    }
}

int fileset_load_first(const struct fileset *set, struct location *location, struct part *part,
                       struct index *index, bool verify)
{
    int err = fileset_locate(set, original(0), location);
    /* A program that names the files itself may still keep file 0 under the plain name. */
    if (!err && set->namer && !set->router && !path_exists(location->home)) {
        struct location plain;
        err = fileset_locate(&(struct fileset){.name = set->name, .folder = set->folder},
                             original(0), &plain);
        if (!err && path_exists(plain.home)) {
            location_free(location);
            *location = plain;
        } else {
            location_free(&plain);
        }
    }
    if (err)
        return err;
    err = load_closed(part, location->home, index, verify);
    for (int retries = 0; retries_if_stale(
             err == -ESTALE || (err == -ENOENT && name_comes_back(location->home)), &retries);) {
        unload_closed(part, index);
        err = load_closed(part, location->home, index, verify);
    }
    return err;
}

static int find_at(const char *home, int64_t identity, char **path)
{
    /* The home again, since a writer may have renamed the pending file between two looks. */
    static const char *const ends[] = {"", PENDING, ""};
    int err = 0;
    for (size_t i = 0; !err && !*path && i < sizeof ends / sizeof *ends; i++) {
        struct summary summary;
        if (!(err = print_new(path, "%s%s", home, ends[i])))
            err = summarize(*path, &summary);
        if (err || !summary.is_container || summary.stamp.identity != identity ||
            (*ends[i] && (!identity || summary.is_open))) {
            free(*path);
            *path = NULL;
        }
    }
    return err;
}

int fileset_find(const struct location *location, int64_t identity, char **path)
{
    *path = NULL;
    int err = find_at(location->home, identity, path);
    if (!err && location->other_home)
        err = find_at(location->other_home, identity, path);
    return err || *path ? err : print_new(path, "%s", location->home);
}
