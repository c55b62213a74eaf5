/* The groups of a container: as a writer forms them, and as a recovery finds and changes them. */
#include "redundancy/grouping.h"

static int64_t place_of(const struct inventory *inventory, int file, enum unit_of_loss unit)
{
    const struct holder *holder = &inventory->holders[file];
    return unit == NODE     ? holder->node
           : unit == FOLDER ? process_of(inventory, holder->member)->folder
                            : file;
}

int form_groups(const struct inventory *inventory, enum unit_of_loss unit, int wished_size,
                struct buffer *list)
{
    int64_t *places;
    int err = ALLOCATE(places, inventory->files);
    for (int file = 0; !err && file < inventory->files; file++)
        places[file] = place_of(inventory, file, unit);
    if (!err)
        err = groups_form(places, inventory->files, wished_size, inventory->layers, list);
    free(places);
    return err;
}

int list_members(const struct inventory *inventory, struct membership **members)
{
    size_t count;
    int err = ALLOCATE(*members, inventory->files);
    for (const struct parity_group *it = groups_in(&inventory->scheme_state, &count); !err && count;
         count--, it++)
        for (int position = 0; position < it->size; position++)
            (*members)[it->files[position]] = (struct membership){it, position, 0};
    return err;
}

struct naming {
    struct reader group;
    int64_t instance, parity_size;
    int layer;
};

static int by_group(const void *left, const void *right)
{
    const struct reader *a = &((const struct naming *)left)->group,
                        *b = &((const struct naming *)right)->group;
    return a->left != b->left ? compare64((int64_t)a->left, (int64_t)b->left)
                              : memcmp(a->next, b->next, a->left);
}

static bool looks_like_parity(const struct owned_file *file)
{
    const struct index *index = &file->index;
    if (file->id.scheme != PARITY || index->header.slots != PARITY_FILE_STREAMS ||
        index->header.blocks != 1)
        return false;
    int64_t described = contents_length(&index->slots[GROUP_STREAM].contents);
    return described >= LAYER_BYTES && described <= (int64_t)sizeof(struct parity_group) * 2;
}

static int tell_own_groups(const struct inventory *inventory, struct buffer *told)
{
    int err = 0;
    for (size_t i = 0; !err && i < inventory->count; i++) {
        struct owned_file *file = inventory->loaded[i];
        if (!file || !looks_like_parity(file))
            continue;
        put64(told, i);
        put64(told, contents_length(&file->index.slots[PARITY_STREAM].contents));
        put64(told, contents_length(&file->index.slots[GROUP_STREAM].contents) - LAYER_BYTES);
        err = parity_file_read(file, GROUP_STREAM, told);
    }
    return err;
}

static int collect_groups(const struct inventory *inventory, struct reader told,
                          struct found_groups *found)
{
    struct naming *all;
    size_t count = 0;
    if (ALLOCATE(found->of_instance, inventory->count) || ALLOCATE(all, inventory->count))
        return -ENOMEM;
    for (; told.left; count++) {
        all[count].instance = take64(&told);
        all[count].parity_size = take64(&told);
        all[count].group.left = take64(&told);
        all[count].group.next = view(&told, all[count].group.left);
        all[count].layer = take32(&told);
    }
    sort(all, count, sizeof *all, by_group);
    for (const struct naming *it = all; it < all + count; it++) {
        struct parity_group group;
        struct file_id id = inventory->instances[it->instance].id;
        if (!group_take(it->group, inventory->files, inventory->layers, &group))
            continue;
        if (it == all || by_group(it - 1, it))
            put(&found->list, &group, sizeof group);
        int position = position_in(&group, id.number);
        if (position >= 0 && it->layer == id.layer && id.layer < inventory->layers &&
            it->parity_size == parity_size(&group, inventory->layers, id.layer, position))
            found->of_instance[it->instance] = found->list.size / sizeof group;
    }
    free(all);
    return buffer_status(&found->list);
}

int find_groups(struct inventory *inventory, int err, struct found_groups *found)
{
    struct buffer told = {0};
    err = inventory_find_sound(inventory, err, PARITY, false, NULL);
    err =
        team_pool(inventory->container->team, err ? err : tell_own_groups(inventory, &told), &told);
    if (!err)
        err = collect_groups(inventory, reader_of(&told), found);
    buffer_free(&told);
    return err;
}

void found_free(struct found_groups *found)
{
    buffer_free(&found->list);
    free(found->of_instance);
}

