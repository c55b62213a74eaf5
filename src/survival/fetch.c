/* Bringing a stream to a task that cannot see the file it survives in. The task keeps it in a
 * temporary file without a name, at the same offsets, and reads that like any other. */
#include "survival/buddy.h"

#include "format/crc.h"
#include "survival/shipping.h"

int buddy_fingerprint(const struct part *part, uint32_t *fingerprint)
{
    char bytes[FIXED_HEADER_SIZE];
    int64_t size;
    int err = part_size(part, &size);
    *fingerprint = crc32c(0, &size, sizeof size);
    /* The header, and the end, where the trailer's checksum depends on everything else. */
    for (int end = 0; !err && end < 2; end++) {
        err = part_read(part, bytes, sizeof bytes, end ? size - (int64_t)sizeof bytes : 0);
        if (!err)
            *fingerprint = crc32c(*fingerprint, bytes, sizeof bytes);
    }
    return err;
}

static bool can_see(struct file *file)
{
    uint32_t fingerprint = 0;
    struct part *part = &file->channel.part;
    bool same = !part_reopen(part) && !buddy_fingerprint(part, &fingerprint) &&
                fingerprint == file->fingerprint;
    error_forget();
    return same;
}

/* The checkpoint's own directory was made to hold this much, but a new node may lack it. */
static int make_temporary(const struct container *container, struct part *part)
{
    const char *directory = getenv("TMPDIR");
    char *elsewhere;
    if (!part_make_temporary(part, container->name))
        return 0;
    error_forget();
    int err = print_new(&elsewhere, "%s/sion", directory && *directory ? directory : "/tmp");
    if (!err)
        err = part_make_temporary(part, elsewhere);
    free(elsewhere);
    return err;
}

/* The requests that a leader has yet to serve. */
struct queue {
    struct messages requests;
    const struct message *next;
    struct lead *lead;
    struct shipment shipment;
};

static int serve(const struct container *container, struct queue *queue, struct messages *messages)
{
    int64_t allowance = shipping_allowance(container->team, container->overview.files);
    int err = 0;
    while (!err && queue->next) {
        if (!queue->lead) {
            struct reader text = message_body(queue->next);
            queue->lead = container_find_lead(container, take32(&text));
            int slot = take32(&text);
            queue->shipment = (struct shipment){.slot = slot, .end = slot + 1};
            err = part_reopen(&queue->lead->part);
        }
        if (!err)
            err = ship(queue->lead, &queue->shipment, &allowance,
                       message_to(messages, queue->next->from));
        if (!is_shipped(&queue->shipment))
            break;
        err = first_error(err, part_close(&queue->lead->part));
        queue->lead = NULL;
        queue->next = message_after(&queue->requests, queue->next);
    }
    return err;
}

int buddy_fetch(struct container *container, int err)
{
    struct file *file = container->files;
    struct queue queue = {0};
    if (!err && !can_see(file) && !(err = make_temporary(container, &file->channel.part))) {
        struct buffer *text = message_to(&queue.requests, file->leader);
        put32(text, file->number);
        put32(text, container->streams->slot);
    }
    err = team_exchange(container->team, err, &queue.requests, NULL);
    queue.next = message_after(&queue.requests, NULL);

    for (int64_t more = 1; more;) {
        struct messages messages = {0};
        if (!err)
            err = serve(container, &queue, &messages);
        more = !err && queue.next;
        err = team_exchange(container->team, err, &messages, &more);
        for_each_message(message, &messages)
        {
            struct reader text = message_body(message);
            if (!err)
                err = unship(&text, &file->channel.part, 0);
        }
        messages_free(&messages);
    }
    messages_free(&queue.requests);
    return err;
}
