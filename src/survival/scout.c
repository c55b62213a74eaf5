/* A scout's part of a restart: looking for files, and verifying those that the root picks. */
#include "survival/survey.h"

#include "container/store.h"
#include "survival/buddy.h"

struct finding {
    char *path;
    int file;
    struct lead lead; /* loaded once it is checked */
};

struct search {
    struct container *container;
    struct scout *scout;
    struct buffer *answer;
    int node;
};

/* A file that cannot be used is one that was not found, whatever the reason. */
static int shrug(int err)
{
    if (err != -ENOMEM)
        error_forget();
    return err == -ENOMEM ? err : 0;
}

static int load(const struct container *container, const char *path, struct lead *lead)
{
    return store_load(&lead->part, path, &lead->index, lead_verifies(container));
}

/* Takes over the path. */
static int look_at(const struct search *search, char *path, struct instance instance)
{
    struct scout *scout = search->scout;
    struct lead lead = {0};
    const struct index *index = &lead.index;
    int err = load(search->container, path, &lead);
    if (!err && file_number(&index->header) == instance.file &&
        !(err = grow(&scout->findings, &scout->room, scout->count + 1, sizeof *scout->findings))) {
        instance.identity = index->identity;
        instance.created = index->created;
        instance.files = index->header.files;
        instance.named_alike =
            !strcmp(path_base(index->header.prefix), path_base(search->container->name));
        instance.scout = search->container->team->rank;
        instance.node = search->node;
        instance.nth = (int32_t)scout->count;
        put(search->answer, &instance, sizeof instance);
        scout->findings[scout->count++] = (struct finding){.path = path, .file = instance.file};
        path = NULL;
    }
    free(path);
    lead_free(&lead);
    return shrug(err);
}

static int look_for(const struct search *search, int copy, int file)
{
    const struct container *container = search->container;
    char *path, *pending = NULL;
    int err = file_name(container->team, container->name, copy, file, &path);
    if (!err)
        err = file_route(&path);
    if (!err)
        err = print_new(&pending, "%s" PENDING, path);
    if (err) {
        free(path);
        return shrug(err);
    }
    err = look_at(search, path, (struct instance){.file = file, .copy = copy});
    if (err)
        free(pending);
    return err ? err
               : look_at(search, pending,
                         (struct instance){.file = file, .copy = copy, .pending = 1});
}

static int note_presence(const char *path, const void *found)
{
    (void)path;
    **(bool *const *)found = true;
    return 0;
}

/* Before a job's first checkpoint, one listing saves trying every name on every node. */
static bool may_hold_any(const struct container *container)
{
    char *first;
    bool found = false, *flag = &found;
    bool unsure = file_name(container->team, container->name, ORIGINAL, 0, &first) ||
                  strcmp(first, container->name) != 0 ||
                  path_visit_alike(container->name, note_presence, &flag);
    error_forget();
    free(first);
    return unsure || found;
}

static int look(struct search *search, enum errand errand, struct reader *text)
{
    int node = search->node = take32(text), nodes = take32(text);
    int files = errand == LOOK_WIDE && may_hold_any(search->container) ? take32(text) : 0, err = 0;
    for (int copy = ORIGINAL; !err && copy < search->container->mode.buddy; copy++) {
        int near = copy == ORIGINAL ? node : buddy_guest(node, copy, nodes);
        if (errand == LOOK_NEAR)
            err = look_for(search, copy, near);
        for (int file = 0; !err && file < files; file++)
            if (file != near)
                err = look_for(search, copy, file);
    }
    return err;
}

static int verify_data(struct lead *lead)
{
    struct channel channel = {.part = lead->part};
    int err = 0;
    for (int i = 0; !err && lead->index.has_checksums && i < lead->index.header.slots; i++) {
        struct stream stream = stream_of_slot(&channel, &lead->index, i);
        err = stream_verify(&stream, NULL, NULL);
    }
    free(channel.buffer);
    return err;
}

static int check(const struct container *container, struct finding *finding, struct buffer *answer)
{
    struct lead *lead = &finding->lead;
    const struct header *header = &lead->index.header;
    int err = load(container, finding->path, lead);
    if (!err)
        err = part_reopen(&lead->part);
    if (!err)
        err = verify_data(lead);
    if (!err)
        err = buddy_fingerprint(&lead->part, &lead->fingerprint);
    err = first_error(err, part_close(&lead->part));

    put32(answer, err ? UNSOUND : SOUND);
    if (err) {
        if (err != -ENOMEM)
            error_warn(container->team->rank);
        return shrug(err);
    }
    put32(answer, header_is_keyval(header));
    put32(answer, data_is_big_endian(header));
    for (int i = 0; i < header->slots; i++)
        put64(answer, lead->index.slots[i].label);
    return 0;
}

int scout_run(struct container *container, struct scout *scout, const struct messages *errands,
              struct messages *answers)
{
    int err = 0;
    for_each_message(message, errands)
    {
        struct reader text = message_body(message);
        struct search search = {container, scout, message_to(answers, ROOT), 0};
        enum errand errand = take32(&text);
        put32(search.answer, errand);
        if (!err && errand == CHECK) {
            int nth = take32(&text);
            put32(search.answer, take32(&text)); /* the root's number for it */
            err = check(container, &scout->findings[nth], search.answer);
        } else if (!err) {
            err = look(&search, errand, &text);
        }
    }
    return err;
}

void scout_give(struct scout *scout, int nth, struct lead *lead)
{
    struct finding *finding = &scout->findings[nth];
    *lead = finding->lead;
    lead->number = finding->file;
    lead->path = finding->path;
    *finding = (struct finding){0};
}

void scout_free(struct scout *scout)
{
    for (size_t i = 0; i < scout->count; i++) {
        free(scout->findings[i].path);
        lead_free(&scout->findings[i].lead);
    }
    free(scout->findings);
}