int64_t parity_in(const struct inventory *inventory, const struct found_groups *found,
                  const struct parity_group *group, int layer, int position)
{
    struct file_id id = {PARITY, layer, group->files[position]};
    size_t nth = group - groups_in(&found->list, &(size_t){0});
    for (int64_t at = inventory_instance(inventory, id, 1 << SOUND);
         at >= 0 && (size_t)at < inventory->count && inventory->instances[at].id.layer == layer &&
         inventory->instances[at].id.number == id.number;
         at++)
        if (found->of_instance[at] == nth + 1)
            return at;
    return -1;
}

static bool is_spread(const struct inventory *inventory, const struct parity_group *group)
{
    for (int a = 0; a < group->size; a++)
        for (int b = 0; b < a; b++)
            if (place_of(inventory, group->files[a], FOLDER) ==
                place_of(inventory, group->files[b], FOLDER))
                return false;
    return true;
}

/* Lists groups that were found and do not overlap. Gives whether they take in every file. */
static int keep_groups(const struct inventory *inventory, const struct found_groups *found,
                       struct buffer *kept, bool *all_files, bool *all_spread)
{
    bool *grouped;
    size_t count;
    int files = 0, err = ALLOCATE(grouped, inventory->files);
    *all_spread = true;
    for (const struct parity_group *it = groups_in(&found->list, &count); !err && count;
         count--, it++) {
        bool overlaps = false;
        for (int position = 0; position < it->size; position++)
            overlaps |= grouped[it->files[position]];
        if (overlaps)
            continue;
        for (int position = 0; position < it->size; position++)
            grouped[it->files[position]] = true;
        files += it->size;
        *all_spread &= is_spread(inventory, it);
        put(kept, it, sizeof *it);
    }
    *all_files = files == inventory->files;
    free(grouped);
    return first_error(err, buffer_status(kept));
}

/* In a single folder, parity is meant only for the loss of files. */
static void warn_of_crowding(const struct inventory *inventory)
{
    const struct container *container = inventory->container;
    int file = 0;
    while (file < inventory->files &&
           place_of(inventory, file, FOLDER) == place_of(inventory, 0, FOLDER))
        file++;
    if (file < inventory->files && is_root(container) && !container->mode.quiet)
        warn(ROOT, container->fileset.name,
             "its files now lie on too few nodes for parity=%d to cover the loss of any %d",
             inventory->layers, inventory->layers);
}

/* The old groups stay, unless two files of one have come to share a folder and that can be helped.
 */
static int choose_groups(struct inventory *inventory, const struct found_groups *found)
{
    struct buffer *chosen = &inventory->scheme_state, fresh = {0};
    bool all_files, all_spread;
    int err = keep_groups(inventory, found, chosen, &all_files, &all_spread);
    if (err || (all_files && all_spread))
        return err;
    int wished_size = chosen->size
                          ? groups_in(chosen, &(size_t){0})->wished_size
                          : (int)min64(MAX_GROUP, max64(inventory->container->mode.group,
                                                        2 * (int64_t)inventory->layers + 1));
    err = form_groups(inventory, FOLDER, wished_size, &fresh);
    if (err == REFUSED) {
        error_forget();
        warn_of_crowding(inventory);
        err = all_files ? 0 : form_groups(inventory, FILE_ALONE, wished_size, &fresh);
    }
    if (fresh.size) {
        buffer_free(chosen);
        *chosen = fresh;
    }
    return err;
}

static bool have_same_files(const struct parity_group *a, const struct parity_group *b)
{
    return a->size == b->size && a->wished_size == b->wished_size &&
           !memcmp(a->files, b->files, sizeof a->files);
}

int review_groups(struct inventory *inventory)
{
    struct found_groups found = {0};
    struct membership *members = NULL;
    int err = find_groups(inventory, 0, &found);
    if (!err && !(err = choose_groups(inventory, &found)))
        err = list_members(inventory, &members);
    const struct parity_group *groups = groups_in(&found.list, &(size_t){0});
    for (size_t i = 0; !err && i < inventory->count; i++) {
        struct instance *it = &inventory->instances[i];
        size_t nth = found.of_instance[i];
        if (it->id.scheme == PARITY && it->state == SOUND &&
            (!nth || !have_same_files(&groups[nth - 1], members[it->id.number].group) ||
             it->folder != place_of(inventory, it->id.number, FOLDER)))
            it->state = UNSOUND;
    }
    free(members);
    found_free(&found);
    return err;
}
