/* A leader's part: loading a file's index or making one, and closing the file. */
#include "container/protocol.h"

#include "container/store.h"
#include "survival/append.h"

void lead_free(struct lead *lead)
{
    part_free(&lead->part);
    index_free(&lead->index);
    free(lead->claims);
    free(lead->roles);
    free(lead->hosts);
    free(lead->records);
    free(lead->name);
    free(lead->path);
    free(lead->home);
    *lead = (struct lead){0};
}

int lead_rest(const struct container *container, struct lead *lead)
{
    return lead - container->leads < BUSY_FILES ? 0 : part_close(&lead->part);
}

/* With the name given, it finds the rest. */
static int find_paths(const struct container *container, struct lead *lead)
{
    const struct mode *mode = &container->mode;
    int err = file_route(&lead->name);
    if (!err)
        err = print_new(&lead->path, "%s%s", lead->name, mode->atomic ? PENDING : "");
    if (!err && (mode->sync || mode->atomic || mode->buddy))
        err = path_anchor(lead->name, &lead->home);
    return err;
}

int lead_name(const struct container *container, struct lead *lead, int copy)
{
    int err = file_name(container->team, container->name, copy, lead->number, &lead->name);
    return err ? err : find_paths(container, lead);
}

/* An append keeps the checksums there are, even if it adds none. */
bool lead_verifies(const struct container *container)
{
    return !container->mode.nochecksum || container->mode.appends;
}

static int load(const struct container *container, struct lead *lead)
{
    return store_load(&lead->part, lead->path, &lead->index, lead_verifies(container));
}

int lead_load_head(const struct container *container, struct lead *head)
{
    int err = file_name(container->team, container->name, ORIGINAL, 0, &head->name);
    /* A program that names the files itself may still keep file 0 under the plain name. */
    if (!err && strcmp(head->name, container->name) != 0 && !path_exists(head->name) &&
        path_exists(container->name)) {
        free(head->name);
        err = print_new(&head->name, "%s", container->name);
    }
    if (!err)
        err = find_paths(container, head);
    if (!err)
        err = load(container, head);
    head->number = file_number(&head->index.header);
    return err;
}

static int check_belongs(const struct container *container, const struct lead *lead,
                         const struct brief *brief, const char *prefix)
{
    const struct header *header = &lead->index.header;
    /* A reader that does not verify may have been unable to read an identity. */
    bool comparable = lead_verifies(container) || (brief->identity && lead->index.identity);
    if ((comparable && lead->index.identity != brief->identity) ||
        strcmp(header->prefix, prefix) != 0 || header->files != brief->files ||
        header_is_keyval(header) != container->overview.keyval)
        return fail_in(lead->path, EXDEV, "the file belongs to another container");
    if (file_number(header) != brief->file)
        return fail_in(lead->path, EXDEV, "this is file %d of the container, not file %d",
                       header->number, brief->file);
    if (header->slots != brief->slots)
        return fail_in(lead->path, EXDEV, "the file has %d tasks, but the mapping gives it %d",
                       header->slots, brief->slots);
    return 0;
}

static int load_sibling(const struct container *container, struct lead *lead,
                        const struct brief *brief, const char *prefix)
{
    int err = load(container, lead);
    if (!err)
        err = check_belongs(container, lead, brief, prefix);
    bool has_own_identity = !err && lead->index.identity == brief->identity;
    if (!brief->identity || has_own_identity || err == -ENOMEM)
        return err;

    /* An atomic close may have been cut short after its commit. */
    struct error cause = error_take();
    struct lead other = {0};
    int second = print_new(&other.path, "%s" PENDING, lead->name);
    if (!second)
        second = load(container, &other);
    if (!second && other.index.identity == brief->identity) {
        struct lead first = {.path = lead->path, .part = lead->part, .index = lead->index};
        lead->path = other.path;
        lead->part = other.part;
        lead->index = other.index;
        other = first;
        err = check_belongs(container, lead, brief, prefix);
    } else {
        error_restore(&cause);
    }
    lead_free(&other);
    return err;
}

static int pack(const struct container *container, struct lead *lead, int group_size, bool *fits)
{
    /* Only a parallel open packs, and its claims are in slot order. */
    int err = lead->roles ? 0 : ALLOCATE(lead->roles, lead->nclaims);
    if (err)
        return err;
    for (int i = 0; i < lead->nclaims; i++)
        lead->roles[i] = lead->claims[i].role;
    *fits =
        pack_slots(&lead->index, (struct packing){group_size, container->mode.merge}, lead->roles);
    return 0;
}

