/* A leader's part of an open: loading a file's index, or making one. */
#include "container/protocol.h"

#include "container/store.h"
#include "fileset/list.h"
#include "fileset/replace.h"
#include "format/crc.h"
#include "os/quirks.h"
#include "os/thread.h"

/* Fails unless the file is the one that the plan asks for, and its header agrees with file 0's. */
static int check_against_plan(const struct container *container, const struct owned_file *file,
                              const struct file_plan *plan, const char *prefix)
{
    const struct header *header = &file->index.header;
    const char *path = file->part.path;
    struct summary own = summary_of(header, file->part.identity, false);
    /* A reader that does not verify may have been unable to read file 0's identity. */
    struct summary all = {.stamp.identity = plan->identity,
                          .files = container->overview.files,
                          .prefix_sum = crc_of_text(prefix),
                          .lost_stamp = !plan->identity && !container_verifies(container)};
    if (!belongs(&own, original(own.number), &all) || own.files != all.files ||
        header_is_keyval(header) != container->overview.keyval)
        return fail_in(path, E_FOREIGN, "the file belongs to another container");
    if (own.number != plan->file)
        return fail_in(path, E_FOREIGN, "this is file %d of the container, not file %d",
                       header->number, plan->file);
    if (header->slots != plan->slots)
        return fail_in(path, E_FOREIGN, "the file has %d tasks, but the mapping gives it %d",
                       header->slots, plan->slots);
    return 0;
}

/* A commit may rename the file between the search and the load, but only once. A client that caches
 * names can go on missing the new one, so there the search is repeated for a few ticks. */
static int load_later_file(const struct container *container, struct owned_file *file,
                           int64_t identity)
{
    bool verify = container_verifies(container);
    int err = load_closed(&file->part, file->location.home, &file->index, verify);
    for (int searches = 0; searches < (err == -ENOENT && has_met_name_cache() ? 6 : 2);
         searches++) {
        char *path;
        if (err ? !is_absent_or_unsound(err) && err != -ESTALE : file->part.identity == identity)
            break;
        error_forget();
        unload_closed(&file->part, &file->index);
        if (searches >= 2) {
            nap(SECOND / 100);
            quirk_announce_name(file->location.home);
        }
        if (!(err = fileset_find(&file->location, identity, &path)))
            err = load_closed(&file->part, path, &file->index, verify);
        free(path);
    }
    return err;
}

static int pack(const struct container *container, struct owned_file *file, int group_size,
                bool *fits)
{
    /* Only a parallel open packs, and its claims are in slot order. */
    int err = file->roles ? 0 : ALLOCATE(file->roles, file->nclaims);
    if (err)
        return err;
    for (int i = 0; i < file->nclaims; i++)
        file->roles[i] = file->claims[i].role;
    *fits =
        pack_slots(&file->index, (struct packing){group_size, container->mode.merge}, file->roles);
    return 0;
}

int arrange_slots(const struct container *container, struct owned_file *file, int group_size)
{
    for (const struct claim *claim = file->claims; claim < file->claims + file->nclaims; claim++) {
        file->index.slots[claim->slot].label = claim->label;
        file->index.slots[claim->slot].size = claim->request;
    }
    bool fits = true;
    int err = 0;
    if (container->mode.packed)
        err = pack(container, file, group_size, &fits);
    else
        fits = round_slots(&file->index);
    return fits ? err
                : fail_in(file->location.name, EFBIG,
                          "the chunk sizes add up to more than 2^62 bytes");
}

bool shares_pages(const struct container *container, const struct index *index)
{
    bool aligned = is_page_aligned(index->stride) && !container->mode.packed;
    for (int i = 0; aligned && i < index->header.slots; i++)
        aligned = is_page_aligned(index->slots[i].start);
    return !aligned && container->team->size > container->team->threads;
}

