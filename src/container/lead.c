/* A leader's part of an open: loading a file's index, or making one. */
#include "container/protocol.h"

void lead_free(struct lead *lead)
{
    part_free(&lead->part);
    index_free(&lead->index);
    free(lead->claims);
    free(lead->roles);
    free(lead->name);
    *lead = (struct lead){0};
}

int lead_rest(const struct container *container, struct lead *lead)
{
    return lead - container->leads < BUSY_FILES ? 0 : part_close(&lead->part);
}

static int load(const struct container *container, struct lead *lead, const char *path)
{
    struct source source;
    int err = part_open(&lead->part, path, READ_ONLY);
    if (!err)
        err = part_source(&lead->part, &source);
    if (!err)
        err = decode_index(&source, &lead->index, container->mode.checksums != CHECKSUMS_NONE);
    return first_error(err, part_close(&lead->part));
}

int lead_load_head(const struct container *container, struct lead *head)
{
    int err = file_name(container, container->name, 0, &head->name);
    /* A program that names the files itself may still keep file 0 under the plain name. */
    if (!err && strcmp(head->name, container->name) != 0 && !path_exists(head->name) &&
        path_exists(container->name)) {
        free(head->name);
        err = print_new(&head->name, "%s", container->name);
    }
    if (!err)
        err = load(container, head, head->name);
    head->number = file_number(&head->index.header);
    return err;
}

static int check_belongs(const struct container *container, const struct lead *lead,
                         const struct brief *brief, const char *prefix)
{
    const struct header *header = &lead->index.header;
    const char *path = lead->part.path;
    /* A reader that does not verify may have been unable to read an identity. */
    bool comparable =
        container->mode.checksums != CHECKSUMS_NONE || (brief->identity && lead->index.identity);
    if ((comparable && lead->index.identity != brief->identity) ||
        strcmp(header->prefix, prefix) != 0 || header->files != brief->files ||
        header_is_keyval(header) != container->outline.keyval)
        return fail_in(path, EXDEV, "the file belongs to another container");
    if (file_number(header) != brief->file)
        return fail_in(path, EXDEV, "this is file %d of the container, not file %d", header->number,
                       brief->file);
    if (header->slots != brief->slots)
        return fail_in(path, EXDEV, "the file has %d tasks, but the mapping gives it %d",
                       header->slots, brief->slots);
    return 0;
}

static int accept_existing(const struct container *container, struct lead *lead,
                           const struct brief *brief, const char *prefix)
{
    int err = 0;
    if (!lead->name) {
        err = file_name(container, container->name, brief->file, &lead->name);
        if (!err)
            err = load(container, lead, lead->name);
    }
    return err ? err : check_belongs(container, lead, brief, prefix);
}

static int pack(const struct container *container, struct lead *lead, int group_size, bool *fits)
{
    /* Only a parallel open packs, and its claims are in slot order. */
    enum role *roles;
    int err = ALLOCATE(roles, lead->nclaims);
    if (err)
        return err;
    for (int i = 0; i < lead->nclaims; i++)
        roles[i] = lead->claims[i].role;
    *fits = pack_slots(&lead->index, (struct packing){group_size, container->mode.merge}, roles);
    free(lead->roles);
    lead->roles = roles;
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

static int take_mapping(const struct container *container, struct index *index,
                        const struct brief *brief, struct reader *text)
{
    index->tasks = container->outline.tasks;
    int err = ALLOCATE(index->mapping, index->tasks);
    if (!err)
        take(text, index->mapping, index->tasks * sizeof *index->mapping);
    if (!err && brief->has_labels && !(err = ALLOCATE(index->labels, index->tasks)))
        take(text, index->labels, index->tasks * sizeof *index->labels);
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
    header->flag2 = MARK_OPEN | (brief->relabelled ? MARK_RELABELLED : 0) | brief->identity;
    index->identity = brief->identity;
    index->created = brief->created;
    index->has_trailer = index->has_checksums = mode->checksums != CHECKSUMS_NONE;
    index->absent_fill = container->kind == MAPPED ? -1 : 0;

    int err = index_add_slots(index, brief->slots);
    if (!err && brief->has_mapping)
        err = take_mapping(container, index, brief, text);
    if (!err)
        err = file_name(container, container->name, brief->file, &lead->name);
    if (!err)
        err = part_open(&lead->part, lead->name, CREATE);
    if (!err && !header->fsblksize)
        err = part_block_size(&lead->part, &header->fsblksize);
    if (!err)
        err = lead_arrange(container, lead, mode_group_size(mode, brief->slots));
    return err ? err : lead_rest(container, lead);
}

static int accept(struct container *container, struct reader *text, struct lead *head)
{
    struct brief brief;
    take(text, &brief, sizeof brief);
    const char *prefix = take_text(text);

    struct lead *lead = &container->leads[container->nleads++];
    if (head->name && head->number == brief.file) {
        *lead = *head;
        *head = (struct lead){0};
    }
    lead->number = brief.file;
    int err = ALLOCATE(lead->claims, brief.nclaims);
    if (err)
        return err;
    lead->nclaims = brief.nclaims;
    take(text, lead->claims, brief.nclaims * sizeof *lead->claims);
    return container->outline.exists ? accept_existing(container, lead, &brief, prefix)
                                     : accept_new(container, lead, &brief, prefix, text);
}

/* The briefs come from one member, so they arrive in order. */
int leads_accept(struct container *container, const struct mail *briefs, struct lead *head)
{
    int count = 0;
    for_each_letter (letter, briefs)
        count++;
    int err = ALLOCATE(container->leads, count);
    for_each_letter (letter, briefs) {
        struct reader text = letter_text(letter);
        if (!err)
            err = accept(container, &text, head);
    }
    return err;
}