int lead_arrange(const struct container *container, struct lead *lead, int group_size)
{
    for (const struct claim *claim = lead->claims; claim < lead->claims + lead->nclaims; claim++) {
        lead->index.slots[claim->slot].label = claim->label;
        lead->index.slots[claim->slot].size = claim->request;
    }
    bool fits = true;
    int err = 0;
    if (container->mode.packed)
        err = pack(container, lead, group_size, &fits);
    else
        fits = round_slots(&lead->index);
    return fits ? err
                : fail_in(lead->name, EFBIG, "the chunk sizes add up to more than 2^62 bytes");
}

static int take_array(void *array, size_t count, size_t item, struct reader *text)
{
    void *items;
    int err = allocate(&items, count, item);
    if (!err)
        take(text, items, count * item);
    memcpy(array, &items, sizeof items);
    return err;
}

int lead_take_claims(struct lead *lead, struct reader *text, int count)
{
    int err = take_array(&lead->claims, count, sizeof *lead->claims, text);
    lead->nclaims = err ? 0 : count;
    return err;
}

static int accept_new(const struct container *container, struct lead *lead,
                      const struct brief *brief, const char *prefix, struct reader *text)
{
    const struct mode *mode = &container->mode;
    struct index *index = &lead->index;
    struct header *header = &index->header;
    header_init(header, prefix, mode->keyval, mode->big_endian);
    header->fsblksize = brief->fsblksize;
    header->files = brief->files;
    header->number = container->kind == SERIAL && brief->files == 1 ? 1 : brief->file;
    header->flag2 = brief->mark;
    index->identity = brief->mark & IDENTITY_MASK;
    index->created = brief->created;
    index->has_checksums = !mode->nochecksum;
    /* Staging, replacing several files and choosing among copies, go by the identity. */
    index->has_trailer = index->has_checksums || mode_stages(mode) ||
                         ((mode->atomic || mode->buddy) && brief->files > 1);
    index->absent_fill = container->kind == MAPPED ? -1 : 0;
    index->tasks = container->overview.tasks;

    int err = index_add_slots(index, brief->slots);
    if (!err && brief->has_mapping)
        err = take_array(&index->mapping, index->tasks, sizeof *index->mapping, text);
    if (!err && brief->has_labels)
        err = take_array(&index->labels, index->tasks, sizeof *index->labels, text);
    if (!err && mode->buddy)
        err = take_array(&lead->hosts, mode->buddy, sizeof *lead->hosts, text);
    return err;
}

static int accept(struct container *container, struct reader *text, struct lead *head)
{
    struct brief brief;
    take(text, &brief, sizeof brief);
    const char *prefix = take_text(text);

    struct lead *lead = &container->leads[container->nleads++];
    bool is_head = head->name && head->number == brief.file;
    if (is_head) {
        *lead = *head;
        *head = (struct lead){0};
    }
    lead->number = brief.file;
    int err = lead_take_claims(lead, text, brief.nclaims);
    if (!err && !is_head)
        err = lead_name(container, lead, ORIGINAL);
    if (err)
        return err;
    if (!container->overview.exists)
        return accept_new(container, lead, &brief, prefix, text);
    err = is_head ? check_belongs(container, lead, &brief, prefix)
                  : load_sibling(container, lead, &brief, prefix);
    return err || !container->mode.appends ? err : append_adopt(container, lead, &brief);
}

/* The briefs come from one member, so they arrive in order. */
int leads_accept(struct container *container, const struct messages *briefs, struct lead *head)
{
    int err = ALLOCATE(container->leads, messages_count(briefs));
    for_each_message(message, briefs)
    {
        struct reader text = message_body(message);
        if (!err)
            err = accept(container, &text, head);
    }
    return err;
}

int lead_create(const struct container *container, struct lead *lead)
{
    char *anchored = NULL;
    int err = lead->home
                  ? print_new(&anchored, "%s%s", lead->home, container->mode.atomic ? PENDING : "")
                  : 0;
    if (!err)
        err = part_open(&lead->part, anchored ? anchored : lead->path, CREATE);
    free(anchored);
    return err;
}

int lead_close(const struct container *container, struct lead *lead)
{
    const struct mode *mode = &container->mode;
    int err = part_reopen(&lead->part);
    /* Nobody looks at a pending file before all of it is synced. */
    if (!err)
        err = store_tables(&lead->part, &lead->index, lead->records, mode->sync && !mode->atomic);
    if (!err && mode->atomic && mode->sync)
        err = part_sync(&lead->part);
    err = first_error(err, part_close(&lead->part));
    return err || !mode->sync ? err : path_sync_directory(lead->part.path);
}

void lead_discard(const struct container *container, const struct lead *lead)
{
    /* The error that led here is the one to report. */
    if (lead->part.created || (container->mode.atomic && lead->part.path))
        (void)path_remove(lead->part.path);
}