static int accept_new(const struct container *container, struct owned_file *file,
                      const struct file_plan *plan, const char *prefix, struct reader *body)
{
    const struct mode *mode = &container->mode;
    struct index *index = &file->index;
    struct header *header = &index->header;
    header_init(header, prefix, mode->keyval, mode->big_endian);
    header->fsblksize = plan->fsblksize;
    header->files = container->overview.files;
    header->number = container->kind == SERIAL && header->files == 1 ? 1 : plan->file;
    header->flag2 = plan->mark;
    index->stamp = (struct stamp){.identity = plan->mark & IDENTITY_MASK, .created = plan->created};
    index->has_checksums = !mode->nochecksum;
    /* Where two containers of a name can exist at once, they need an identity; and a series
     * needs the generation. */
    index->has_trailer = index->has_checksums || mode->any_size || !container->commit->overwrites ||
                         container->redundancy->scheme;
    index->absent_fill = container->kind == MAPPED ? -1 : 0;
    index->tasks = container->overview.tasks;

    int err = index_add_slots(index, plan->slots);
    if (!err && plan->has_mapping)
        err = TAKE_ARRAY(body, index->mapping, index->tasks);
    if (!err && plan->has_labels)
        err = TAKE_ARRAY(body, index->labels, index->tasks);
    return err;
}

static int accept_existing(struct container *container, struct owned_file *file,
                           const struct file_plan *plan, const char *prefix)
{
    int err = file->part.path ? 0 : load_later_file(container, file, plan->identity);
    if (!err)
        err = check_against_plan(container, file, plan, prefix);
    if (err)
        return fileset_advise(&container->fileset, plan->file, err);
    return container->mode.appends ? append_adopt(container, file, plan) : 0;
}

/* The plans come from one member, so they arrive in the order of their files. */
int accept_plans(struct container *container, const struct messages *plans,
                 struct recovered *loaded)
{
    int next = 0;
    for_each_message (message, plans) {
        struct reader body = message_body(message);
        struct file_plan plan;
        take(&body, &plan, sizeof plan);
        const char *prefix = take_text(&body);
        int err = container_own(container, original(plan.file));
        if (err)
            return err;
        struct owned_file *file = &container->owned[container->nled++];
        while (next < loaded->count && loaded->files[next].id.number < plan.file)
            next++;
        if (next < loaded->count && loaded->files[next].id.number == plan.file) {
            *file = loaded->files[next];
            loaded->files[next++] = (struct owned_file){0};
        } else {
            err = fileset_locate(&container->fileset, file->id, &file->location);
        }

        if (!err && !(err = TAKE_ARRAY(&body, file->claims, plan.nclaims)))
            file->nclaims = plan.nclaims;
        if (!err)
            err = container->overview.exists ? accept_existing(container, file, &plan, prefix)
                                             : accept_new(container, file, &plan, prefix, &body);
        if (err)
            return err;
    }
    return 0;
}

/* Until it has its header, only the permit shows that a file opened by name is not a successor's.
 */
static int reopen_new(const struct container *container, struct owned_file *file)
{
    if (file->part.is_open)
        return 0;
    int err = part_reopen(&file->part);
    return err ? err : check_permit(container->fileset.hints.permit);
}

static int empty_file(const struct container *container, struct owned_file *file)
{
    int err = reopen_new(container, file);
    file->part.expects = false;
    return err ? err : part_empty(&file->part);
}

static int write_header(const struct container *container, struct owned_file *file)
{
    int err = part_set_sharing(&file->part, shares_pages(container, &file->index));
    if (err || (err = reopen_new(container, file)))
        return err;
    err = store_header(&file->part, &file->index);
    part_expect(&file->part, file->index.stamp.identity);
    /* The other members are about to look for the identity in it. */
    bool is_shared = false;
    for (int i = 0; i < file->nclaims; i++)
        is_shared |= file->claims[i].member != container->team->rank;
    return err ? err : is_shared ? part_publish(&file->part) : part_barrier(&file->part, false);
}

static int with_each_file(struct container *container, int err,
                          int step(const struct container *, struct owned_file *))
{
    for (int i = 0; !err && i < container->nled; i++)
        if (!(err = step(container, &container->owned[i])))
            err = owned_rest(container, &container->owned[i]);
    return err;
}

/* An old container is given up only when every new file could be created. If its files have no
 * identity, all are emptied before any gets its header, or a repair could mix the two containers.
 */
int begin_files(struct container *container, int err)
{
    bool overwrites_several = container->commit->overwrites && container->overview.files > 1;
    int64_t anonymous = container->replaces_anonymous;
    if (overwrites_several)
        err = team_exchange(container->team, err, NULL, &anonymous);
    err = with_each_file(container, err, empty_file);
    if (overwrites_several && anonymous)
        err = team_agree(container->team, err);
    return with_each_file(container, err, write_header);
}
