/* Making a catalog, so that no member has to hold the boxes of all.
 *
 * Each keeper joins its entries to batches, and sends their outlines and the attributes to
 * *clerks*: one member for each name. A clerk joins the outlines of an array, and tells all members
 * the array's description and a checksum of its map. Then each different map is told once. */
#include "array/catalog.h"

#include "format/crc.h"

/* If all entries together are no more than this, every reader gets them. That costs little, and
 * spares a read without communication its own scan. It is a variable so that tests can lower it. */
int64_t catalog_most_pooled = MiB;

struct survey {
    const struct container *container;
    struct team *team;
    struct catalog *catalog;
    struct messages to_clerks;
    struct buffer repeated; /* at a clerk: the cuts of the batches that later ones hide */
    struct buffer body;     /* of the entry that is being made */
    struct buffer maps;     /* at a clerk */
};

/* What a clerk tells of an array, as the body of an entry. Followed by the name and the flaw. */
struct heading {
    struct description description;
    int64_t nboxes;
    uint64_t map_sum;
    int64_t map_at, map_size; /* in the clerk's maps */
    int32_t flawed_tasks[2];
};

/* A *cut* is a checksum of a batch's corners. Equal cuts show batches with the same boxes, as when
 * all ranks have written the whole array. It travels as the body of an entry whose `at` is
 * A_CUT. */
struct cut {
    uint64_t name_sum, corner_sum;
    int64_t rank;
};

enum { A_CUT = -1 };

/* The keepers' part. */

/* Adds the batch to those of its stream. They come in the order of their names. */
static int keep_batch(struct joined *joined, void *context)
{
    const struct survey *survey = context;
    const struct container *container = survey->container;
    const struct description *it = &joined->description;
    struct batches *batches =
        &survey->catalog
             ->batches[container_find(container, joined->first.task) - container->streams];
    char *name = NULL;
    int err = grow(&batches->items, &batches->room, batches->count + 1, sizeof *batches->items);
    if (err || (err = print_new(&name, "%.*s", it->name_length, it->name)))
        return err;
    batches->items[batches->count++] = (struct batch){name, joined->boxes};
    joined->boxes = (struct box_set){0};
    return 0;
}

/* Where members have pooled their entries, each still speaks only for its own streams. */
static bool is_keeper(const struct survey *survey, int task)
{
    return survey->container->mode.writes ||
           keeper_of(survey->container, survey->team, task) == survey->team->rank;
}

static void send_to_clerk(struct survey *survey, uint32_t name_sum, const struct entry *entry)
{
    entry_put(message_more_to(&survey->to_clerks, (int)(name_sum % survey->team->size)), entry);
}

static uint64_t sum_of_name(const struct description *description)
{
    return crc64(0, description->name, description->name_length);
}

static void send_cut(struct survey *survey, uint32_t name_sum, const struct joined *joined)
{
    const struct box_set *boxes = &joined->boxes;
    struct cut it = {sum_of_name(&joined->description),
                     crc64(1, boxes->corners, boxes->count * 2 * boxes->ndims * sizeof(int64_t)),
                     rank_of_task(survey->container, survey->catalog, joined->first.task)};
    send_to_clerk(survey, name_sum,
                  &(struct entry){.at = A_CUT, .body = {.next = (char *)&it, .left = sizeof it}});
}

/* An outline travels as the entry of a box, whose `at` is the number of boxes. A box that disagrees
 * with the batch follows it, so that the clerk finds the same flaw. */
static int send_outline(struct joined *joined, void *context)
{
    struct survey *survey = context;
    struct description outline = joined->description;
    const struct box_set *boxes = &joined->boxes;
    struct region bounds = {0};
    if (!is_keeper(survey, joined->first.task))
        return keep_batch(joined, survey);
    for (size_t i = 0; i < boxes->count; i++) {
        struct region region = region_of(&boxes->items[i], boxes->ndims);
        region_widen(&bounds, &region);
    }
    for (int d = 0; d < bounds.ndims; d++) {
        outline.start[d] = bounds.from[d];
        outline.count[d] = bounds.to[d] - bounds.from[d];
    }
    survey->body.size = 0;
    description_put(&survey->body, &outline);
    uint32_t name_sum = crc32c(0, outline.name, outline.name_length);
    struct entry entry = {joined->first.task, false, (int64_t)boxes->count,
                          reader_of(&survey->body)};
    send_to_clerk(survey, name_sum, &entry);
    if (boxes->count && !outline.list && !survey->container->mode.writes)
        send_cut(survey, name_sum, joined);
    joined->flawed.at = INT64_MAX;
    if (joined->flaw.text)
        send_to_clerk(survey, name_sum, &joined->flawed);
    return first_error(buffer_status(&survey->body), keep_batch(joined, survey));
}

