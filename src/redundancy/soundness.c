/* Verifying the instances that discovery has found, no more of them than are needed. */
#include "redundancy/redundancy.h"

#include "container/whole_file.h"

int64_t inventory_instance(const struct inventory *inventory, struct file_id id, unsigned states)
{
    int64_t at, count = (int64_t)inventory->count;
    bisect(at, count, compare_ids(inventory->instances[at].id, id) < 0);
    for (; at < count && !compare_ids(inventory->instances[at].id, id); at++)
        if (states & 1U << inventory->instances[at].state)
            return at;
    return -1;
}

/* Loads an instance, and keeps it if it is sound. */
static int check_instance(struct inventory *inventory, size_t nth)
{
    const struct container *container = inventory->container;
    const struct instance *it = &inventory->instances[nth];
    struct owned_file *file;
    char *path = NULL;
    int err = ALLOCATE(file, 1);
    if (err)
        return err;
    file->id = it->id;
    err = fileset_locate(&container->fileset, it->id, &file->location);
    /* Parity would spread unnoticed damage to the files that it makes. */
    bool verifies = !container->mode.nochecksum || inventory->stamp.scheme == PARITY;
    if (!err && !(err = fileset_find(&file->location, inventory->stamp.identity, &path)))
        err = load_closed(&file->part, path, &file->index, verifies);
    if (!err && (file->part.identity != inventory->stamp.identity ||
                 file->index.header.files != inventory->files))
        err = fail_in(path, ESTALE, "another writer has replaced the file");
    /* Without redundancy nothing could be done about damage, and the reads will find it. */
    if (!err && inventory->layers && file->index.has_checksums && !inventory->trusts_data)
        err = file_verify(&file->part, &file->index);
    free(path);
    if (!err) {
        inventory->loaded[nth] = file;
        return 0;
    }
    owned_free(file);
    free(file);
    if (err != -ENOMEM && err != -ESTALE && err != -ENOENT && !container->mode.quiet)
        warn(container->team->rank, NULL, "%s", error_pending()->text);
    return do_without(inventory, err);
}

/* The instances of one id, or with `any_layer` of one number, are adjacent. */
static size_t end_of_alternatives(const struct inventory *inventory, size_t first, bool any_layer)
{
    struct file_id id = inventory->instances[first].id;
    /* Parity files of one name may be of different groups, unless a router keeps them in place. */
    if (id.scheme == PARITY && !inventory->container->fileset.router)
        return first + 1;
    size_t end = first;
    while (end < inventory->count && inventory->instances[end].id.scheme == id.scheme &&
           inventory->instances[end].id.number == id.number &&
           (any_layer || inventory->instances[end].id.layer == id.layer))
        end++;
    return end;
}

/* The one to verify next; `end` if one is sound already, or none is left. */
static size_t next_to_check(const struct inventory *inventory, size_t first, size_t end)
{
    size_t next = end;
    for (size_t i = first; i < end; i++) {
        if (inventory->instances[i].state == SOUND)
            return end;
        if (inventory->instances[i].state == UNCHECKED && next == end)
            next = i;
    }
    return next;
}

int inventory_find_sound(struct inventory *inventory, int err, enum scheme scheme, bool any_layer,
                         bool needed(const struct inventory *, struct file_id))
{
    struct team *team = inventory->container->team;
    for (bool any = true; any;) {
        struct buffer sound = {0};
        any = false;
        for (size_t first = 0, end; first < inventory->count; first = end) {
            end = end_of_alternatives(inventory, first, any_layer);
            size_t next = next_to_check(inventory, first, end);
            struct instance *it = &inventory->instances[next];
            if (next == end || it->id.scheme != (int)scheme ||
                (needed && !needed(inventory, it->id)))
                continue;
            any = true;
            it->state = UNSOUND; /* until its member says otherwise */
            if (!err && it->member == team->rank && !(err = check_instance(inventory, next)) &&
                inventory->loaded[next])
                put64(&sound, next);
        }
        err = any ? team_pool(team, err, &sound) : err;
        for (struct reader rest = reader_of(&sound); !err && rest.left;)
            inventory->instances[take64(&rest)].state = SOUND;
        buffer_free(&sound);
        any &= !err;
    }
    return err;
}
