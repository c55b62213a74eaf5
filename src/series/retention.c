/* Judging checkpoints by their files, and pruning. */
#include "series/retention.h"

/* So that a large `keep` costs nothing, the older ones are taken to be usable once so many are. */
enum { MOST_JUDGED = 16 };

/* Whether the file is there, and as long as it was. One that cannot be examined is not counted on.
 * One in an archive is, as reading its header would fetch all of it. */
static bool looks_whole(struct folder *folder, struct step_file *file)
{
    char *path;
    struct inode_facts now = {0};
    struct summary it;
    bool is_there =
        !folder_path_of(folder, file->name, &path) && !path_examine(path, &now) && now.is_regular;
    bool is_archived = is_there && !file->facts.size && path_is_archived(path);
    if (is_there && !file->facts.size && !is_archived && !summarize(path, &it) && it.is_container &&
        !it.is_open && !it.is_cut && it.number == file->parsed.id.number) {
        file->facts = (struct file_facts){now.size, it.stamp.identity, it.stamp.generation,
                                          it.files, it.stamp.scheme,   it.stamp.layers};
        folder->generation = max64(folder->generation, it.stamp.generation);
    }
    error_forget();
    free(path);
    return is_archived || (is_there && file->facts.size && now.size >= file->facts.size);
}

/* A file that looks whole. */
struct sighting {
    int64_t step;
    struct file_id id;
    struct file_facts facts;
};

static int by_step_and_number(const void *left, const void *right)
{
    const struct sighting *a = left, *b = right;
    return a->step != b->step             ? compare64(a->step, b->step)
           : a->id.number != b->id.number ? compare64(a->id.number, b->id.number)
           : a->id.scheme != b->id.scheme ? compare64(a->id.scheme, b->id.scheme)
                                          : compare64(a->id.layer, b->id.layer);
}

/* A step that was written again may have files of two containers, and a reader takes the newer. If
 * no header is known, the names must tell how many files there are. */
static struct file_facts facts_of_container(const struct sighting *files, size_t count)
{
    struct file_facts newest = {.files = files[count - 1].id.number + 1};
    for (const struct sighting *it = files; it < files + count; it++)
        if (it->facts.size && (!newest.size || it->facts.generation > newest.generation))
            newest = it->facts;
    return newest;
}

static bool is_part_of(const struct sighting *file, const struct file_facts *container)
{
    const struct file_id *id = &file->id;
    return (!file->facts.size || file->facts.identity == container->identity) &&
           id->number < container->files &&
           (!id->scheme || (id->scheme == container->scheme && id->layer < container->layers));
}

/* The groups of a parity do not show in names, so all lost files are taken to be of one group. */
static bool is_usable(const struct sighting *files, size_t count)
{
    struct file_facts container = facts_of_container(files, count);
    int originals = 0, with_any = 0, with_all = 0, of_number = 0;
    const struct sighting *last = NULL;
    for (const struct sighting *it = files; it < files + count; it++) {
        if (!is_part_of(it, &container) || (last && !by_step_and_number(last, it)))
            continue;
        of_number = last && last->id.number == it->id.number ? of_number + 1 : 1;
        originals += !it->id.scheme;
        with_any += of_number == 1;
        with_all += of_number == 1 + container.layers;
        last = it;
    }
    return originals == container.files ||
           (container.scheme == BUDDY && with_any == container.files) ||
           (container.scheme == PARITY && container.files - with_all <= container.layers);
}

int count_usable(struct folder *folder, struct team *team, const struct checkpoint *first,
                 size_t count, int64_t *usable)
{
    struct buffer seen = {0};
    for (const struct checkpoint *it = first; it < first + count; it++)
        for_each_file_in (file, folder, only(it->step))
            if (is_committed(file) && it->step <= folder->horizon && looks_whole(folder, file))
                put(&seen, &(struct sighting){it->step, file->parsed.id, file->facts},
                    sizeof(struct sighting));
    int err = team_gather(team, 0, &seen);
    struct sighting *all = (void *)seen.data;
    size_t sightings = err ? 0 : seen.size / sizeof *all;
    sort(all, sightings, sizeof *all, by_step_and_number);
    *usable = 0;
    for (size_t start = 0, end = 0; start < sightings; start = end) {
        while (end < sightings && all[end].step == all[start].step)
            end++;
        *usable += is_usable(all + start, end - start);
    }
    buffer_free(&seen);
    return team_exchange(team, err, NULL, usable);
}

/* Goes down from *end until so many are found usable, or only spared ones are left. */
static int pass_usable(struct folder *folder, struct team *team, int64_t *wanted, size_t *end)
{
    int err = 0;
    for (int64_t usable = 0; !err && *wanted && *end > folder->spared; *wanted -= usable) {
        size_t count = min64(*wanted, (int64_t)(*end - folder->spared));
        *end -= count;
        err = count_usable(folder, team, folder->checkpoints + *end, count, &usable);
    }
    return err;
}

int find_superseded(struct folder *folder, struct team *team, int64_t keep, size_t *end)
{
    int64_t judged = min64(keep, MOST_JUDGED), wanted = judged;
    *end = folder->count;
    int err = (int64_t)(folder->count - folder->spared) > keep
                  ? pass_usable(folder, team, &wanted, end)
                  : 0;
    *end = err || wanted ? folder->spared
                         : (size_t)max64((int64_t)folder->spared, (int64_t)*end - (keep - judged));
    return err;
}

int prepare_pruning(struct folder *folder, struct team *team, int64_t keep)
{
    /* At least the newest, from whose generation the next goes on. */
    int64_t wanted = keep == INT64_MAX ? 1 : max64(1, min64(keep - 1, MOST_JUDGED));
    return pass_usable(folder, team, &wanted, &(size_t){folder->count});
}

int find_stamp(struct folder *folder, struct team *team, int64_t step, struct stamp *stamp)
{
    struct file_facts newest = {0};
    for_each_file_in (file, folder, only(step))
        if (is_committed(file) && step <= folder->horizon && looks_whole(folder, file) &&
            (!newest.size || file->facts.generation > newest.generation))
            newest = file->facts;
    *stamp = (struct stamp){.generation = newest.generation};
    int err = team_exchange(team, 0, NULL, &stamp->generation);
    stamp->identity = stamp->generation == newest.generation ? newest.identity : 0;
    return team_exchange(team, err, NULL, &stamp->identity);
}

int prune(struct folder *folder, struct team *team, int64_t keep, const struct record *record)
{
    size_t end, first = folder->spared, spared = first;
    int err = find_superseded(folder, team, keep, &end);
    for (size_t i = first; i < end; i++) {
        struct checkpoint *it = &folder->checkpoints[i];
        it->is_superseded = !record_spares(record, it->step, i ? it[-1].step : -1);
        spared += !it->is_superseded;
    }
    if (spared < end)
        err = folder_prune(folder, team, first);
    if (!err)
        folder->spared = spared;
    return err;
}