static int send_attributes(struct survey *survey, const struct buffer *entries)
{
    int err = 0;
    for (struct reader rest = reader_of(entries); !err && rest.left;) {
        struct entry entry = entry_take(&rest);
        struct reader body = entry.body;
        struct attribute it;
        if (entry.is_attribute && is_keeper(survey, entry.task) &&
            !(err = attribute_take(&body, &it)))
            send_to_clerk(survey, crc_of_text(it.array) + crc_of_text(it.name), &entry);
    }
    return err;
}

/* The clerks' part. */

static int by_name_and_rank(const void *left, const void *right)
{
    const struct cut *a = left, *b = right;
    return a->name_sum != b->name_sum ? compare64((int64_t)a->name_sum, (int64_t)b->name_sum)
                                      : compare64(a->rank, b->rank);
}

static int by_corners(const void *left, const void *right)
{
    const struct cut *a = left, *b = right;
    return a->corner_sum != b->corner_sum
               ? compare64((int64_t)a->corner_sum, (int64_t)b->corner_sum)
               : by_name_and_rank(a, b);
}

/* Takes the cuts out of the entries, and keeps those that a later rank repeats. */
static int find_repeated(struct survey *survey, struct buffer *entries)
{
    struct buffer others = {0};
    for (struct reader rest = reader_of(entries); rest.left;) {
        struct entry entry = entry_take(&rest);
        if (entry.at == A_CUT)
            put(&survey->repeated, entry.body.next, entry.body.left);
        else
            entry_put(&others, &entry);
    }
    buffer_free(entries);
    *entries = others;
    struct cut *all = (void *)survey->repeated.data;
    size_t count = survey->repeated.size / sizeof *all, kept = 0;
    sort(all, count, sizeof *all, by_corners);
    for (size_t i = 0; i + 1 < count; i++)
        if (all[i].corner_sum == all[i + 1].corner_sum && all[i].name_sum == all[i + 1].name_sum)
            all[kept++] = all[i];
    survey->repeated.size = kept * sizeof *all;
    sort(all, kept, sizeof *all, by_name_and_rank);
    return first_error(buffer_status(entries), buffer_status(&survey->repeated));
}

static bool is_repeated(const struct survey *survey, const struct joined *joined, int task)
{
    size_t count = survey->repeated.size / sizeof(struct cut);
    return count &&
           bsearch(&(struct cut){sum_of_name(&joined->description),
                                 .rank = rank_of_task(survey->container, survey->catalog, task)},
                   survey->repeated.data, count, sizeof(struct cut), by_name_and_rank);
}

static int put_heading(struct joined *joined, void *context)
{
    struct survey *survey = context;
    struct buffer *maps = &survey->maps, *body = &survey->body;
    struct heading it = {joined->description, .map_at = (int64_t)maps->size,
                         .flawed_tasks = {joined->flaw.tasks[0], joined->flaw.tasks[1]}};
    put64(maps, joined->boxes.ndims);
    put64(maps, (int64_t)joined->boxes.count);
    for (size_t i = 0; i < joined->boxes.count; i++) {
        box_ref outline = &joined->boxes.items[i];
        box_put(maps,
                &(struct box){outline->from, outline->to, it.nboxes, .task = outline->task,
                              .is_repeated = is_repeated(survey, joined, outline->task)},
                joined->boxes.ndims);
        it.nboxes += outline->at;
    }
    if (maps->failed)
        return out_of_memory();
    it.map_size = (int64_t)maps->size - it.map_at;
    it.map_sum = crc64(1, maps->data + it.map_at, it.map_size);

    body->size = 0;
    put(body, &it, sizeof it);
    put(body, it.description.name, it.description.name_length);
    put_text(body, "");
    put_text(body, joined->flaw.text ? joined->flaw.text : "");
    entry_put(&survey->catalog->entries,
              &(struct entry){survey->team->rank, .body = reader_of(body)});
    return buffer_status(body);
}

