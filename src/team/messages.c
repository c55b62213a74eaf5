/* Writing messages. */
#include "team/messages.h"

static struct message *unsealed_message(const struct messages *messages)
{
    return messages->unsealed && !messages->bytes.failed
               ? (struct message *)(void *)(messages->bytes.data + messages->unsealed) - 1
               : NULL;
}

static void end_message(struct messages *messages)
{
    static const char padding[8];
    struct buffer *bytes = &messages->bytes;
    struct message *message = unsealed_message(messages);
    if (message) {
        message->size = (int64_t)(bytes->size - messages->unsealed);
        put(bytes, padding, -bytes->size % sizeof padding);
    }
    messages->unsealed = 0;
}

struct buffer *message_to(struct messages *messages, int to)
{
    end_message(messages);
    put(&messages->bytes, &(struct message){.to = to}, sizeof(struct message));
    messages->unsealed = messages->bytes.size;
    return &messages->bytes;
}

struct buffer *message_more_to(struct messages *messages, int to)
{
    const struct message *message = unsealed_message(messages);
    return message && message->to == to ? &messages->bytes : message_to(messages, to);
}

typedef const struct message *message_ref;

static int by_receiver(const void *left, const void *right)
{
    message_ref a = *(const message_ref *)left, b = *(const message_ref *)right;
    return a->to != b->to ? compare64(a->to, b->to) : (a > b) - (a < b);
}

void messages_join(struct messages *messages)
{
    struct buffer list = {0};
    struct messages joined = {0};
    bool is_joined = true;
    int last = -1;
    end_message(messages);
    if (messages->bytes.failed)
        return;
    for_each_message (message, messages) {
        put(&list, (const void *)&message, sizeof(message_ref));
        is_joined &= message->to > last;
        last = message->to;
    }
    if (!is_joined) {
        sort(list.data, list.size / sizeof(message_ref), sizeof(message_ref), by_receiver);
        for_each_item (const message_ref, it, list)
            put(message_more_to(&joined, (*it)->to), *it + 1, (*it)->size);
        joined.bytes.failed |= list.failed;
        messages_free(messages);
        *messages = joined;
    }
    buffer_free(&list);
}

void messages_take_texts(struct messages *messages, struct buffer *bytes)
{
    bytes->size = 0;
    for_each_message (message, messages)
        put(bytes, message + 1, message->size);
    messages_free(messages);
}

void messages_seal(struct messages *messages, int from)
{
    end_message(messages);
    if (messages->bytes.failed)
        return;
    for_each_message (message, messages)
        message->from = from;
}
