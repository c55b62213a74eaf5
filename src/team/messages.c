/* Writing messages. */
#include "team/messages.h"

static void end_message(struct messages *messages)
{
    static const char padding[8];
    struct buffer *bytes = &messages->bytes;
    if (messages->unsealed && !bytes->failed) {
        struct message *message = (struct message *)(void *)(bytes->data + messages->unsealed) - 1;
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

void messages_seal(struct messages *messages, int from)
{
    end_message(messages);
    if (messages->bytes.failed)
        return;
    for_each_message(message, messages) message->from = from;
}