/* Leaves in the catalog's entries what this clerk has to tell. */
static int sum_up(struct survey *survey, struct messages *received)
{
    struct catalog *catalog = survey->catalog;
    struct buffer entries = {0};
    messages_take_texts(received, &entries);
    int err = buffer_status(&entries);
    if (!err && !(err = find_repeated(survey, &entries)))
        err = join_entries(survey->container, catalog, &entries, false, put_heading, survey);
    for (struct reader rest = reader_of(&entries); !err && rest.left;) {
        struct entry entry = entry_take(&rest);
        if (entry.is_attribute)
            entry_put(&catalog->entries, &entry);
    }
    buffer_free(&entries);
    /* Every task may have written the same long attribute, and not every member needs all those. */
    return err || (err = buffer_status(&catalog->entries))
               ? err
               : attributes_drop_repeated(survey->container, catalog);
}

/* Every member's part. */

/* Which map an array has, and who can tell it. */
struct map_source {
    uint64_t sum;
    int64_t clerk, at, size;
    const char *name; /* of the array */
};

static int by_array_name(const void *left, const void *right)
{
    return strcmp(((const struct array *)left)->name, ((const struct array *)right)->name);
}

static int list_arrays(struct catalog *catalog, struct buffer *sources)
{
    size_t room = 0;
    for (struct reader rest = reader_of(&catalog->entries); rest.left;) {
        struct entry entry = entry_take(&rest);
        struct heading it;
        if (entry.is_attribute)
            continue;
        if (grow(&catalog->arrays, &room, catalog->narrays + 1, sizeof *catalog->arrays))
            return -ENOMEM;
        take(&entry.body, &it, sizeof it);
        const char *name = it.description.name = take_text(&entry.body);
        const char *flaw = take_text(&entry.body);
        catalog->arrays[catalog->narrays++] =
            (struct array){name, it.description, it.nboxes,
                           .flaw = {*flaw ? flaw : NULL, {it.flawed_tasks[0], it.flawed_tasks[1]}}};
        put(sources, &(struct map_source){it.map_sum, entry.task, it.map_at, it.map_size, name},
            sizeof(struct map_source));
    }
    sort(catalog->arrays, catalog->narrays, sizeof *catalog->arrays, by_array_name);
    return buffer_status(sources);
}

static int by_sum_and_place(const void *left, const void *right)
{
    const struct map_source *a = left, *b = right;
    return a->sum != b->sum       ? (a->sum > b->sum) - (a->sum < b->sum)
           : a->clerk != b->clerk ? compare64(a->clerk, b->clerk)
                                  : compare64(a->at, b->at);
}

static int take_maps(struct catalog *catalog)
{
    int err = 0;
    for (struct reader rest = reader_of(&catalog->outlines); !err && rest.left;) {
        struct box_set *map = &catalog->maps[take64(&rest)];
        map->ndims = (int)take64(&rest);
        for (int64_t left = take64(&rest); !err && left; left--)
            err = box_set_add(map, box_take(&rest, map->ndims));
    }
    return err;
}

/* Collective. Of the clerks that have equal maps, the first tells it. */
static int share_maps(struct survey *survey, int err, const struct buffer *sources)
{
    struct catalog *catalog = survey->catalog;
    struct map_source *all = (void *)sources->data;
    size_t count = err || !all ? 0 : catalog->narrays, different = 0;
    sort(all, count, sizeof *all, by_sum_and_place);
    for (size_t i = 0; i < count; i++)
        different += !i || all[i].sum != all[i - 1].sum;
    if (!err)
        err = ALLOCATE(catalog->maps, different);
    for (size_t i = 0; !err && i < count; i++) {
        bool is_new = !i || all[i].sum != all[i - 1].sum;
        if (is_new && all[i].clerk == survey->team->rank) {
            put64(&catalog->outlines, catalog->nmaps);
            put(&catalog->outlines, survey->maps.data + all[i].at, all[i].size);
        }
        catalog->nmaps += is_new;
        catalog_array(catalog, all[i].name)->map = &catalog->maps[catalog->nmaps - 1];
    }
    buffer_free(&survey->maps);
    err = team_pool(survey->team, err, &catalog->outlines);
    return err ? err : take_maps(catalog);
}

