/* Making the copies of a buddy checkpoint. A parallel handle leads at most one file. */
#include "survival/buddy.h"

#include "container/store.h"
#include "survival/shipping.h"

int buddy_name_copies(struct container *container)
{
    if (!container->nleads)
        return 0;
    int err = ALLOCATE(container->copies, container->mode.buddy);
    for (int j = 0; !err && j < container->mode.buddy; j++) {
        struct lead *copy = &container->copies[container->ncopies++];
        copy->number = buddy_guest(container->leads->number, j, container->overview.files);
        err = lead_name(container, copy, j);
    }
    return err;
}

int buddy_name_roles(struct container *container)
{
    int node = container->files->number, err = 0;
    for (int i = 0; !err && i < 2 * container->mode.buddy; i++) {
        char *name;
        int file = i % 2 ? buddy_guest(node, i / 2, container->overview.files) : node;
        err = file_name(container->team, container->name, i / 2, file, &name);
        if (!err)
            put_text(&container->copy_names, name);
        free(name);
    }
    return first_error(err, buffer_status(&container->copy_names));
}

static void describe(struct buffer *text, const struct index *index)
{
    put(text, &index->header, sizeof index->header);
    for (int i = 0; i < index->header.slots; i++) {
        put64(text, index->slots[i].label);
        put64(text, index->slots[i].size);
        contents_put(text, &index->slots[i].contents);
    }
    if (index->mapping)
        put(text, index->mapping, index->tasks * sizeof *index->mapping);
}

/* In a copy, each file starts with as many placeholders as its host has tasks. */
static int take_mapping(const struct container *container, struct index *index, int j,
                        struct reader *text)
{
    int files = container->overview.files, *tasks_in = NULL;
    index->tasks = container->overview.tasks;
    if (ALLOCATE(index->mapping, index->tasks) || ALLOCATE(tasks_in, files))
        return -ENOMEM;
    take(text, index->mapping, index->tasks * sizeof *index->mapping);
    for (int task = 0; task < index->tasks; task++)
        tasks_in[index->mapping[task].file]++;
    for (int task = 0; task < index->tasks; task++)
        index->mapping[task].slot += tasks_in[buddy_host(index->mapping[task].file, j, files)];
    free(tasks_in);
    return 0;
}

static int begin_copy(const struct container *container, int j, struct reader *text)
{
    const struct index *own = &container->leads->index;
    struct lead *copy = &container->copies[j];
    struct index *index = &copy->index;
    *index = (struct index){.has_trailer = own->has_trailer,
                            .has_checksums = own->has_checksums,
                            .identity = own->identity,
                            .created = own->created};
    take(text, &index->header, sizeof index->header);
    index->header.flag2 = MARK_OPEN | own->identity;
    copy->shift = -round_up(header_size(index->header.slots), index->header.fsblksize);

    int err = index_add_slots(index, own->header.slots + index->header.slots);
    for (int i = 0; !err && i < index->header.slots; i++) {
        struct slot *slot = &index->slots[i];
        bool placeholder = i < own->header.slots;
        slot->label = placeholder ? -(own->slots[i].label + 1) : take64(text);
        slot->size = placeholder ? 0 : take64(text);
        err = placeholder ? contents_add_chunk(&slot->contents, 0)
                          : contents_take(text, &slot->contents);
    }
    if (!err && !copy->number)
        err = take_mapping(container, index, j, text);
    if (!err && !index_lay_out(index))
        err = fail_in(copy->name, EFBIG, "the copy would be larger than 2^62 bytes");
    copy->shift += index->first;

    if (!err)
        err = lead_create(container, copy);
    if (!err)
        err = store_clear(&copy->part);
    return err ? err : store_header(&copy->part, index);
}

static void send_to_hosts(const struct container *container, const struct buffer *text,
                          struct messages *messages)
{
    for (int j = 0; j < container->mode.buddy; j++) {
        struct buffer *message = message_to(messages, container->leads->hosts[j]);
        put32(message, j);
        put(message, text->data, text->size);
    }
}

static int begin_copies(struct container *container, int err)
{
    struct messages messages = {0};
    if (!err && container->nleads) {
        struct buffer text = {0};
        describe(&text, &container->leads->index);
        send_to_hosts(container, &text, &messages);
        err = buffer_status(&text);
        buffer_free(&text);
    }
    err = team_exchange(container->team, err, &messages, NULL);
    for_each_message(message, &messages)
    {
        struct reader text = message_body(message);
        int j = take32(&text);
        if (!err)
            err = begin_copy(container, j, &text);
    }
    messages_free(&messages);
    return err;
}

static int fill_copies(struct container *container, int err)
{
    struct lead *lead = container->nleads ? container->leads : NULL;
    struct shipment shipment = {.end = lead ? lead->index.header.slots : 0};
    struct buffer cargo = {0};
    if (!err && lead)
        err = part_reopen(&lead->part);

    for (int64_t more = 1; more;) {
        struct messages messages = {0};
        if (!err && !is_shipped(&shipment)) {
            int64_t allowance = shipping_allowance(
                container->team, (int64_t)container->overview.files * container->mode.buddy);
            cargo.size = 0;
            err = ship(lead, &shipment, &allowance, &cargo);
            send_to_hosts(container, &cargo, &messages);
        }
        more = !err && !is_shipped(&shipment);
        err = team_exchange(container->team, err, &messages, &more);
        for_each_message(message, &messages)
        {
            struct reader text = message_body(message);
            const struct lead *copy = &container->copies[take32(&text)];
            if (!err)
                err = unship(&text, &copy->part, copy->shift);
        }
        messages_free(&messages);
    }
    buffer_free(&cargo);
    /* A host must not close a copy whose sender has failed. */
    return team_agree(container->team, first_error(err, lead ? part_close(&lead->part) : 0));
}

int buddy_copy(struct container *container, int err)
{
    err = fill_copies(container, begin_copies(container, err));
    for (int j = 0; !err && j < container->ncopies; j++)
        err = lead_close(container, &container->copies[j]);
    return err;
}