static int run_survey(struct survey *survey, int err, struct buffer *entries)
{
    const struct container *container = survey->container;
    struct catalog *catalog = survey->catalog;
    struct buffer sources = {0};
    if (!err && !(err = join_entries(container, catalog, entries, true, send_outline, survey)))
        err = send_attributes(survey, entries);
    buffer_free(entries);
    messages_join(&survey->to_clerks);
    if (!(err = team_exchange(survey->team, err, &survey->to_clerks, NULL)))
        err = sum_up(survey, &survey->to_clerks);
    if (!(err = team_pool(survey->team, err, &catalog->entries)) &&
        !(err = list_arrays(catalog, &sources)))
        err = attributes_list(container, catalog);
    if (!container->mode.writes)
        err = share_maps(survey, err, &sources);
    messages_free(&survey->to_clerks);
    buffer_free(&survey->body);
    buffer_free(&survey->repeated);
    buffer_free(&survey->maps);
    buffer_free(&sources);
    return err;
}

static int provide_batches(const struct container *container, struct catalog *catalog)
{
    int err = ALLOCATE(catalog->batches, container->nstreams);
    catalog->nstreams = err ? 0 : container->nstreams;
    return err;
}

int catalog_survey(const struct container *container, int err, struct buffer *entries,
                   struct catalog *catalog)
{
    struct survey survey = {container, container->team, .catalog = catalog};
    return run_survey(&survey, err ? err : provide_batches(container, catalog), entries);
}

static int scan(struct container *container, int task, struct buffer *entries)
{
    int err = container_select(container, &container->streams[task]);
    return err ? err : entries_scan(container->current, entries);
}

int catalog_scan(struct container *container, int task)
{
    struct survey survey = {container, .catalog = catalog_of(container)};
    struct batches *batches = &survey.catalog->batches[task];
    struct stream *current = container->current;
    struct buffer entries = {0};
    int err = first_error(scan(container, task, &entries), buffer_status(&entries));
    if (!(err = first_error(err, container_select(container, current))))
        err = join_entries(container, survey.catalog, &entries, true, keep_batch, &survey);
    buffer_free(&entries);
    if (err)
        batches_clear(batches);
    batches->are_known = !err;
    return err;
}

static int scan_share(struct container *container, const struct team *team, struct catalog *catalog,
                      struct buffer *entries)
{
    struct stream *current = container->current;
    int err = 0;
    for (int task = 0; !err && container->overview.keyval && task < container->nstreams; task++)
        if ((catalog->batches[task].are_known = keeper_of(container, team, task) == team->rank))
            err = scan(container, task, entries);
    return first_error(first_error(err, buffer_status(entries)),
                       container_select(container, current));
}

/* The writers' ranks give the order, if the labels are ranks. */
static int labels_are_ranks(const struct container *container, bool *are)
{
    bool *seen;
    int err = ALLOCATE(seen, container->nstreams);
    *are = !err;
    for (int i = 0; *are && i < container->nstreams; i++) {
        int64_t label = container->streams[i].label;
        *are = label >= 0 && label < container->nstreams && !seen[label];
        if (*are)
            seen[label] = true;
    }
    free(seen);
    return err;
}

/* Collective: gives every member all entries, if they are few, or if some member may need boxes
 * from a stream that it cannot scan. */
static int pool_if_needed(const struct container *container, struct team *team, int err,
                          struct catalog *catalog, struct buffer *entries)
{
    const struct fetch_needs *needs = container->fileset.hints.needs;
    bool is_needed = container->is_scattered && (!needs || needs->all_boxes);
    enum { SIZE, IS_NEEDED };
    struct maxima most = {{[SIZE] = (int64_t)entries->size, [IS_NEEDED] = is_needed}};
    err = team_exchange_many(team, err, NULL, &most);
    if (err || (!most.of[IS_NEEDED] && most.of[SIZE] > catalog_most_pooled / team->size))
        return err;
    for (int task = 0; task < catalog->nstreams; task++)
        catalog->batches[task].are_known = true;
    return team_pool(team, 0, entries);
}

static void catalog_free(void *catalog)
{
    catalog_clear(catalog);
    free(catalog);
}

int catalog_make(struct container *container, struct team *team, int err)
{
    struct catalog catalog = {0}, *kept = NULL;
    struct buffer entries = {0};
    if (!err && !(err = labels_are_ranks(container, &catalog.labels_are_ranks)) &&
        !(err = provide_batches(container, &catalog)))
        err = scan_share(container, team, &catalog, &entries);
    err = pool_if_needed(container, team, err, &catalog, &entries);
    err = run_survey(&(struct survey){container, team, .catalog = &catalog}, err, &entries);
    if (err || (err = ALLOCATE(kept, 1))) {
        catalog_clear(&catalog);
        return err;
    }
    *kept = catalog;
    container->attachment = kept;
    container->free_attachment = catalog_free;
    return 0;
}
